package ops

import (
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Fold accumulates the values V of each key and time into an A, and emits it
// when the time is complete. Every aggregate is one.
type Fold[K comparable, V, A any] struct {
	*engine.Node
	Keys[K]
	Out    engine.Outlet[flow.Keyed[K, A]]
	Final  engine.Outlet[flow.Keyed[K, A]]
	Failed engine.Outlet[flow.Failed[V]]

	// Add folds values into their keys' accumulators.
	Add func(at lattice.Time, groups *keyed.Table[K, A], values []keyed.Entry[K, V])
	// Merge, if set, folds one accumulator into another.
	Merge func(into *A, from A)

	open    *engine.Agenda[openTime[K, V, A]]
	tables  tables[K, A]
	scope   int
	running *running[K, A]
	sliding *sliding[K, A]
	scratch A // somewhere for Merge to point that costs no allocation
}

type openTime[K comparable, V, A any] struct {
	groups *keyed.Table[K, A]
	// backlog has values that must wait for the accumulators of earlier times.
	backlog []keyed.Entry[K, V]
}

// NewFold makes a node a fold. It holds its capabilities at its first output.
// A second input takes partial results, and the first one's frontier covers it.
func NewFold[K comparable, V, A any](n *engine.Node) *Fold[K, V, A] {
	f := &Fold[K, V, A]{Node: n, scope: n.Depth}
	engine.NewQueue[keyed.Entry[K, V]](n, 0).Read = f.addValues
	if len(n.Inputs) > 1 {
		engine.NewQueue[keyed.Entry[K, A]](n, 1).Read = f.addPartials
	}
	f.Out.Init(n)
	f.Final.Init(n)
	f.Failed.Init(n)
	f.open = engine.NewAgenda[openTime[K, V, A]](n, n.Outputs[0])
	n.Watch(n.Inputs[0])
	n.Advance = f.advance
	return f
}

func (f *Fold[K, V, A]) at(t lattice.Time) *openTime[K, V, A] {
	state, added := f.open.Add(t)
	if added {
		state.groups = f.tables.get(f.Node, f.Own)
	}
	return state
}

func (f *Fold[K, V, A]) addValues(at lattice.Time, values []keyed.Entry[K, V]) {
	state := f.at(at)
	if f.running != nil && f.Merge == nil {
		state.backlog = append(state.backlog, values...)
		return
	}
	groups := state.groups
	keyed.Prefetch(groups, values)
	f.Add(at, groups, values)
}

func (f *Fold[K, V, A]) addPartials(at lattice.Time, partials []keyed.Entry[K, A]) {
	groups := f.at(at).groups
	keyed.Prefetch(groups, partials)
	for i := range partials {
		partial := &partials[i]
		if into, added := groups.Insert(partial.Hash, partial.Key); added {
			*into = partial.Value
		} else {
			f.Merge(into, partial.Value)
		}
	}
}

func (f *Fold[K, V, A]) advance() {
	caughtUp := eachDue(f.Node, f.open, f.scope, true, f.complete)
	f.Waiting = !f.open.Empty()
	if f.running != nil && caughtUp {
		f.closeScopes()
	}
}

func (f *Fold[K, V, A]) complete(at lattice.Time, state openTime[K, V, A]) {
	switch {
	case f.running != nil:
		f.carry(at, state)
	case f.sliding != nil:
		f.slide(at, state.groups)
	default:
		f.emitAll(&f.Out, at, state.groups)
	}
	f.tables.put(state.groups)
}

func (f *Fold[K, V, A]) emitAll(out *engine.Outlet[flow.Keyed[K, A]], at lattice.Time, groups *keyed.Table[K, A]) {
	out.Begin(at)
	for group := range groups.Drain() {
		out.Push(flow.Keyed[K, A]{Key: group.Key, Value: group.Value})
	}
}
