package ops

import (
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// Distinct passes the first record of each key in a scope. It does so at once,
// unless an earlier time of the scope may yet bring the same key.
type Distinct[K comparable, V any] struct {
	*engine.Node
	Keys[K]
	Out engine.Outlet[keyed.Entry[K, V]]

	scope   int
	seen    progress.TimeMap[*keyed.Table[K, struct{}]] // by scope
	early   *engine.Agenda[*keyed.Table[K, V]]
	tables  tables[K, struct{}]
	waiting tables[K, V]
}

// NewDistinct makes a node a distinct whose state spans the times that share
// their first scope coordinates.
func NewDistinct[K comparable, V any](n *engine.Node, scope int) *Distinct[K, V] {
	d := &Distinct[K, V]{Node: n, scope: scope}
	engine.NewQueue[keyed.Entry[K, V]](n, 0).Read = d.read
	d.Out.Init(n)
	d.early = engine.NewAgenda[*keyed.Table[K, V]](n, n.Outputs[0])
	n.Watch(n.Inputs[0])
	n.Advance = d.advance
	return d
}

func (d *Distinct[K, V]) read(at lattice.Time, records []keyed.Entry[K, V]) {
	seen := d.seenIn(at)
	keyed.Prefetch(seen, records)
	if d.scope == d.Depth ||
		!d.Frontier(d.Inputs[0]).Precedes(at, d.scope, false) && !d.early.Earliest().Precedes(at, d.scope, true) {
		d.Out.Begin(at)
		for i := range records {
			if seen.Index(keyed.Small(records[i].Hash)) == nil {
				d.pass(seen, records[i])
			}
		}
		return
	}
	slot, added := d.early.Add(at)
	if added {
		*slot = d.waiting.get(d.Node, nil)
	}
	waiting := *slot
	keyed.Prefetch(waiting, records)
	for i := range records {
		// What an earlier time has shown already need not wait.
		r := &records[i]
		if small := keyed.Small(r.Hash); seen.Index(small) == nil && waiting.Index(small) == nil && seen.Find(r.Hash, r.Key) == nil {
			if value, first := waiting.Insert(r.Hash, r.Key); first {
				*value = r.Value
			}
		}
	}
}

func (d *Distinct[K, V]) seenIn(at lattice.Time) *keyed.Table[K, struct{}] {
	slot, added := d.seen.Insert(at.Prefix(d.scope))
	if added {
		*slot = d.tables.get(d.Node, d.Own)
	}
	return *slot
}

func (d *Distinct[K, V]) pass(seen *keyed.Table[K, struct{}], record keyed.Entry[K, V]) {
	if _, first := seen.Insert(record.Hash, record.Key); first {
		d.Out.Push(record)
	}
}

func (d *Distinct[K, V]) advance() {
	caughtUp := eachDue(d.Node, d.early, d.scope, false, func(at lattice.Time, waiting *keyed.Table[K, V]) {
		seen := d.seenIn(at)
		d.Out.Begin(at)
		for record := range waiting.Drain() {
			d.pass(seen, record)
		}
		d.waiting.put(waiting)
	})
	for caughtUp {
		scope, closed := closedScope(d.Node, d.seen.Minimal(), d.scope)
		if !closed {
			break
		}
		seen := d.seen.Remove(scope)
		seen.Clear()
		d.tables.put(seen)
	}
	d.Waiting = !d.early.Empty() || !d.seen.Empty()
}
