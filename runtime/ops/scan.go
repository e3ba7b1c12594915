package ops

import (
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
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
	timeline[K, T, struct{}, expiring[S]]
	Out TimedOutlet[Outcome[T, U]]
	// Step is the user's function.
	Step func(at lattice.Time, state *S, record T) (U, error)
}

// NewScan makes a node a scan. A ttl of zero keeps every key.
func NewScan[K comparable, T, S, U any](n *engine.Node, ttl time.Duration) *Scan[K, T, S, U] {
	s := new(Scan[K, T, S, U])
	s.Out.Init(n)
	s.init(n, false, func(at lattice.Time, i *instant[K, T, struct{}]) {
		expire(&s.timeline, at, i.timers, nil)
		for _, entry := range i.left {
			value, err := s.Step(at, write(&s.timeline, entry.Hash, entry.Key, at, uint64(ttl)), entry.Value)
			s.Out.emit(at, Outcome[T, U]{entry.Value, value, err})
		}
	})
	return s
}
