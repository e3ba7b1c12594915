package publish

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dfgen/dfgen/internal/disk"
)

// mark says how far output has been committed.
type mark struct{ checkpoint, last uint64 }

const markFormat = "%d-%d"

func (p *Parts) markPath(m mark) string {
	return hidden(p.path, fmt.Sprintf(markFormat, m.checkpoint, m.last)+markSuffix)
}

func (p *Parts) setMark(m mark) error {
	path, err := p.markPath(m), fs.ErrNotExist
	if p.commitMark != nil {
		err = rename(p.markPath(*p.commitMark), path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = Before.Do(disk.Create, path, func() error { return os.WriteFile(path, nil, 0o666) })
	}
	if err != nil {
		return err
	}
	p.commitMark = &m
	return syncName(p.path)
}

// token covers the parts that follow After, up to Last. The output's path comes after it.
type token struct {
	Version                 uint8
	Checkpoint, After, Last uint64
}

const tokenVersion = 1

// Prepare gives a checkpoint's token for the parts that were staged since the last one.
// If there are none it repeats that token, which tells the runtime that nothing new is published.
func (p *Parts) Prepare(checkpoint uint64) ([]byte, error) {
	if p.last == p.prepared {
		return p.committed, nil
	}
	saved, err := binary.Append(nil, binary.BigEndian, token{tokenVersion, checkpoint, p.prepared, p.last})
	p.prepared = p.last
	return append(saved, p.path...), err
}

// Commit publishes those of a token's parts that are still staged.
func (p *Parts) Commit(saved []byte, ext func(path string) string) error {
	if bytes.Equal(saved, p.committed) {
		return nil
	}
	var t token
	size, err := binary.Decode(saved, binary.BigEndian, &t)
	if err != nil || t.Version != tokenVersion {
		return errors.New("the checkpoint was saved by another kind of sink, or by a newer dfgen")
	}
	// The program may have been given another path since, or the directory moved.
	if earlier := string(saved[size:]); earlier != p.path {
		remains, err := exists(filepath.Dir(earlier))
		if remains {
			err = NewParts(earlier, ext(earlier)).commit(t)
		}
		if err != nil {
			return err
		}
	}
	if err := p.commit(t); err != nil {
		return err
	}
	p.committed = saved
	return nil
}

func (p *Parts) commit(t token) error {
	p.last, p.prepared = max(p.last, t.Last), max(p.prepared, t.Last)
	if p.commitMark == nil {
		found, err := p.list()
		if err != nil {
			return err
		}
		p.commitMark = found.mark
	}
	// The mark moves first, so that no part is ever seen that it does not cover.
	if p.commitMark != nil && p.commitMark.checkpoint < t.Checkpoint {
		for number := t.After + 1; number <= t.Last; number++ {
			if err := p.require(number, t.Checkpoint); err != nil {
				return err
			}
		}
		if err := p.setMark(mark{t.Checkpoint, t.Last}); err != nil {
			return err
		}
	}
	for number := t.After + 1; number <= t.Last; number++ {
		if err := p.reveal(number); err != nil {
			return err
		}
	}
	return syncName(p.path)
}

func (p *Parts) require(number, checkpoint uint64) error {
	for _, path := range []string{p.staged(number), p.visible(number)} {
		if found, err := exists(path); found || err != nil {
			return err
		}
	}
	return fmt.Errorf("%s, which has output of checkpoint %d, was removed before it was published; put it back, or start again without the checkpoints",
		p.staged(number), checkpoint)
}

// reveal publishes a part, if it is still staged.
func (p *Parts) reveal(number uint64) error {
	if staged, err := exists(p.staged(number)); !staged {
		return err
	}
	if err := p.vacant(number); err != nil {
		return err
	}
	return rename(p.staged(number), p.visible(number))
}

// Abort removes what no checkpoint up to after covers. It refuses if some of that is published.
func (p *Parts) Abort(after uint64) error {
	found, err := p.list()
	if err != nil {
		return err
	}
	if p.commitMark = found.mark; found.mark != nil {
		if found.mark.checkpoint > after {
			return repeats(after, fmt.Sprintf("output of checkpoint %d", found.mark.checkpoint), p.pattern()+" and "+p.markPath(*found.mark))
		}
		p.last = max(p.last, found.mark.last)
	}
	if p.prepared = p.last; found.newest > p.last {
		return repeats(after, p.visible(found.newest), p.pattern())
	}
	for _, path := range found.unfinished {
		if err := remove(path); err != nil {
			return err
		}
	}
	if found.mark == nil {
		return p.setMark(mark{after, p.last})
	}
	return nil
}

func repeats(after uint64, published, files string) error {
	if after == 0 {
		return fmt.Errorf("%s was already published, and a run that starts afresh would repeat it; resume from that run's checkpoints, write to another path, or remove %s",
			published, files)
	}
	return fmt.Errorf("%s was already published, and a run from checkpoint %d would repeat it; resume from the later checkpoint, or start again after removing the checkpoints, %s",
		published, after, files)
}
