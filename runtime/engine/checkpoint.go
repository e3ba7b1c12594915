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
	log, snapshot := r.openJournal(options.Store)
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

// openJournal gives no journal to a process that does not lead.
func (r *Run) openJournal(store checkpoint.Store) (*journal.Journal, *journal.Snapshot) {
	if r.follows() {
		return nil, r.cluster.awaitSnapshot()
	}
	log, snapshot, err := journal.Open(r.parent, store)
	if err != nil {
		r.Fail(checkpointSite, err)
	}
	r.OnEnd(checkpointSite, func(error) error { return log.Close() })
	r.cluster.shareSnapshot(snapshot)
	return log, snapshot
}

func (c *checkpointer) takeAll() {
	defer close(c.stopped)
	r := c.run
	select {
	case <-c.resumed:
	case <-r.ctx.Done():
		return
	}
	if r.follows() {
		c.follow()
		return
	}
	for timer := time.NewTimer(c.Interval); ; timer.Reset(c.Interval) {
		last, asker := true, 0
		select {
		case <-timer.C:
			last = false
		case <-c.completed:
		case <-r.parent.Done():
		case asker = <-r.cluster.stopRequests():
		case <-r.ctx.Done():
			return
		}
		if err := c.take(last); err != nil {
			r.Fail(checkpointSite, err)
		}
		switch {
		case !last:
			continue
		case c.cut.complete:
		case r.parent.Err() != nil:
			r.abort(context.Cause(r.parent))
		default:
			r.abort(stopped(asker))
		}
		return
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
	if c.run.cluster != nil {
		c.run.cluster.tellOthers(cutTopic, appendBool(nil, last))
	}
	savers, pause := c.takeCut(last)
	tokens, err := c.run.prepareSinks(id)
	if err != nil {
		return err
	}
	deltas := finishAll(savers)
	others, theirPause := c.gather()
	deltas = append(deltas, others...)
	manifest, taken := c.catalog.manifest(c.run, tokens), Taken{ID: id, Pause: max(pause, theirPause)}
	for _, d := range deltas {
		taken.Bytes += d.Len()
	}
	if err := c.journal.Write(ctx, id, manifest, deltas); err != nil {
		return err
	}
	if err := c.commit(id, tokens); err != nil {
		return err
	}
	if c.Observe != nil {
		c.Observe(taken)
	}
	return nil
}

func (c *checkpointer) takeCut(last bool) ([]*Saver, time.Duration) {
	c.cutting.Store(true)
	defer c.cutting.Store(false)
	return c.cut.take(last)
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
// knows of every capability and batch, and this process's sinks are level with the checkpoint.
func (w *Worker) restore() {
	c := w.run.checkpointer
	w.restoreNodes()
	w.tellAll()
	c.cut.barrier.wait(w)
	w.hearAll()
	if w.current = nil; w.place() > 0 {
		// Until then a context that ends takes no checkpoint, so there must be nothing to save.
		select {
		case <-c.resumed:
			return
		case <-w.run.ctx.Done():
			panic(unwind{})
		}
	}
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
	if c.run.follows() {
		c.catalog.forgetSnapshot()
		return nil
	}
	id, tokens, err := c.catalog.settle(c.run.transactions)
	if c.catalog.forgetSnapshot(); err != nil {
		return err
	}
	// The sinks are open. So a run that takes over after this opens them later, and they can fence this one off.
	if len(c.run.transactions) > 0 {
		if err := c.journal.Confirm(c.run.ctx); err != nil {
			return err
		}
	}
	if err := c.commit(id, tokens); err != nil {
		return err
	}
	return c.run.eachTransaction("Abort", func(t *transaction) error { return t.Abort(c.run.ctx, id) })
}
