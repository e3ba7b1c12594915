package ops

import (
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Sessions folds each key's runs of records that are less than a gap apart.
// It takes them in time order, so one that came out of order bridges two runs
// before either is seen as two.
type Sessions[K comparable, V, A any] struct {
	timeline[K, V, struct{}, session[A]]
	Out TimedOutlet[flow.Windowed[K, A]]
	// Add folds a value into a session's total.
	Add func(total *A, first bool, value V)
	// Failed is for the function given to Attempt.
	Failed engine.Outlet[flow.Failed[V]]
}

type session[A any] struct {
	start uint64
	total A
}

// NewSessions makes a node an aggregate over sessions.
func NewSessions[K comparable, V, A any](n *engine.Node, gap time.Duration) *Sessions[K, V, A] {
	s := new(Sessions[K, V, A])
	s.initSessions(n, gap, &s.Out)
	s.inPlace = true
	s.onLeft = func(_ lattice.Time, epochs []uint64, records []keyed.Entry[K, V]) {
		for i := range records {
			open, first := s.renew(records[i].Hash, records[i].Key, epochs[i])
			if first {
				open.start = epochs[i]
			}
			s.Add(&open.total, first, records[i].Value)
		}
	}
	s.onDue = func(key K, closed *keyState[session[A]]) {
		*s.Out.next(lattice.Pair(closed.due, 0)) = flow.Windowed[K, A]{
			Start: lattice.Wall(closed.state.start), End: lattice.Wall(closed.due).Add(1), Key: key, Value: closed.state.total,
		}
	}
	return s
}

// Attempt replaces Add with a function that may fail or wait. It gets the total so far, or
// nil, and reports whether it has set the next. A value that fails is in no session.
func (s *Sessions[K, V, A]) Attempt(add func(at lattice.Time, known *A, value V, next *A) bool) {
	s.Failed.Init(s.node)
	var next A
	s.onLeft = func(at lattice.Time, epochs []uint64, records []keyed.Entry[K, V]) {
		for i, entry := range records {
			var known *A
			if s.read(entry.Hash, entry.Key) != nil {
				slot, _ := s.write(entry.Hash, entry.Key, epochs[i])
				known = &slot.state.total
			}
			if add(at.WithEpoch(epochs[i]), known, entry.Value, &next) {
				open, first := s.renew(entry.Hash, entry.Key, epochs[i])
				if open.total = next; first {
					open.start = epochs[i]
				}
			}
		}
	}
}

// initSessions is init for a node whose keys fall due at the last instants of their sessions.
func (t *timeline[K, L, R, S]) initSessions(n *engine.Node, gap time.Duration, outlets ...outlet) {
	t.init(n, lasting(gap), outlets...)
	n.Setting("gap", gap)
}
