package engine

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/dfgen/dfgen/runtime/internal/causal"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// thread is what a node in a stable block needs to go back to the start of a section.
type thread struct {
	causal.Thread
	node    *Node
	crew    *crew
	block   *Stable
	section *causal.Section

	mark     Mark
	undo     []func()
	starts   []int    // by section, the length that undo had
	onClose  []func() // free what undo refers to
	onRevert []func() // clear what a step leaves behind when it is cut short

	attempt *attempt
	entered atomic.Int32 // the section's index, for helpers
	helpers atomic.Int32 // goroutines that are working for it
	frozen  bool         // it has stabilized, and waits to be reverted
}

// Mark tells a node's sections apart, retries included. It is never zero.
type Mark uint64

// Undoable reports whether the node is in a stable block's open section, so that
// each change to its state needs an OnUndo.
func (n *Node) Undoable() bool { return n.thread != nil && n.thread.section != nil }

// Mark gives that of the open section, or zero.
func (n *Node) Mark() Mark {
	if !n.Undoable() {
		return 0
	}
	return n.thread.mark
}

// InStable reports whether the node is in a stable block.
func (n *Node) InStable() bool { return n.thread != nil }

// FirstWrite reports whether the node is Undoable and last is from an earlier
// section, and brings last up to date.
func (n *Node) FirstWrite(last *Mark) bool {
	if !n.Undoable() || *last == n.thread.mark {
		return false
	}
	*last = n.thread.mark
	return true
}

// OnUndo has a function called if the present section is rolled back, before
// those that were given earlier. The node must be Undoable.
func (n *Node) OnUndo(undo func()) { n.thread.undo = append(n.thread.undo, undo) }

// OnClose has a function called whenever all that OnUndo was given is forgotten.
func (n *Node) OnClose(free func()) {
	if n.thread != nil {
		n.thread.onClose = append(n.thread.onClose, free)
	}
}

// OnRevert has a function called first in every rollback of the node.
func (n *Node) OnRevert(reset func()) {
	if n.thread != nil {
		n.thread.onRevert = append(n.thread.onRevert, reset)
	}
}

// Stabilize is called with each error that user code in a stable block gives. If
// that rolls the section back, it does not return. It reports whether the error
// is to be dropped, with the rest of a section that has given up.
func (n *Node) Stabilize(site string, err error) bool {
	if transient := n.Stabilizes(err); !transient || n.muted {
		return transient
	}
	t := n.thread
	t.crew.report(fault{block: t.block, thread: t, err: fmt.Errorf("%s: %w", site, err)})
	// It keeps its capabilities, so no other node sees a time complete without it.
	t.frozen = true
	n.full++
	for {
		n.suspend()
	}
}

func (t *thread) enter(at lattice.Time) {
	t.section = t.crew.graph.Enter(&t.Thread, at)
	t.starts = append(t.starts[:t.section.Index()], len(t.undo))
	t.entered.Store(int32(t.section.Index()))
	t.mark++
}

// approach is called before the thread takes a batch, which may open a section of an inner block.
func (t *thread) approach(at lattice.Time) {
	if t.block.outer == nil {
		return
	}
	// A section can begin only where the node's state is whole.
	if own := at.Prefix(t.block.depth); t.section.At.Before(own) && t.node.expecting == 0 {
		t.node.commit()
		t.enter(own)
	}
	t.crew.startTimers(t.block, at)
}

// receive notes that the thread reads a batch, and reports whether that batch
// must be kept for replay. sender is nil outside the block.
func (t *thread) receive(sender *causal.Section) (keep bool) {
	if sender == nil {
		return true
	}
	t.section.Consume(sender)
	return causal.Keeps(sender.Thread.Block, t.Block)
}

// observe notes that the thread may act on a frontier. One that is where the
// section found it cannot be changed by a rollback.
func (t *thread) observe(at progress.Location, frontier lattice.Antichain) {
	if t.section != nil && !slices.Equal(frontier, t.crew.opening[at]) {
		t.section.Observe(int(at))
	}
}

// revert takes the node back to the start of a section. Its helpers have ended.
func (t *thread) revert(index int) {
	t.abandonStep()
	for _, reset := range t.onRevert {
		reset()
	}
	t.section = nil // undoing is not itself to be undone
	for _, undo := range slices.Backward(t.undo[t.starts[index]:]) {
		undo()
	}
	t.undo = slices.Delete(t.undo, t.starts[index], len(t.undo))
	t.node.commit()
	t.node.Activate()
}

func (t *thread) abandonStep() {
	n := t.node
	if n.suspended != nil {
		n.Worker.abandon(n)
	}
	if t.frozen {
		t.frozen = false
		n.full--
	}
	n.awaiting, n.resting, n.Behind = false, false, false
	n.Expect(-n.expecting)
	for _, list := range []*[]Buffer{&n.outlets, &n.lazy, &n.senders} {
		for _, buffer := range *list {
			buffer.Discard()
		}
		*list = (*list)[:0]
	}
	for _, q := range n.queues {
		q.abandon()
	}
	n.commit()
}

func (t *thread) close() {
	clear(t.undo)
	t.undo, t.section = t.undo[:0], nil
	t.Prune()
	for _, free := range t.onClose {
		free()
	}
}

// attempt lasts until a thread is next reverted.
type attempt struct {
	thread *thread
	ctx    context.Context
	cancel context.CancelFunc
	undone bool // guarded by the crew's mutex
}

type attemptKey struct{}

func (t *thread) renew() {
	a := &attempt{thread: t}
	a.ctx, a.cancel = context.WithCancel(context.WithValue(t.crew.run.ctx, attemptKey{}, a))
	t.attempt = a
}

// Context is for the node's user code. It ends when the run does, or when the
// node's section is rolled back.
func (n *Node) Context() context.Context {
	if n.thread != nil {
		return n.thread.attempt.ctx
	}
	return n.Worker.run.ctx
}

// Go runs a helper that must return when the node's Context ends.
func (n *Node) Go(helper func()) {
	n.thread.helperBegins()
	n.Worker.run.Go(n.Site, func() {
		defer n.thread.helperEnds()
		helper()
	})
}

func (t *thread) helperBegins() {
	if t != nil {
		t.helpers.Add(1)
	}
}

func (t *thread) helperEnds() {
	if t != nil && t.helpers.Add(-1) == 0 {
		ring(t.crew.helperEnded)
	}
}

// ring leaves a token in a channel that has room for one.
func ring(bell chan struct{}) {
	select {
	case bell <- struct{}{}:
	default:
	}
}
