package ops

import (
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Distinct passes the first record of each key in a scope. It does so at once,
// unless an earlier time of the scope may yet bring the same key.
type Distinct[K comparable, V any] struct {
	node *engine.Node
	Keys[K]
	Out engine.Outlet[keyed.Entry[K, V]]

	scope int
	seen  shelf[K, struct{}] // by scope
	early shelf[K, V]
}

// NewDistinct makes a node a distinct whose state spans the times that share
// their first scope coordinates.
func NewDistinct[K comparable, V any](n *engine.Node, scope int) *Distinct[K, V] {
	d := &Distinct[K, V]{node: n, scope: scope}
	engine.NewQueue[keyed.Entry[K, V]](n, 0).Read = d.read
	d.Out.Init(n)
	d.seen.init(n, engine.Nowhere, &d.Keys)
	d.early.init(n, n.Outputs[0], new(Keys[K]))
	n.Watch(n.Inputs[0])
	n.Advance = d.advance
	return d
}

func (d *Distinct[K, V]) read(at lattice.Time, records []keyed.Entry[K, V]) {
	seen := d.seen.at(at.Prefix(d.scope))
	keyed.Prefetch(seen, records)
	if d.scope == d.node.Depth ||
		!d.node.Frontier(d.node.Inputs[0]).Precedes(at, d.scope, false) && !d.early.times.Earliest().Precedes(at, d.scope, true) {
		d.Out.Begin(at)
		for i := range records {
			if r := &records[i]; seen.Index(keyed.Small(r.Hash)) == nil && seen.Find(r.Hash, r.Key) == nil {
				d.pass(seen, *r)
			}
		}
		return
	}
	waiting := d.early.at(at)
	keyed.Prefetch(waiting, records)
	for i := range records {
		// What an earlier time has shown already need not wait.
		r := &records[i]
		if small := keyed.Small(r.Hash); seen.Index(small) == nil && waiting.Index(small) == nil && seen.Find(r.Hash, r.Key) == nil {
			if value, first := waiting.Insert(r.Hash, r.Key); first {
				if *value = r.Value; d.early.history != nil {
					d.early.history.Replace(waiting, r.Hash, r.Key, value, true)
				}
			}
		}
	}
}

func (d *Distinct[K, V]) pass(seen *keyed.Table[K, struct{}], record keyed.Entry[K, V]) {
	if value, first := seen.Insert(record.Hash, record.Key); first {
		if d.seen.history != nil {
			d.seen.history.Replace(seen, record.Hash, record.Key, value, true)
		}
		d.Out.Push(record)
	}
}

func (d *Distinct[K, V]) advance() {
	caughtUp := eachDue(d.node, d.early.times, d.scope, false, func(at lattice.Time) {
		waiting := d.early.take(at)
		seen := d.seen.at(at.Prefix(d.scope))
		d.Out.Begin(at)
		for record := range waiting.Drain() {
			d.pass(seen, record)
		}
		d.early.put(waiting)
	})
	for caughtUp {
		scope, closed := closedScope(d.node, d.seen.times.Earliest(), d.scope)
		if !closed {
			break
		}
		drop(&d.seen, scope)
	}
	d.node.Waiting = !d.early.times.Empty() || !d.seen.times.Empty()
}
