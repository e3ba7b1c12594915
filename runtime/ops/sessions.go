package ops

import (
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Sessions folds each key's runs of records that are less than a gap apart.
// It takes them in time order, so one that came out of order bridges two runs
// before either is seen as two.
type Sessions[K comparable, V, A any] struct {
	timeline[K, V, struct{}, expiring[session[A]]]
	Out TimedOutlet[flow.Windowed[K, A]]
	// Add folds a value into a session's total.
	Add func(total *A, first bool, value V)
}

type session[A any] struct {
	start uint64
	total A
}

// NewSessions makes a node an aggregate over sessions.
func NewSessions[K comparable, V, A any](n *engine.Node, gap time.Duration) *Sessions[K, V, A] {
	s := new(Sessions[K, V, A])
	s.Out.Init(n)
	s.init(n, true, func(at lattice.Time, i *instant[K, V, struct{}]) {
		for _, entry := range i.left {
			open, first := touch(&s.timeline, entry.Hash, entry.Key, at, uint64(gap-1))
			if first {
				open.start = at.Epoch()
			}
			s.Add(&open.total, first, entry.Value)
		}
		expire(&s.timeline, at, i.timers, func(key K, closed session[A]) {
			s.Out.emit(at, flow.Windowed[K, A]{
				Start: lattice.Wall(closed.start), End: lattice.Wall(at.Epoch()).Add(1), Key: key, Value: closed.total,
			})
		})
	})
	return s
}
