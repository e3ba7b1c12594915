package ops

import (
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Within pairs the records of one key that are at most a span apart, at the
// later one's time. One with no partner comes out a span after its own.
type Within[K comparable, L, R any] struct {
	timeline[K, L, R, recent[L, R]]
	Out   TimedOutlet[flow.Joined[K, L, R]]
	Left  TimedOutlet[L]
	Right TimedOutlet[R]
}

// recent is one key's records that can still be paired, oldest first.
//
//nolint:unused // The linter misses its use as a type argument of an embedded field.
type recent[L, R any] struct {
	left  []candidate[L]
	right []candidate[R]
}

type candidate[T any] struct {
	record   T
	deadline uint64
	matched  bool
}

// NewWithin makes a node a join of records that are near in time.
func NewWithin[K comparable, L, R any](n *engine.Node, span time.Duration) *Within[K, L, R] {
	w := new(Within[K, L, R])
	w.Out.Init(n)
	w.Left.Init(n)
	w.Right.Init(n)
	w.init(n, true, func(at lattice.Time, i *instant[K, L, R]) {
		deadline := later(at, uint64(span))
		for _, entry := range i.left {
			r, _ := w.states.Insert(entry.Hash, entry.Key)
			r.left = append(r.left, candidate[L]{entry.Value, deadline.Epoch(), false})
			for j := range r.right {
				w.pair(at, entry.Key, &r.left[len(r.left)-1], &r.right[j])
			}
			w.remind(deadline, entry.Hash, entry.Key)
		}
		for _, entry := range i.right {
			r, _ := w.states.Insert(entry.Hash, entry.Key)
			r.right = append(r.right, candidate[R]{entry.Value, deadline.Epoch(), false})
			for j := range r.left {
				w.pair(at, entry.Key, &r.left[j], &r.right[len(r.right)-1])
			}
			w.remind(deadline, entry.Hash, entry.Key)
		}
		for _, timer := range i.timers {
			w.retire(at, timer)
		}
	})
	return w
}

func (w *Within[K, L, R]) pair(at lattice.Time, key K, left *candidate[L], right *candidate[R]) {
	left.matched, right.matched = true, true
	w.Out.emit(at, flow.Joined[K, L, R]{Key: key, Left: left.record, Right: right.record})
}

func (w *Within[K, L, R]) retire(at lattice.Time, timer keyed.Entry[K, struct{}]) {
	r := w.states.Lookup(timer.Hash, timer.Key)
	if r == nil {
		return
	}
	if r.left, r.right = retired(r.left, at, &w.Left), retired(r.right, at, &w.Right); len(r.left)+len(r.right) == 0 {
		w.states.Delete(timer.Hash, timer.Key)
	}
}

func retired[T any](list []candidate[T], at lattice.Time, unmatched *TimedOutlet[T]) []candidate[T] {
	for ; len(list) > 0 && list[0].deadline <= at.Epoch(); list = list[1:] {
		if !list[0].matched {
			unmatched.emit(at, list[0].record)
		}
		list[0] = candidate[T]{}
	}
	return list
}
