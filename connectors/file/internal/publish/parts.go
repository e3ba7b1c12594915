package publish

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/dfgen/dfgen/internal/disk"
)

// Parts are the numbered files of one output: out-000000001.csv.gz and so on, for
// out.csv.gz. With checkpoints they go by way of these hidden files:
//
//	.out.csv.gz.000000007.staged    part 7, durable and waiting for its checkpoint
//	.out.csv.gz.12-6.committed      empty; checkpoint 12 was the last with output, up to part 6
//
// The second is what remains known once users have moved the parts away.
type Parts struct {
	path       string
	stem, ext  string
	last       uint64 // the newest part's number
	prepared   uint64 // the newest part that a token covers
	committed  []byte // the last token that was
	commitMark *mark  // nil until it is read or made
}

const (
	digits       = 9
	stagedSuffix = ".staged"
	markSuffix   = ".committed"
)

// NewParts numbers the parts of path, whose extension is ext.
func NewParts(path, ext string) *Parts {
	return &Parts{path: path, stem: strings.TrimSuffix(filepath.Base(path), ext) + "-", ext: ext}
}

func (p *Parts) visible(number uint64) string {
	return filepath.Join(filepath.Dir(p.path), fmt.Sprintf("%s%0*d%s", p.stem, digits, number, p.ext))
}

func (p *Parts) staged(number uint64) string {
	return hidden(p.path, fmt.Sprintf("%0*d%s", digits, number, stagedSuffix))
}

func (p *Parts) pattern() string { return filepath.Join(filepath.Dir(p.path), p.stem+"*"+p.ext) }

// Count gives the number of the newest part.
func (p *Parts) Count() uint64 { return p.last }

// StartAfresh refuses to add to the parts of another run.
func (p *Parts) StartAfresh() error {
	found, err := p.list()
	if err == nil && found.newest > 0 {
		return fmt.Errorf("%s is left from an earlier run, and would be mixed with this run's parts; move %s away, or write to another path",
			p.visible(found.newest), p.pattern())
	}
	return err
}

// Publish makes a sealed draft the next part, at once.
func (p *Parts) Publish(d *Draft) error {
	p.last++
	if err := p.vacant(p.last); err != nil {
		return err
	}
	return d.Publish(p.visible(p.last))
}

// Stage makes a sealed draft the next part, for the next token.
func (p *Parts) Stage(d *Draft) error {
	p.last++
	return d.Publish(p.staged(p.last))
}

func (p *Parts) vacant(number uint64) error {
	taken, err := exists(p.visible(number))
	if taken {
		return fmt.Errorf("%s exists already; another run may be writing the same parts", p.visible(number))
	}
	return err
}

// DiscardUnprepared removes the staged parts that no token covers.
func (p *Parts) DiscardUnprepared() (err error) {
	for ; p.last > p.prepared; p.last-- {
		err = errors.Join(err, remove(p.staged(p.last)))
	}
	return err
}

// listing is what a directory has of an output.
type listing struct {
	newest     uint64   // visible part
	unfinished []string // drafts and staged parts
	mark       *mark
}

func (p *Parts) list() (found listing, err error) {
	dir := filepath.Dir(p.path)
	var entries []os.DirEntry
	err = Before.Do(disk.List, dir, func() error {
		entries, err = os.ReadDir(dir)
		return err
	})
	prefix := filepath.Base(hidden(p.path, ""))
	for _, entry := range entries {
		name := entry.Name()
		if number, ok := numberIn(name, p.stem, p.ext, 10); ok && name == filepath.Base(p.visible(number)) {
			found.newest = max(found.newest, number)
		}
		_, isStaged := numberIn(name, prefix, stagedSuffix, 10)
		if _, isDraft := numberIn(name, prefix, tempSuffix, 16); isStaged || isDraft {
			found.unfinished = append(found.unfinished, filepath.Join(dir, name))
		}
		if numbers, ok := between(name, prefix, markSuffix); ok {
			var m mark
			if _, err := fmt.Sscanf(numbers, markFormat, &m.checkpoint, &m.last); err == nil {
				found.mark = &m
			}
		}
	}
	return found, err
}

func between(name, prefix, suffix string) (string, bool) {
	rest, starts := strings.CutPrefix(name, prefix)
	middle, ends := strings.CutSuffix(rest, suffix)
	return middle, starts && ends
}

func numberIn(name, prefix, suffix string, base int) (uint64, bool) {
	text, ok := between(name, prefix, suffix)
	number, err := strconv.ParseUint(text, base, 64)
	return number, ok && err == nil
}
