package ops

import (
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// running is the part of a fold that keeps accumulators across the times of a scope.
type running[K comparable, A any] struct {
	totals *engine.Agenda[*keyed.Table[K, A]] // by scope
	same   func(a, b A) bool
	copy   func(A) A
}

// Over keeps the accumulators across all times that share their first scope
// coordinates. A key is emitted when same says that its value changed, and on
// Final when the scope ends; the node's second output holds that capability.
// copy, if not nil, is used before an accumulator that was emitted is changed.
func (f *Fold[K, V, A]) Over(scope int, same func(a, b A) bool, copy func(A) A) {
	f.scope = scope
	f.running = &running[K, A]{engine.NewAgenda[*keyed.Table[K, A]](f.Node, f.Outputs[1]), same, orAssign(copy)}
}

func orAssign[A any](copy func(A) A) func(A) A {
	if copy == nil {
		return func(a A) A { return a }
	}
	return copy
}

// carry folds a complete time into its scope's totals.
func (f *Fold[K, V, A]) carry(at lattice.Time, state openTime[K, V, A]) {
	r := f.running
	slot, added := r.totals.Add(at.Prefix(f.scope))
	if added {
		*slot = f.tables.get(f.Node, f.Own)
	}
	totals := *slot
	if f.Merge == nil {
		f.resume(state, totals)
		f.Add(at, state.groups, state.backlog)
	}
	f.Out.Begin(at)
	for group := range state.groups.Drain() {
		total, added := totals.Insert(group.Hash, group.Key)
		last := *total
		if added || f.Merge == nil {
			*total = group.Value
		} else {
			*total = r.copy(last)
			f.Merge(total, group.Value)
		}
		if added || !r.same(last, *total) {
			f.Out.Push(flow.Keyed[K, A]{Key: group.Key, Value: *total})
		}
	}
}

// resume starts each key of a backlog from its total so far.
func (f *Fold[K, V, A]) resume(state openTime[K, V, A], totals *keyed.Table[K, A]) {
	for i := range state.backlog {
		entry := &state.backlog[i]
		if total := totals.Lookup(entry.Hash, entry.Key); total != nil {
			if value, added := state.groups.Insert(entry.Hash, entry.Key); added {
				*value = f.running.copy(*total)
			}
		}
	}
}

func (f *Fold[K, V, A]) closeScopes() {
	totals := f.running.totals
	for !totals.Empty() {
		scope, closed := closedScope(f.Node, totals.Earliest(), f.scope)
		if !closed {
			f.Waiting = true
			return
		}
		// The frontier can move while a final is being sent, past times that have yet to be carried.
		if f.open.Earliest().Enters(scope, f.scope) {
			f.Activate()
			return
		}
		groups := totals.Take(scope)
		f.emitAll(&f.Final, scope, groups)
		f.tables.put(groups)
	}
}
