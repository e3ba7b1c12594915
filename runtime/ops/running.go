package ops

import (
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// running is the part of a fold that keeps accumulators across the times of a scope.
type running[K comparable, V, A any] struct {
	totals shelf[K, A] // by scope
	// backlog has the values that must wait for the accumulators of earlier times.
	backlog lists[keyed.Entry[K, V]]
	same    func(a, b A) bool
	copy    func(A) A
}

// Over keeps the accumulators across all times that share their first scope
// coordinates. A key is emitted when same says that its value changed, and on
// Final when the scope ends; the node's second output holds that capability.
// copy, if not nil, is used before an accumulator that was emitted is changed.
func (f *Fold[K, V, A]) Over(scope int, same func(a, b A) bool, copy func(A) A) {
	r, final := &running[K, V, A]{same: same, copy: orAssign(copy)}, f.Outputs[1]
	if f.scope, f.running = scope, r; scope == 0 {
		final = engine.Nowhere // a scope that never ends has no final values
	}
	r.totals.init(f.Node, final, &f.Keys)
	r.totals.durable("totals")
	r.backlog.init(f.Node, "waiting values")
}

func orAssign[A any](copy func(A) A) func(A) A {
	if copy == nil {
		return func(a A) A { return a }
	}
	return copy
}

// carry folds a complete time into its scope's totals.
func (f *Fold[K, V, A]) carry(at lattice.Time, groups *book[K, A]) {
	r := f.running
	totals := r.totals.at(at.Prefix(f.scope))
	if f.Merge == nil {
		backlog := r.backlog.take(at)
		f.resume(backlog, groups, totals)
		f.Add(at, &groups.Table, backlog)
	}
	f.Out.Begin(at)
	for group := range groups.Drain() {
		total, added := totals.Insert(group.Hash, group.Key)
		if r.totals.tracked {
			r.totals.replace(totals, group.Hash, group.Key, total, added)
		}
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
func (f *Fold[K, V, A]) resume(backlog []keyed.Entry[K, V], groups, totals *book[K, A]) {
	for i := range backlog {
		entry := &backlog[i]
		if total := totals.Lookup(entry.Hash, entry.Key); total != nil {
			if value, added := groups.Insert(entry.Hash, entry.Key); added {
				*value = f.running.copy(*total)
			}
		}
	}
}

func (f *Fold[K, V, A]) closeScopes() {
	totals := &f.running.totals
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
		groups := totals.take(scope)
		f.emitAll(&f.Final, scope, groups)
		totals.put(groups)
	}
}
