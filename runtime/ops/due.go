package ops

import (
	"slices"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// timesPerStep is how many complete times a node deals with before it commits,
// so that those downstream can start on them.
const timesPerStep = 64

// due gives the first time of an agenda for which nothing earlier in its scope
// can still reach a node's first input; nor, if complete, the time itself.
func due[S any](n *engine.Node, agenda *engine.Agenda[S], scope int, complete bool) (lattice.Time, bool) {
	for _, t := range agenda.Earliest() {
		if frontier := n.Frontier(n.Inputs[0]); scope == n.Depth && complete {
			if !frontier.LessEq(t) {
				return t, true
			}
		} else if !frontier.Precedes(t, scope, complete) {
			return t, true
		}
	}
	return lattice.Time{}, false
}

// eachDue calls act, which must take it off the agenda, for each time that is due.
// It reports whether that was all of them. If not, the node is stepped again before it reads more.
func eachDue[S any](n *engine.Node, agenda *engine.Agenda[S], scope int, complete bool, act func(lattice.Time)) bool {
	for range timesPerStep {
		t, found := due(n, agenda, scope, complete)
		if !found {
			return true
		}
		if act(t); n.Halting() {
			break
		}
	}
	n.Behind = true
	n.Activate()
	return false
}

// closedScope gives one of the given scopes that no input of a node can enter again.
func closedScope(n *engine.Node, earliest lattice.Antichain, scope int) (lattice.Time, bool) {
	for _, t := range earliest {
		if !slices.ContainsFunc(n.Inputs, func(in progress.Location) bool { return n.Frontier(in).Enters(t, scope) }) {
			return t, true
		}
	}
	return lattice.Time{}, false
}
