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
	node *engine.Node
	Keys[K]
	Out    engine.Outlet[flow.Keyed[K, A]]
	Final  engine.Outlet[flow.Keyed[K, A]]
	Failed engine.Outlet[flow.Failed[V]]

	// Add folds values into their keys' accumulators.
	Add func(at lattice.Time, groups *keyed.Table[K, A], values []keyed.Entry[K, V])
	// Merge, if set, folds one accumulator into another.
	Merge func(into *A, from A)

	values   *engine.Queue[keyed.Entry[K, V]]
	partials *engine.Queue[keyed.Entry[K, A]] // nil without Merge
	open     shelf[K, A]
	scope    int
	// recent spares records with scattered epochs a search of the shelf.
	recent *[1 << recentBits]recentTable[K, A]
	// These are set by [Over], [Slide] and [Scatter].
	onComplete func(at lattice.Time, groups *keyed.Table[K, A])
	postpone   func(at lattice.Time, values []keyed.Entry[K, V])
	caughtUp   func()
}

// NewFold makes a node a fold. It holds its capabilities at its first output.
// A second input takes partial results, and the first one's frontier covers it.
func NewFold[K comparable, V, A any](n *engine.Node) *Fold[K, V, A] {
	f := &Fold[K, V, A]{node: n, scope: n.Depth}
	f.values = engine.NewQueue[keyed.Entry[K, V]](n, 0)
	f.values.Read = f.addValues
	if len(n.Inputs) > 1 {
		f.partials = engine.NewQueue[keyed.Entry[K, A]](n, 1)
		f.partials.Read = f.addPartials
	}
	f.Out.Init(n)
	f.Final.Init(n)
	f.Failed.Init(n)
	f.open.init(n, n.Outputs[0], &f.Keys)
	n.Watch(n.Inputs[0])
	n.Advance = f.advance
	return f
}

const recentBits = 9

type recentTable[K comparable, A any] struct {
	epoch  uint64
	groups *keyed.Table[K, A]
}

func recentPlace(epoch uint64) uint64 { return epoch * 0x9E3779B97F4A7C15 >> (64 - recentBits) }

func (f *Fold[K, V, A]) groupsAt(at lattice.Time) *keyed.Table[K, A] {
	if f.recent == nil {
		// A rollback would leave it stale.
		if f.open.times.Crowded() && f.node.Depth == 1 && !f.node.InStable() {
			f.recent = new([1 << recentBits]recentTable[K, A])
		}
		return f.open.at(at)
	}
	recent := &f.recent[recentPlace(at.Epoch())]
	if recent.groups == nil || recent.epoch != at.Epoch() {
		recent.epoch, recent.groups = at.Epoch(), f.open.at(at)
	}
	return recent.groups
}

func (f *Fold[K, V, A]) addValues(at lattice.Time, values []keyed.Entry[K, V]) {
	groups := f.groupsAt(at)
	if f.postpone != nil {
		f.postpone(at, values)
		return
	}
	keyed.Prefetch(groups, values)
	touchAll(f.open.history, groups, values)
	f.Add(at, groups, values)
}

func (f *Fold[K, V, A]) addPartials(at lattice.Time, partials []keyed.Entry[K, A]) {
	groups := f.groupsAt(at)
	keyed.Prefetch(groups, partials)
	touchAll(f.open.history, groups, partials)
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
	caughtUp := eachDue(f.node, f.open.times, f.scope, true, f.complete)
	f.node.Waiting = !f.open.times.Empty()
	if f.caughtUp != nil && caughtUp {
		f.caughtUp()
	}
	if f.open.spareSlots > spareSlots && len(f.node.Frontier(f.node.Inputs[0])) == 0 {
		f.open.spare, f.open.spareSlots = nil, 0 // the rest of the run may be long
	}
}

func (f *Fold[K, V, A]) complete(at lattice.Time) {
	if f.recent != nil {
		f.recent[recentPlace(at.Epoch())].groups = nil
	}
	groups := f.open.take(at)
	if f.onComplete != nil {
		f.onComplete(at, groups)
	} else {
		f.emitAll(&f.Out, at, groups)
	}
	f.open.put(groups)
}

func (f *Fold[K, V, A]) emitAll(out *engine.Outlet[flow.Keyed[K, A]], at lattice.Time, groups *keyed.Table[K, A]) {
	out.Begin(at)
	for group := range groups.Drain() {
		out.Push(flow.Keyed[K, A]{Key: group.Key, Value: group.Value})
	}
}
