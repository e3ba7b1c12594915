package ops

import (
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Lookup pairs each record with the table's latest for its key, as of the record's time.
type Lookup[K comparable, L, R any] struct {
	timeline[K, L, R, R]
	Out  TimedOutlet[flow.Joined[K, L, R]]
	Rest TimedOutlet[L]
}

// firstInstant is the least epoch that is an event time.
const firstInstant = lattice.UnixZero + lattice.FirstSecond*1_000_000_000

// NewLookup makes a node a lookup, whose second input is the table. A ttl of zero keeps every key.
func NewLookup[K comparable, L, R any](n *engine.Node, ttl time.Duration) *Lookup[K, L, R] {
	l := new(Lookup[K, L, R])
	l.init(n, lasting(ttl), &l.Out, &l.Rest)
	l.onLeft, l.onRight, l.complete = l.find, l.store, true
	return l
}

func (l *Lookup[K, L, R]) store(_ lattice.Time, epochs []uint64, rows []keyed.Entry[K, R]) {
	for i := range rows {
		slot, added := l.write(rows[i].Hash, rows[i].Key, epochs[i])
		due := uint64(forever) // for a row with no event time, which has no age
		if epochs[i] >= firstInstant {
			due = plus(epochs[i], l.span)
		}
		if !added && due < slot.due {
			l.timers.set(keyed.Pair(rows[i].Hash, rows[i].Key, due))
		}
		slot.state, slot.due = rows[i].Value, due
	}
}

func (l *Lookup[K, L, R]) find(at lattice.Time, epochs []uint64, records []keyed.Entry[K, L]) {
	for i := range records {
		entry, at := &records[i], at.WithEpoch(epochs[i])
		if row := l.read(entry.Hash, entry.Key); row != nil {
			pair := l.Out.next(at)
			pair.Key, pair.Left, pair.Right = entry.Key, entry.Value, row.state
		} else {
			*l.Rest.next(at) = entry.Value
		}
	}
}
