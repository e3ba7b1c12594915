package journal

import (
	"context"
	"fmt"
	"slices"
)

const (
	// smallChain is a size below which stale bytes are not worth a merge.
	smallChain = 256 << 10
	// manyFiles in a chain start a merge, and at mostFiles, Write waits for it.
	manyFiles = 16
	mostFiles = 256
)

// startTidying is called with the mutex held.
func (j *Journal) startTidying() {
	if j.tidying == nil && j.err == nil && j.tidyErr == nil {
		size, _ := total(j.chain)
		j.tidying, j.allowed = make(chan struct{}), size+smallChain
		go j.tidy()
	}
}

// settle waits until the background has nothing to do.
func (j *Journal) settle() {
	j.mu.Lock()
	done := j.tidying
	j.mu.Unlock()
	if done != nil {
		<-done
	}
}

// keepPace holds a Write back once as much has been written as the chain had when
// tidying was called for. That bounds the disk, however late or slow the tidying is.
func (j *Journal) keepPace(ctx context.Context) error {
	j.mu.Lock()
	done, behind := j.tidying, len(j.chain) >= mostFiles || j.allowed < 0
	j.mu.Unlock()
	if done == nil || !behind {
		return nil
	}
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// tidy removes and merges files until there is nothing more to do.
func (j *Journal) tidy() {
	j.mu.Lock()
	defer j.mu.Unlock()
	for j.tidyErr == nil {
		if garbage := j.garbage; garbage != nil {
			j.garbage = nil
			j.tidyErr = j.unlocked(func() error { return j.remove(garbage) })
		} else if start, end := j.worthMerging(); start < end && j.background.Err() == nil {
			j.tidyErr = j.replace(start, end)
		} else {
			break
		}
	}
	close(j.tidying)
	j.tidying = nil
}

func (j *Journal) unlocked(work func() error) error {
	j.mu.Unlock()
	defer j.mu.Lock()
	return work()
}

// remove goes newest first, so that List never sees a file without those that it follows.
func (j *Journal) remove(names []string) error {
	slices.Sort(names)
	for _, name := range slices.Backward(names) {
		if err := j.store.Remove(j.removing, name); err != nil && j.removing.Err() != nil {
			return nil // the next run finds them
		} else if err != nil {
			return fmt.Errorf("removing an old checkpoint: %w", err)
		}
	}
	return nil
}

func total(links []link) (size, stale int64) {
	for _, l := range links {
		size, stale = size+l.size, stale+l.stale
	}
	return size, stale
}

// worthMerging picks part of the chain. It leaves out the newest file, so the
// checkpoint before that can always be restored.
func (j *Journal) worthMerging() (start, end int) {
	end = len(j.chain) - 1
	if end < 2 {
		return 0, 0
	}
	size, stale := total(j.chain[:end])
	if size > smallChain && 3*stale >= 2*size {
		return 0, end
	}
	if end < manyFiles {
		return 0, 0
	}
	// A file is rewritten only with at least as many newer bytes, so each byte
	// is rewritten a logarithmic number of times.
	for start = 0; start < end-2 && 2*j.chain[start].size > size; start++ {
		size -= j.chain[start].size
	}
	return start, end
}

// replace puts one file in place of part of the chain. Write may add to the chain meanwhile.
func (j *Journal) replace(start, end int) error {
	inputs := slices.Clone(j.chain[start:end])
	merged := link{span: span{inputs[len(inputs)-1].id, inputs[0].from}}
	s := newState(start > 0)
	err := j.unlocked(func() error { return j.merge(inputs, s, &merged) })
	if j.background.Err() != nil && err != nil {
		return nil
	} else if err != nil {
		return fmt.Errorf("merging old checkpoints: %w", err)
	}
	if s.partial {
		size, stale := total(inputs)
		merged.stale = max(0, stale-(size-merged.size))
	} else {
		j.ledger.forgetEmpty(s, merged.id)
	}
	j.chain = slices.Replace(j.chain, start, end, merged)
	for _, l := range inputs {
		j.garbage = append(j.garbage, l.name())
	}
	return nil
}

func (j *Journal) merge(inputs []link, s *state, merged *link) error {
	var last header
	for _, l := range inputs {
		f, err := readFile(j.background, j.store, l.span)
		if err != nil {
			return err
		}
		s.apply(f)
		last = f.header
	}
	last.span = merged.span
	content, size := last.content(s.drain())
	merged.size = size
	return j.store.Write(j.background, merged.name(), content)
}
