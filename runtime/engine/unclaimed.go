package engine

import (
	"slices"

	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// placeUnclaimed accounts for the pointstamps that are on their way, or that belong
// to a block or to a worker which has not answered.
func (q *inquiry) placeUnclaimed(v *survey) {
	held, current := q.heldByAll(v)
	for i, times := range held {
		at, spec := progress.Location(i), &v.graph.Nodes[v.owners[i]]
		var code *Hold // of a busy worker, and best in this very node
		for _, w := range v.workers {
			if busy := q.busy[w]; busy != nil && (code == nil || busy.Node == spec) {
				code = busy
			}
		}
		if code == nil && !current {
			code = q.aside // the run has yet to start
		}
		for _, t := range times[:min(len(times), widestFront)] {
			if h := q.answerable(v, at, t, code, current); h != nil {
				v.place(at, h, t)
			}
		}
	}
}

// answerable gives nil for a pointstamp that has been claimed.
func (q *inquiry) answerable(v *survey, at progress.Location, t lattice.Time, code *Hold, current bool) *Hold {
	spec := &v.graph.Nodes[v.owners[at]]
	isMessage := slices.Contains(spec.Inputs, at)
	if code != nil && (code.Node == spec || !current) {
		return code
	}
	if block := q.hosted(spec); block != nil && !isMessage && q.inside(block, t) != nil {
		return q.inside(block, t)
	}
	if slices.ContainsFunc(v.placed[at], func(r reach) bool { return r.time.LessEq(t) }) {
		return nil
	}
	h := v.stamp(&Hold{Kind: HeldByState, Node: spec, Worker: -1, Cause: code}, at, t)
	if isMessage {
		h.Kind = HeldByMessage
	} else if len(spec.Inputs) == 0 {
		h.Kind = HeldByInput
	}
	if h.Elsewhere = q.clustered && current && code == nil; code != nil {
		h.Worker = code.Worker
	}
	q.holds = append(q.holds, h)
	return h
}

// heldByAll gives the counts as one worker knows them, and whether that is so now.
func (q *inquiry) heldByAll(v *survey) (held []lattice.Antichain, current bool) {
	var newest *answer
	for _, w := range v.workers {
		if a := q.answers[w]; a != nil && a.held != nil && (newest == nil || a.serial > newest.serial) {
			newest = a
		}
	}
	if newest != nil {
		return newest.held, newest.serial >= q.serial
	}
	held = make([]lattice.Antichain, len(v.graph.Table.Ports))
	for at, port := range v.graph.Table.Ports {
		if port.Initial {
			held[at] = lattice.Antichain{{}}
		}
	}
	return held, false
}
