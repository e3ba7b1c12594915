package engine

import (
	"iter"
	"slices"

	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// Agenda is a node's state for the times that it has yet to act on. It holds a
// capability for the minimal ones, which cover the rest.
type Agenda[S any] struct {
	// Most have one time at most. While alone is set it is here, and times is empty.
	alone  bool
	listed bool
	at     progress.Location
	only   [1]lattice.Time
	state  S

	node  *Node
	held  lattice.Antichain
	size  int // of times
	times progress.TimeMap[S]
}

// Nowhere is the location of an agenda that holds no capability.
const Nowhere progress.Location = -1

// NewAgenda makes an empty agenda that holds its capabilities at a location.
func NewAgenda[S any](n *Node, at progress.Location) *Agenda[S] {
	a := &Agenda[S]{node: n, at: at, listed: at == Nowhere}
	if at != Nowhere {
		n.OnReport(func(r *Report) {
			for _, t := range a.held {
				r.Claim(Claim{Kind: HeldByState, At: at, Time: t})
			}
		})
	}
	return a
}

// Add gives the state for t, adding a zero one if there was none. The pointer
// is good until the agenda changes.
func (a *Agenda[S]) Add(t lattice.Time) (state *S, added bool) {
	switch {
	case a.Empty():
		a.addFirst(t)
		return &a.state, true
	case a.alone && a.only[0] == t:
		return &a.state, false
	case a.alone:
		state, _ = a.times.Insert(a.only[0])
		*state, a.state, a.alone, a.size = a.state, *new(S), false, 1
	}
	if state, added = a.times.Insert(t); added {
		a.size++
		a.changed()
	}
	return state, added
}

func (a *Agenda[S]) addFirst(t lattice.Time) {
	a.alone, a.only[0] = true, t
	a.changed()
}

// Find gives the state for t, or nil.
func (a *Agenda[S]) Find(t lattice.Time) *S {
	if a.alone && a.only[0] == t {
		return &a.state
	}
	return a.times.Find(t)
}

// All gives the times in lexicographic order.
func (a *Agenda[S]) All() iter.Seq2[lattice.Time, S] {
	if a.alone {
		return func(yield func(lattice.Time, S) bool) { yield(a.only[0], a.state) }
	}
	return a.times.All()
}

// Empty reports whether no time is on the agenda.
func (a *Agenda[S]) Empty() bool { return !a.alone && a.size == 0 }

// Len gives the number of times on a crowded agenda.
func (a *Agenda[S]) Len() int { return a.size }

// Crowded reports whether it has more than a few times.
func (a *Agenda[S]) Crowded() bool { return a.size > 8 }

// First gives the lexicographically least time of an agenda that is not empty.
func (a *Agenda[S]) First() lattice.Time {
	if a.alone {
		return a.only[0]
	}
	return a.times.First()
}

// Earliest gives the minimal times, in lexicographic order. Whatever a time
// waits for, the times before it wait for no more, so only these can be due.
func (a *Agenda[S]) Earliest() lattice.Antichain {
	if a.alone {
		return a.only[:]
	}
	return a.times.Minimal()
}

// Take removes a time and gives its state. The capability lasts until the step commits.
func (a *Agenda[S]) Take(t lattice.Time) (state S) {
	if a.changed(); a.alone {
		state, a.state, a.alone = a.state, state, false
		return state
	}
	a.size--
	return a.times.Remove(t)
}

func (a *Agenda[S]) changed() {
	if !a.listed {
		a.listed = true
		a.node.holders = append(a.node.holders, a)
	}
}

func (a *Agenda[S]) settle() {
	a.listed = false
	w, wanted := a.node.Worker, lattice.Antichain(a.only[:])
	if !a.alone {
		wanted = a.times.Minimal()
	}
	switch { // by far the commonest cases
	case len(wanted) == 1 && len(a.held) == 1:
		if from, to := a.held[0], wanted[0]; from != to {
			w.move(a.at, from, to)
			a.held[0] = to
		}
		return
	case len(wanted) == 1 && len(a.held) == 0:
		a.held = append(a.held, wanted[0])
		w.count(a.at, wanted[0], 1)
		return
	case len(wanted) == 0 && len(a.held) == 1:
		w.count(a.at, a.held[0], -1)
		a.held = a.held[:0]
		return
	}
	for _, t := range wanted {
		if !slices.Contains(a.held, t) {
			w.count(a.at, t, 1)
		}
	}
	for _, t := range a.held {
		if !slices.Contains(wanted, t) {
			w.count(a.at, t, -1)
		}
	}
	a.held = append(a.held[:0], wanted...)
}
