package ops

import (
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Running is the part of a fold that keeps accumulators across the times of a scope.
type Running[K comparable, V, A any] struct {
	fold   *Fold[K, V, A]
	totals shelf[K, A] // by scope
	// backlog has the values that must wait for the accumulators of earlier times.
	backlog lists[keyed.Entry[K, V]]
	batch   []keyed.Entry[K, A] // for carry to reuse
	same    func(a, b A) bool
	copy    func(A) A
}

// Over has a fold keep its accumulators across all times that share their first scope
// coordinates. A key is emitted when same says that its value changed, and on
// Final when the scope ends; the node's second output holds that capability.
// copy, if not nil, is used before an accumulator that was emitted is changed.
func Over[K comparable, V, A any](f *Fold[K, V, A], scope int, same func(a, b A) bool, copy func(A) A) *Running[K, V, A] {
	r, final := &Running[K, V, A]{fold: f, same: same, copy: orAssign(copy)}, f.node.Outputs[1]
	if scope == 0 {
		final = engine.Nowhere // a scope that never ends has no final values
	}
	r.totals.init(f.node, final, &f.Keys)
	f.scope, f.onComplete, f.caughtUp, r.backlog.node = scope, r.carry, r.closeScopes, f.node
	if f.Merge == nil {
		f.postpone = r.backlog.add
	}
	return r
}

func orAssign[A any](copy func(A) A) func(A) A {
	if copy == nil {
		return func(a A) A { return a }
	}
	return copy
}

// carry folds a complete time into its scope's totals.
func (r *Running[K, V, A]) carry(at lattice.Time, groups *keyed.Table[K, A]) {
	f := r.fold
	totals := r.totals.at(at.Prefix(f.scope))
	if f.Merge == nil {
		backlog := r.backlog.take(at)
		r.resume(backlog, groups, totals)
		f.Add(at, groups, backlog)
	}
	f.Out.Begin(at)
	batch := r.batch[:0]
	for group := range groups.Drain() {
		if batch = append(batch, group); len(batch) == carriedAtOnce {
			r.update(totals, batch)
			batch = batch[:0]
		}
	}
	r.update(totals, batch)
	r.batch = batch
}

// carriedAtOnce is enough keys for their cache misses to overlap.
const carriedAtOnce = 256

// update puts some groups into the totals, emits those that change, and clears the groups.
func (r *Running[K, V, A]) update(totals *keyed.Table[K, A], groups []keyed.Entry[K, A]) {
	f := r.fold
	if keyed.Prefetch(totals, groups); r.totals.history != nil {
		r.totals.history.ReplaceAll(totals, groups)
	}
	for i := range groups {
		group, added := &groups[i], false
		total := totals.Index(keyed.Small(group.Hash))
		if total == nil {
			total, added = totals.Insert(group.Hash, group.Key)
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
	clear(groups)
}

// resume starts each key of a backlog from its total so far.
func (r *Running[K, V, A]) resume(backlog []keyed.Entry[K, V], groups, totals *keyed.Table[K, A]) {
	for i := range backlog {
		entry := &backlog[i]
		if total := totals.Lookup(entry.Hash, entry.Key); total != nil {
			if value, added := groups.Insert(entry.Hash, entry.Key); added {
				*value = r.copy(*total)
			}
		}
	}
}

func (r *Running[K, V, A]) closeScopes() {
	f, totals := r.fold, &r.totals
	for !totals.times.Empty() {
		scope, closed := closedScope(f.node, totals.times.Earliest(), f.scope)
		if !closed {
			f.node.Waiting = true
			return
		}
		// The frontier can move while a final is being sent, past times that have yet to be carried.
		if f.open.times.Earliest().Enters(scope, f.scope) {
			f.node.Activate()
			return
		}
		groups := totals.take(scope)
		f.emitAll(&f.Final, scope, groups)
		totals.put(groups)
	}
}
