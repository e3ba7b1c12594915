package publish

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"

	"github.com/dfgen/dfgen/runtime/checkpoint"
)

// span is the parts of a checkpoint: those that follow After, up to Last.
type span struct {
	Version                 uint8
	Checkpoint, After, Last uint64
}

// token is saved as its span, its run and the output's path. Version 1 has no run.
type token struct {
	span
	run  run
	path string
}

const tokenVersion = 2

func parseToken(saved []byte) (t token, err error) {
	rest := bytes.NewBuffer(saved)
	if err = binary.Read(rest, binary.BigEndian, &t.span); err == nil && t.Version == tokenVersion {
		err = binary.Read(rest, binary.BigEndian, &t.run)
	}
	if t.path = rest.String(); err != nil || t.Version < 1 || t.Version > tokenVersion {
		return t, errors.New("the checkpoint was saved by another kind of sink, or by a newer dfgen")
	}
	return t, nil
}

// Prepare gives a checkpoint's token for the parts that were staged since the last one.
// If its Commit would have nothing to do, it repeats that token, which tells the runtime so.
func (p *Parts) Prepare(id uint64) ([]byte, error) {
	if p.last == p.prepared && !p.rivals {
		return p.committed, nil
	}
	saved, err := binary.Append(nil, binary.BigEndian, struct {
		span
		run
	}{span{tokenVersion, id, p.prepared, p.last}, p.run})
	p.prepared = p.last
	return append(saved, p.path...), err
}

// Commit publishes those of a token's parts that are still staged.
func (p *Parts) Commit(ctx context.Context, saved []byte) error {
	if bytes.Equal(saved, p.committed) {
		return nil
	}
	t, err := parseToken(saved)
	// The program may have been given another path since, or the directory moved.
	if err == nil && t.path != p.path {
		err = NewParts(p.volume, t.path, p.extension).commit(ctx, t)
	}
	if err == nil {
		err = p.commit(ctx, t)
	}
	if err != nil {
		return err
	}
	if p.committed, p.safe = saved, max(p.safe, t.Checkpoint); p.rivals {
		p.rivals = false
		return p.tidy(ctx)
	}
	return nil
}

func (p *Parts) commit(ctx context.Context, t token) error {
	p.last, p.prepared = max(p.last, t.Last), max(p.prepared, t.Last)
	if t.After == t.Last {
		return nil
	}
	if p.mark == nil {
		found, err := p.listHidden(ctx)
		if err != nil {
			return err
		}
		p.mark = found.mark
	}
	// The mark moves first, so that no part is ever seen that it does not cover.
	if p.mark != nil && p.mark.checkpoint < t.Checkpoint {
		if err := p.require(ctx, t); err != nil {
			return err
		}
		if err := p.setMark(ctx, mark{t.Checkpoint, t.Last}, t.run); err != nil {
			return err
		}
	}
	moved := false
	for number := t.After + 1; number <= t.Last; number++ {
		err := p.volume.Move(ctx, p.staged(t.run, number), p.visible(number))
		if errors.Is(err, fs.ErrExist) {
			return p.clash(number)
		} else if unlessMissing(err) != nil {
			return err
		} else if err != nil && t.run == p.run && p.run != (run{}) {
			// Only a run that has taken over could have published it, so this one loses nothing by stopping.
			return fmt.Errorf("%s is gone, so it was removed or %w", p.staged(t.run, number), checkpoint.ErrTakenOver)
		}
		moved = moved || err == nil
	}
	if p.published = max(p.published, t.Last); !moved && p.mark == nil {
		return nil // and the directory may be gone
	}
	return p.volume.Sync(p.path)
}

// require checks that a token's parts are there, before the mark says that one which is not was published.
func (p *Parts) require(ctx context.Context, t token) error {
	for number := t.After + 1; number <= t.Last; number++ {
		there, err := p.volume.Exists(ctx, p.staged(t.run, number))
		if !there && err == nil {
			there, err = p.volume.Exists(ctx, p.visible(number))
		}
		if err != nil {
			return err
		} else if there {
			continue
		}
		// Another run may have published it this very moment.
		if found, err := p.listHidden(ctx); err != nil || found.mark != nil && found.mark.checkpoint >= t.Checkpoint {
			return err
		}
		return fmt.Errorf("%s, which has output of checkpoint %d, was removed before it was published; put it back, or start again without the checkpoints",
			p.staged(t.run, number), t.Checkpoint)
	}
	return nil
}

func (p *Parts) setMark(ctx context.Context, m mark, by run) error {
	if err := p.volume.Write(ctx, p.markPath(m), []byte(by.String()+"\n")); err != nil {
		return err
	}
	old := p.mark
	p.mark = &m
	if err := p.volume.Sync(p.path); err != nil || old == nil {
		return err
	}
	return p.volume.Remove(ctx, p.markPath(*old))
}
