package ops

import (
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/internal/pages"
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

	scope  int
	seen   progress.TimeMap[*keyed.Table[K, struct{}]] // by scope
	early  *engine.Agenda[[]keyed.Entry[K, V]]
	tables tables[K, struct{}]
	spare  []keyed.Entry[K, V]
}

// NewDistinct makes a node a distinct whose state spans the times that share
// their first scope coordinates.
func NewDistinct[K comparable, V any](n *engine.Node, scope int) *Distinct[K, V] {
	d := &Distinct[K, V]{Node: n, scope: scope}
	engine.NewQueue[keyed.Entry[K, V]](n, 0).Read = d.read
	d.Out.Init(n)
	d.early = engine.NewAgenda[[]keyed.Entry[K, V]](n, n.Outputs[0])
	n.Watch(n.Inputs[0])
	n.Advance = d.advance
	return d
}

func (d *Distinct[K, V]) read(at lattice.Time, records []keyed.Entry[K, V]) {
	if d.scope == d.Depth ||
		!d.Frontier(d.Inputs[0]).Precedes(at, d.scope, false) && !d.early.Earliest().Precedes(at, d.scope, true) {
		d.pass(at, records)
		return
	}
	waiting, added := d.early.Add(at)
	if added {
		*waiting, d.spare = d.spare, nil
	}
	*waiting = pages.Grow(*waiting, len(records))
	seen := d.seen.Find(at.Prefix(d.scope))
	if seen == nil {
		*waiting = append(*waiting, records...)
		return
	}
	// What an earlier time has shown already need not wait.
	keyed.Prefetch(*seen, records)
	for i := range records {
		if record := &records[i]; (*seen).Index(keyed.Small(record.Hash)) == nil && (*seen).Find(record.Hash, record.Key) == nil {
			*waiting = append(*waiting, records[i])
		}
	}
}

func (d *Distinct[K, V]) pass(at lattice.Time, records []keyed.Entry[K, V]) {
	slot, added := d.seen.Insert(at.Prefix(d.scope))
	if added {
		*slot = d.tables.get(d.Node, d.Own)
	}
	seen := *slot
	d.Out.Begin(at)
	for len(records) > 0 {
		part := records[:min(len(records), d.Out.Size)]
		records = records[len(part):]
		keyed.Prefetch(seen, part)
		for i := range part {
			if record := &part[i]; seen.Index(keyed.Small(record.Hash)) == nil {
				if _, first := seen.Insert(record.Hash, record.Key); first {
					d.Out.Push(*record)
				}
			}
		}
	}
}

func (d *Distinct[K, V]) advance() {
	caughtUp := eachDue(d.Node, d.early, d.scope, false, func(at lattice.Time, records []keyed.Entry[K, V]) {
		d.pass(at, records)
		d.spare = records[:0]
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
