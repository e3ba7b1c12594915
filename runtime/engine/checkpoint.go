package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/dfgen/dfgen/runtime/checkpoint"
	"github.com/dfgen/dfgen/runtime/internal/journal"
)

// Checkpointing is what the options for checkpoints set.
type Checkpointing struct {
	Store    checkpoint.Store // nil for a run that takes none
	Interval time.Duration
	// Renamed maps the names of operators in a checkpoint to their present ones,
	// or to "" if their state may be lost.
	Renamed map[string]string
	// Observe, if set, is told of each checkpoint once it is safe.
	Observe func(Taken)
}

// Taken describes a checkpoint.
type Taken struct {
	ID    uint64
	Pause time.Duration
	Bytes int
}

const (
	// cutPatience is how long a cancelled run waits for its steps to reach a point
	// at which they can be saved, and writePatience how long for that to be stored.
	cutPatience   = 5 * time.Second
	writePatience = time.Minute
)

// checkpointer takes a run's checkpoints, one at a time, on a goroutine of its own.
type checkpointer struct {
	Checkpointing
	run     *Run
	journal *journal.Journal
	catalog catalog
	cut     cut

	resumed   chan struct{} // closed when the workers have restored their state
	completed chan struct{}
	stopped   chan struct{}
	cutting   atomic.Bool
	committed map[string][]byte // each sink's last token
}

type checkpointedKey struct{}

// Checkpointed reports whether a context is from a run that takes checkpoints.
func Checkpointed(ctx context.Context) bool { return ctx.Value(checkpointedKey{}) == true }

const checkpointSite = "checkpoints"

// startCheckpoints reads the newest checkpoint. It comes before the setup, so
// that a second process is refused before it touches anything.
func (r *Run) startCheckpoints(options Checkpointing) {
	switch {
	case !r.graph.Durable:
		r.Refuse(r.graph.Name, errors.New(`checkpoints need a dataflow that is declared "durable dataflow"`))
	case options.Interval <= 0:
		r.Refuse(checkpointSite, fmt.Errorf("the interval is %v, and must be positive", options.Interval))
	case r.parent.Err() != nil:
		r.abort(context.Cause(r.parent))
	}
	if r.ctx.Err() != nil {
		return
	}
	log, snapshot, err := journal.Open(r.parent, options.Store)
	if err != nil {
		r.Refuse(checkpointSite, err)
		return
	}
	r.OnEnd(checkpointSite, func(error) error { return log.Close() })
	c := &checkpointer{
		Checkpointing: options, run: r, journal: log,
		resumed: make(chan struct{}), completed: make(chan struct{}, 1), stopped: make(chan struct{}),
	}
	if err := c.catalog.open(r.graph, snapshot, options.Renamed); err != nil {
		r.Refuse(checkpointSite, err)
		return
	}
	c.cut.init(r)
	r.checkpointer = c
	r.Go(checkpointSite, c.takeAll)
	r.Go(checkpointSite, c.limitCancelling)
}

func (c *checkpointer) takeAll() {
	defer close(c.stopped)
	r := c.run
	select {
	case <-c.resumed:
	case <-r.ctx.Done():
		return
	}
	for timer := time.NewTimer(c.Interval); ; timer.Reset(c.Interval) {
		last := true
		select {
		case <-timer.C:
			last = false
		case <-c.completed:
		case <-r.parent.Done():
		case <-r.ctx.Done():
			return
		}
		if err := c.take(last); err != nil {
			r.Fail(checkpointSite, err)
		}
		if last {
			if !c.cut.complete {
				r.abort(context.Cause(r.parent))
			}
			return
		}
	}
}

// limitCancelling ends a run whose context has ended, if its last checkpoint does not.
func (c *checkpointer) limitCancelling() {
	r := c.run
	select {
	case <-r.parent.Done():
	case <-r.ctx.Done():
		return
	}
	select {
	case <-c.resumed:
	default:
		r.abort(context.Cause(r.parent))
	}
	for waited := cutPatience; ; waited += cutPatience {
		select {
		case <-time.After(cutPatience):
		case <-r.ctx.Done():
			return
		}
		if c.cutting.Load() || waited >= writePatience {
			r.abort(fmt.Errorf("%w, and no last checkpoint could be taken in %v", context.Cause(r.parent), waited))
		}
	}
}

func (c *checkpointer) take(last bool) error {
	ctx, id := c.run.ctx, c.journal.NextID()
	c.cutting.Store(true)
	savers, pause := c.cut.take(last)
	c.cutting.Store(false)
	manifest := c.catalog.manifest(c.run)
	var err error
	if manifest.Tokens, err = c.run.prepareSinks(id); err != nil {
		return err
	}
	taken := Taken{ID: id, Pause: pause}
	deltas := make([]*journal.Delta, len(savers))
	for i, s := range savers {
		deltas[i] = s.finish()
		taken.Bytes += deltas[i].Len()
	}
	if err := c.journal.Write(ctx, id, manifest, deltas); err != nil {
		return err
	}
	if err := c.commit(id, manifest.Tokens); err != nil {
		return err
	}
	if c.Observe != nil {
		c.Observe(taken)
	}
	return nil
}

func (c *checkpointer) commit(id uint64, tokens map[string][]byte) error {
	for sink, token := range tokens {
		// From here on, to fall back to an earlier checkpoint would repeat output.
		if len(token) > 0 && !bytes.Equal(token, c.committed[sink]) {
			if err := c.journal.MarkCommitted(c.run.ctx, id); err != nil {
				return err
			}
			break
		}
	}
	c.committed = tokens
	return c.run.commitSinks(tokens)
}

// restore gives the worker's nodes their state, and returns once every worker
// knows of every capability and batch.
func (w *Worker) restore() {
	c := w.run.checkpointer
	w.restoreNodes()
	w.tellAll()
	c.cut.barrier.wait(w)
	w.hearAll()
	if w.index > 0 {
		return
	}
	w.current = nil
	if err := c.resume(); err != nil {
		w.run.Fail(checkpointSite, err)
	}
	close(c.resumed)
}

func (w *Worker) restoreNodes() {
	w.holdingStill = true
	for _, n := range w.nodes {
		w.current = n
		for _, restore := range n.restorers {
			restore()
		}
		n.restorers = nil
		n.commit()
	}
	w.holdingStill = false
}

// resume brings the two-phase sinks level with the checkpoint, once nothing in it is refused.
func (c *checkpointer) resume() error {
	id, tokens, err := c.catalog.settle(c.run.transactions)
	if err != nil {
		return err
	}
	if err := c.commit(id, tokens); err != nil {
		return err
	}
	return c.run.eachTransaction("Abort", func(t *transaction) error { return t.Abort(c.run.ctx, id) })
}
