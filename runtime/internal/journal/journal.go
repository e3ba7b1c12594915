// Package journal keeps checkpoints of tables of bytes in a store. Each is a file
// of changes to the one before, and files are merged in the background.
// docs/checkpoint-format.md specifies them.
package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/dfgen/dfgen/runtime/checkpoint"
)

// Journal writes one run's checkpoints. Calls of Write must not overlap each other or Close.
type Journal struct {
	store  checkpoint.Store
	unlock func() error
	run    uint64
	parts  int // in the last manifest

	background context.Context // ends at Close
	stop       context.CancelFunc
	removing   context.Context // ends removePatience later
	giveUp     context.CancelFunc

	mu       sync.Mutex
	lastID   uint64   // the greatest seen
	newest   uint64   // the checkpoint last written or restored
	mark     uint64   // the greatest committed
	chain    []link   // this run's files, which lead from nothing to the newest
	restored []string // the files that were restored, until this run has two checkpoints
	found    []string // the others that Open found, until this run has one
	garbage  []string
	ledger   ledger
	tidying  chan struct{} // closed when the background goroutine ends; nil if there is none
	allowed  int64         // the bytes that may yet be written before it ends
	tidyErr  error         // from the background, until Write or Close gives it
	err      error         // once set, nothing more is written
}

// link is a file in the chain.
type link struct {
	span
	size  int64
	stale int64 // about how many bytes, here and earlier, it makes useless
}

var errClosed = errors.New("the journal is closed")

// Open locks a store and reads its newest whole checkpoint. The snapshot is nil
// only if the store has never held one.
func Open(ctx context.Context, store checkpoint.Store) (*Journal, *Snapshot, error) {
	unlock, err := store.Lock(ctx)
	if err != nil {
		return nil, nil, naming(store, err)
	}
	j := &Journal{store: store, unlock: unlock, run: rand.Uint64(), ledger: ledger{}}
	snapshot, err := j.restore(ctx)
	if err != nil {
		return nil, nil, naming(store, errors.Join(err, unlock()))
	}
	j.background, j.stop = context.WithCancel(context.WithoutCancel(ctx))
	j.removing, j.giveUp = context.WithCancel(context.WithoutCancel(ctx))
	return j, snapshot, nil
}

func (j *Journal) restore(ctx context.Context) (*Snapshot, error) {
	c, err := readCatalog(ctx, j.store)
	if err != nil {
		return nil, err
	}
	files, err := c.newest(ctx)
	if files == nil {
		return nil, err
	}
	for _, f := range files {
		j.restored, j.newest = append(j.restored, f.name()), f.id
	}
	for _, id := range c.ids() {
		for _, s := range c.spans[id] {
			if j.lastID = id; !slices.Contains(j.restored, s.name()) {
				j.found = append(j.found, s.name())
			}
		}
	}
	for _, id := range c.marks {
		if j.mark = c.committed; id != j.mark {
			j.found = append(j.found, markName(id))
		}
	}
	return snapshotOf(files), nil
}

// NextID gives an id above every one that the store has held, starting from 1.
func (j *Journal) NextID() uint64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.lastID + 1
}

// Write makes a checkpoint by applying deltas in order, and returns once it is
// durable. The first after Open starts from nothing, and each later one from the
// one before, whose Parts keep their indexes. It keeps nothing that it is given.
//
// After an error, earlier checkpoints are intact, this one may or may not be
// there, and every later Write fails. The error may be one from merging or
// removing files in the background.
func (j *Journal) Write(ctx context.Context, id uint64, m Manifest, deltas []*Delta) error {
	changes := piecesOf(deltas)
	next, err := j.prepare(ctx, id, len(m.Parts), changes)
	if err == nil {
		content, size := (&header{next.span, j.run, time.Now(), m}).content(changes)
		next.size, next.stale = size, next.stale+size
		for _, piece := range changes {
			next.stale -= int64(len(piece)) // which leaves the header, soon to be replaced
		}
		err = j.store.Write(ctx, next.name(), content)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if err != nil {
		j.err = err
		return naming(j.store, fmt.Errorf("checkpoint %d was not taken: %w", id, err))
	}
	j.chain, j.newest, j.parts = append(j.chain, next), id, len(m.Parts)
	j.allowed -= next.size
	j.garbage, j.found = append(j.garbage, j.found...), nil
	if len(j.chain) > 1 {
		j.garbage, j.restored = append(j.garbage, j.restored...), nil
	}
	j.startTidying()
	return nil
}

// prepare checks a checkpoint and accounts for its changes.
func (j *Journal) prepare(ctx context.Context, id uint64, parts int, changes [][]byte) (next link, err error) {
	if err := j.keepPace(ctx); err != nil {
		return next, err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.err == nil {
		j.err, j.tidyErr = j.tidyErr, nil
	}
	switch {
	case j.err != nil:
		return next, j.err
	case id <= j.lastID:
		return next, fmt.Errorf("its id is not above %d", j.lastID)
	case parts < j.parts:
		return next, errors.New("it has fewer parts than the one before")
	}
	j.lastID, next.id = id, id
	if j.chain != nil {
		next.from = j.newest
	}
	for _, piece := range changes {
		stale, err := j.ledger.enter(id, piece, parts)
		if err != nil {
			return next, errors.New("it changes a table whose part is not in its manifest")
		}
		if next.from != 0 {
			next.stale += stale
		}
	}
	return next, nil
}

// MarkCommitted records durably that output of a checkpoint, written or restored,
// may be committed. From then on, Open refuses to go back before it.
func (j *Journal) MarkCommitted(ctx context.Context, id uint64) error {
	j.mu.Lock()
	mark, newest := j.mark, j.newest
	j.mu.Unlock()
	switch {
	case j.background.Err() != nil:
		return errClosed
	case id > newest:
		return fmt.Errorf("checkpoint %d cannot be committed before it is taken", id)
	case id <= mark:
		return nil
	}
	if err := j.store.Write(ctx, markName(id), bytes.NewReader(appendPrefix(nil))); err != nil {
		return naming(j.store, fmt.Errorf("marking checkpoint %d as committed: %w", id, err))
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if older := min(id, j.mark); older > 0 && id != j.mark {
		j.garbage = append(j.garbage, markName(older))
	}
	j.mark = max(id, j.mark)
	j.startTidying()
	return nil
}

// removePatience is how long Close goes on removing files, since a store may wait for its server without end.
const removePatience = 5 * time.Second

// Confirm fails if another run has taken the store over. It changes nothing.
func (j *Journal) Confirm(ctx context.Context) error {
	return naming(j.store, j.store.Remove(ctx, markName(0)))
}

// Close gives up any merge, removes what is no longer needed, and unlocks the
// store. It gives an error from the background that no Write has given.
func (j *Journal) Close() error {
	if j.background.Err() != nil {
		return nil
	}
	j.stop()
	defer j.giveUp()
	defer time.AfterFunc(removePatience, j.giveUp).Stop()
	j.settle()
	j.mu.Lock()
	defer j.mu.Unlock()
	err := errors.Join(j.tidyErr, j.unlock())
	j.err, j.tidyErr = errClosed, nil
	return naming(j.store, err)
}

// naming says which store an error is about.
func naming(store checkpoint.Store, err error) error {
	if err == nil {
		return nil
	}
	if named, ok := store.(fmt.Stringer); ok {
		return fmt.Errorf("checkpoints in %s: %w", named, err)
	}
	return fmt.Errorf("checkpoints: %w", err)
}
