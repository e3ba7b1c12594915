package engine

import (
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// What a node holds, and what holds it back.

// A release is a pointstamp that a step gives up when it commits.
type release struct {
	at       progress.Location
	replaced bool // by a capability for next
	time     lattice.Time
	next     lattice.Time
}

// Frontier gives the frontier at an observed location. It is good until the
// node next sends, or asks again.
func (n *Node) Frontier(at progress.Location) lattice.Antichain {
	n.Worker.propagate()
	frontier := n.Worker.tracker.Frontier(at)
	if n.thread != nil {
		n.thread.observe(at, frontier)
	}
	return frontier
}

// Hold takes a capability. Something that the step holds must cover it.
func (n *Node) Hold(at progress.Location, t lattice.Time) {
	if n.Worker.count(at, t, 1); n.thread != nil {
		n.undoCount(at, t, -1)
	}
}

func (n *Node) undoCount(at progress.Location, t lattice.Time, delta int32) {
	if n.Undoable() {
		n.OnUndo(func() { n.Worker.count(at, t, delta) })
	}
}

// Release gives up a capability when the step commits.
func (n *Node) Release(at progress.Location, t lattice.Time) {
	if n.release(at, t); n.thread != nil {
		n.undoCount(at, t, 1)
	}
}

// Downgrade exchanges a capability for a later one when the step commits.
func (n *Node) Downgrade(at progress.Location, from, to lattice.Time) {
	if n.thread != nil {
		n.Hold(at, to)
		n.Release(at, from)
		return
	}
	r := n.release(at, from)
	r.replaced, r.next = true, to
}

func (n *Node) release(at progress.Location, t lattice.Time) *release {
	// Field by field: the whole is too large for registers, and copying one that was
	// just written stalls the processor.
	n.released = append(n.released, release{})
	r := &n.released[len(n.released)-1]
	r.at, r.time = at, t
	return r
}

// Held gives the earliest capabilities that any worker is known to hold at a location.
func (n *Node) Held(at progress.Location) lattice.Antichain { return n.Worker.tracker.Held(at) }

// Furthest gives the greatest epoch that any is known to hold there, or 0. It looks at every count.
func (n *Node) Furthest(at progress.Location) uint64 { return n.Worker.tracker.Furthest(at) }
