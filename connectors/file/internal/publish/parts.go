package publish

import (
	"context"
	"fmt"
	"strings"

	"github.com/dfgen/dfgen/connectors/internal/storage"
)

// Parts are the numbered files of one output, as one run writes them.
//
// With checkpoints, an earlier run may still be alive and may wake at any point,
// though it can take no more checkpoints. So each run stages parts under names of its
// own, publishes only those of a checkpoint that is safe, which any run would publish
// alike, and removes another's only when it is certain to be the later of the two.
type Parts struct {
	names
	volume    storage.Volume
	extension func(path string) string

	run       run    // set by Abort
	last      uint64 // the newest part's number
	prepared  uint64 // the newest part that a token covers
	published uint64
	committed []byte // the last token that was
	mark      *mark  // nil until it is read or made
	safe      uint64 // the latest checkpoint that no run will go back before
	rivals    bool   // Abort found files that may be a later run's
}

// NewParts numbers the parts of path.
func NewParts(volume storage.Volume, path string, extension func(path string) string) *Parts {
	ext := extension(path)
	return &Parts{names: names{path, strings.TrimSuffix(path, ext) + "-", ext}, volume: volume, extension: extension}
}

// NewDraft starts a file that has no parts.
func NewDraft(volume storage.Volume, path string) (storage.Draft, error) {
	return volume.NewDraft(path, names{path: path}.temporary(run{}))
}

// NewDraft starts a part.
func (p *Parts) NewDraft() (storage.Draft, error) {
	return p.volume.NewDraft(p.path, p.temporary(p.run))
}

// StartAfresh refuses to add to the parts of another run.
func (p *Parts) StartAfresh(ctx context.Context) error {
	newest, err := p.newestVisible(ctx)
	if err == nil && newest > 0 {
		return fmt.Errorf("%s is left from an earlier run, and would be mixed with this run's parts; move %s away, or write to another path",
			p.visible(newest), p.pattern())
	}
	return err
}

// Publish makes a sealed draft the next part, at once.
func (p *Parts) Publish(ctx context.Context, d storage.Draft) error {
	p.last++
	if taken, err := p.volume.Exists(ctx, p.visible(p.last)); err != nil {
		return err
	} else if taken {
		return p.clash(p.last)
	}
	return d.Publish(ctx, p.visible(p.last))
}

// Stage makes a sealed draft the next part, for the next token.
func (p *Parts) Stage(ctx context.Context, d storage.Draft) error {
	p.last++
	return d.Publish(ctx, p.staged(p.run, p.last))
}

func (p *Parts) clash(number uint64) error {
	return fmt.Errorf("%s exists already; another run may be writing the same parts", p.visible(number))
}

func (p *Parts) newestVisible(ctx context.Context) (newest uint64, err error) {
	paths, err := p.volume.List(ctx, p.stem)
	for _, path := range paths {
		newest = max(newest, p.partIn(path))
	}
	return newest, err
}

// listing is an output's hidden files.
type listing struct {
	unfinished []unfinished
	mark       *mark // the newest
	oldMarks   []mark
}

func (p *Parts) listHidden(ctx context.Context) (found listing, err error) {
	paths, err := p.volume.List(ctx, p.hidden())
	for _, path := range paths {
		if m, ok := p.markIn(path); ok && found.mark == nil {
			found.mark = &m
		} else if ok {
			if m.checkpoint > found.mark.checkpoint {
				m, *found.mark = *found.mark, m
			}
			found.oldMarks = append(found.oldMarks, m)
		} else if u, ok := p.unfinishedIn(path); ok {
			found.unfinished = append(found.unfinished, u)
		}
	}
	return found, err
}
