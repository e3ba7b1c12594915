package ops

import (
	"slices"
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Outcome is what a user's function made of a record.
type Outcome[T, U any] struct {
	Record T
	Value  U
	Err    error
}

// Scan feeds each key's records to its state in time order, as soon as no
// earlier one can come.
type Scan[K comparable, T, S, U any] struct {
	timeline[K, T, struct{}, S]
	Out TimedOutlet[Outcome[T, U]]
	// Step is the user's function.
	Step func(at lattice.Time, state *S, record T) (U, error)
}

// NewScan makes a node a scan. A ttl of zero keeps every key.
func NewScan[K comparable, T, S, U any](n *engine.Node, ttl time.Duration) *Scan[K, T, S, U] {
	s := new(Scan[K, T, S, U])
	s.init(n, lasting(ttl), &s.Out)
	s.inPlace = true
	s.onLeft = func(at lattice.Time, epochs []uint64, records []keyed.Entry[K, T]) {
		for i := range records {
			s.feed(at.WithEpoch(epochs[i]), &records[i])
		}
	}
	return s
}

// Order has the records of one time wait for each other, and then go in ascending order.
func (s *Scan[K, T, S, U]) Order(compare func(a, b T) int) {
	s.complete = true
	s.onInstant = func(at lattice.Time, records []keyed.Entry[K, T]) {
		slices.SortFunc(records, func(a, b keyed.Entry[K, T]) int { return compare(a.Value, b.Value) })
		for i := range records {
			s.feed(at, &records[i])
		}
	}
}

func (s *Scan[K, T, S, U]) feed(at lattice.Time, entry *keyed.Entry[K, T]) {
	state, _ := s.renew(entry.Hash, entry.Key, at.Epoch())
	value, err := s.Step(at, state, entry.Value)
	outcome := s.Out.next(at)
	outcome.Record, outcome.Value, outcome.Err = entry.Value, value, err
}
