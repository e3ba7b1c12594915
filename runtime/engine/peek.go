package engine

import (
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// peek reads what a worker may be writing. A worker that is stuck in user code can
// hand nothing over, and to publish each step would slow them all.
//
// Go promises that such a read of one word gives a value that was written. So T must
// be a pointer, or hold only numbers: never a slice, a string or an interface.
//
//go:norace
func peek[T any](at *T) T { return *at }

// glimpse is what can be seen of a queue from another goroutine.
type glimpse struct {
	at             progress.Location
	arrived, taken uint64
	reading        *lattice.Time // to be peeked at; nil between batches
}

// peekStep gives the node that is being stepped, or nil between passes.
func (w *Worker) peekStep() *Node {
	if peek(&w.cursor) == 0 {
		return nil
	}
	return peek(&w.current)
}

// peekWork gives the location and time of what the node is working on, if they can be seen.
func (n *Node) peekWork() (at progress.Location, t lattice.Time, seen bool) {
	for _, q := range n.queues {
		if g := q.peek(); g.reading != nil {
			return g.at, peek(g.reading), true
		}
	}
	if drawing := peek(&n.Drawing); drawing != nil {
		return n.Outputs[0], peek(drawing), true
	}
	return Nowhere, t, false
}

// peekMark gives a number that changes whenever the node gets on.
func (n *Node) peekMark() uint64 {
	mark := peek(&n.given) + peek(&n.calls)
	for _, q := range n.queues {
		mark += q.peek().taken
	}
	return mark
}
