package ops

import (
	"slices"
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
	w.init(n, uint64(span), &w.Out, &w.Left, &w.Right)
	w.onLeft = func(at lattice.Time, epochs []uint64, records []keyed.Entry[K, L]) {
		for i := range records {
			slot, _ := w.write(records[i].Hash, records[i].Key, epochs[i])
			r := &slot.state
			r.left = append(r.left, candidate[L]{records[i].Value, plus(epochs[i], w.span), false})
			for j := range r.right {
				w.pair(at.WithEpoch(epochs[i]), records[i].Key, &r.left[len(r.left)-1], &r.right[j])
			}
		}
	}
	w.onRight = func(at lattice.Time, epochs []uint64, records []keyed.Entry[K, R]) {
		for i := range records {
			slot, _ := w.write(records[i].Hash, records[i].Key, epochs[i])
			r := &slot.state
			r.right = append(r.right, candidate[R]{records[i].Value, plus(epochs[i], w.span), false})
			for j := range r.left {
				w.pair(at.WithEpoch(epochs[i]), records[i].Key, &r.left[j], &r.right[len(r.right)-1])
			}
		}
	}
	w.onDue = w.retire
	w.copy = func(dst, src *keyState[recent[L, R]]) {
		*dst = keyState[recent[L, R]]{state: recent[L, R]{slices.Clone(src.state.left), slices.Clone(src.state.right)}, due: src.due}
	}
	n.Setting("within", span)
	return w
}

func (w *Within[K, L, R]) pair(at lattice.Time, key K, left *candidate[L], right *candidate[R]) {
	left.matched, right.matched = true, true
	pair := w.Out.next(at)
	pair.Key, pair.Left, pair.Right = key, left.record, right.record
}

// retire drops a key's oldest records. The key is next due when the oldest of the others is.
func (w *Within[K, L, R]) retire(_ K, slot *keyState[recent[L, R]]) {
	r := &slot.state
	r.left, r.right = retired(r.left, slot.due, &w.Left), retired(r.right, slot.due, &w.Right)
	if len(r.left) > 0 {
		slot.due = r.left[0].deadline
	}
	if len(r.right) > 0 && (len(r.left) == 0 || r.right[0].deadline < slot.due) {
		slot.due = r.right[0].deadline
	}
}

func retired[T any](list []candidate[T], epoch uint64, unmatched *TimedOutlet[T]) []candidate[T] {
	for ; len(list) > 0 && list[0].deadline <= epoch; list = list[1:] {
		if !list[0].matched && unmatched.Read != nil {
			*unmatched.next(lattice.Pair(epoch, 0)) = list[0].record
		}
		list[0] = candidate[T]{}
	}
	return list
}
