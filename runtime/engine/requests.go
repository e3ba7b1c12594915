package engine

import (
	"unsafe"

	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// Requests is an agenda of the times that a custom operator has asked to be notified of.
// A round of a loop may do little else, so what follows is not generic, and inlines more.
type Requests = Agenda[unsafe.Pointer]

// Request is Add.
func Request(r *Requests, t lattice.Time) {
	if r.Empty() {
		r.addFirst(t)
	} else {
		r.Add(t)
	}
}

// Lone gives the one time that is asked for, or nil if there are none or several.
func Lone(r *Requests) *lattice.Time {
	if r.alone {
		return &r.only[0]
	}
	return nil
}

// TakeLone is Take for that time.
func TakeLone(r *Requests) {
	r.alone = false
	r.changed()
}

// Sight gives a short cut to the frontier at an observed location. In a stable block,
// where each look must be noted, it never knows.
func (n *Node) Sight(at progress.Location) (none progress.Sight) {
	if n.thread != nil {
		return none
	}
	return n.Worker.tracker.Sight(at)
}

// FirstComplete gives the first of the times that none of some inputs can still receive.
// If there is none, it sees to it that the node is stepped when there may be.
func FirstComplete(r *Requests, inputs []progress.Location) (lattice.Time, bool) {
	n := r.node
	if n.Waiting = !r.Empty(); !n.Waiting {
		return lattice.Time{}, false
	}
candidates:
	for _, t := range r.Earliest() {
		for _, input := range inputs {
			if n.Frontier(input).LessEq(t) {
				continue candidates
			}
		}
		return t, true
	}
	return lattice.Time{}, false
}
