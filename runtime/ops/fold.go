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

	open    shelf[K, A]
	scope   int
	running *running[K, V, A]
	sliding *sliding[K, A]
	scratch A // somewhere for Merge to point that costs no allocation
}

// NewFold makes a node a fold. It holds its capabilities at its first output.
// A second input takes partial results, and the first one's frontier covers it.
func NewFold[K comparable, V, A any](n *engine.Node) *Fold[K, V, A] {
	f := &Fold[K, V, A]{Node: n, scope: n.Depth}
	engine.NewQueue[keyed.Entry[K, V]](n, 0).Read = f.addValues
	if len(n.Inputs) > 1 {
		partials := engine.NewQueue[keyed.Entry[K, A]](n, 1)
		partials.Read, partials.Changes = f.addPartials, true
	}
	f.Out.Init(n)
	f.Final.Init(n)
	f.Failed.Init(n)
	f.open.init(n, n.Outputs[0], &f.Keys)
	f.open.copy = deepCopier[A](n)
	f.open.durable("open times")
	n.Watch(n.Inputs[0])
	n.Advance = f.advance
	return f
}

func (f *Fold[K, V, A]) addValues(at lattice.Time, values []keyed.Entry[K, V]) {
	groups := f.open.at(at)
	if f.running != nil && f.Merge == nil {
		f.running.backlog.add(at, values)
		return
	}
	keyed.Prefetch(&groups.Table, values)
	touchAll(&f.open, groups, values)
	f.Add(at, &groups.Table, values)
}

func (f *Fold[K, V, A]) addPartials(at lattice.Time, partials []keyed.Entry[K, A]) {
	groups := f.open.at(at)
	keyed.Prefetch(&groups.Table, partials)
	touchAll(&f.open, groups, partials)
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
	caughtUp := eachDue(f.Node, f.open.Agenda, f.scope, true, f.complete)
	f.Waiting = !f.open.Empty()
	if f.running != nil && caughtUp {
		f.closeScopes()
	}
}

func (f *Fold[K, V, A]) complete(at lattice.Time) {
	groups := f.open.take(at)
	switch {
	case f.running != nil:
		f.carry(at, groups)
	case f.sliding != nil:
		f.slide(at, groups)
	default:
		f.emitAll(&f.Out, at, groups)
	}
	f.open.put(groups)
}

func (f *Fold[K, V, A]) emitAll(out *engine.Outlet[flow.Keyed[K, A]], at lattice.Time, groups *book[K, A]) {
	out.Begin(at)
	for group := range groups.Drain() {
		out.Push(flow.Keyed[K, A]{Key: group.Key, Value: group.Value})
	}
}
