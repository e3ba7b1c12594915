package ops

import (
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Lookup pairs each record with the table's latest for its key, as of the record's time.
type Lookup[K comparable, L, R any] struct {
	timeline[K, L, R, expiring[R]]
	Out  TimedOutlet[flow.Joined[K, L, R]]
	Rest TimedOutlet[L]
}

// NewLookup makes a node a lookup, whose second input is the table. A ttl of zero keeps every key.
func NewLookup[K comparable, L, R any](n *engine.Node, ttl time.Duration) *Lookup[K, L, R] {
	l := new(Lookup[K, L, R])
	l.Out.Init(n)
	l.Rest.Init(n)
	l.init(n, false, func(at lattice.Time, i *instant[K, L, R]) {
		expire(&l.timeline, at, i.timers, nil)
		for _, row := range i.right {
			*write(&l.timeline, row.Hash, row.Key, at, uint64(ttl)) = row.Value
		}
		for _, entry := range i.left {
			if row := l.states.Lookup(entry.Hash, entry.Key); row != nil {
				l.Out.emit(at, flow.Joined[K, L, R]{Key: entry.Key, Left: entry.Value, Right: row.state})
			} else {
				l.Rest.emit(at, entry.Value)
			}
		}
	})
	l.lastComplete = true
	return l
}
