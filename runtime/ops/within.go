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
//
// Records expire in the order that they come, so each side is a queue, and the
// node has one timer. Any two of a key that are in the queues together are a pair.
type Within[K comparable, L, R any] struct {
	timeline[K, L, R, struct{}]
	Out   TimedOutlet[flow.Joined[K, L, R]]
	Left  TimedOutlet[L]
	Right TimedOutlet[R]

	left    arrivals[K, L]
	right   arrivals[K, R]
	size    int // of both
	chains  shelf[K, newest]
	newest  *keyed.Table[K, newest] // its one table
	chain   []uint64
	writing func() // if set, is called before the queues change
}

// newest has the number of a key's last record on each side, or zero.
type newest [2]uint64

const leftSide, rightSide = 0, 1

// NewWithin makes a node a join of records that are near in time.
func NewWithin[K comparable, L, R any](n *engine.Node, span time.Duration) *Within[K, L, R] {
	w := new(Within[K, L, R])
	w.init(n, uint64(span), &w.Out, &w.Left, &w.Right)
	w.chains.init(n, engine.Nowhere, &w.Keys)
	w.onLeft, w.onRight, w.onTimer = w.takeLefts, w.takeRights, w.expire
	n.OnBuilt(func() {
		if w.newest = w.chains.at(lattice.Time{}); w.Left.Read != nil || w.Right.Read != nil {
			w.forgetAll = nil
		} else if w.forgetAll != nil {
			w.forgetAll = w.dropAll
		}
	})
	n.Keeps(&w.size)
	n.Setting("within", span)
	return w
}

func (w *Within[K, L, R]) takeLefts(at lattice.Time, epochs []uint64, records []keyed.Entry[K, L]) {
	for i := range records {
		left := &records[i]
		ends := enqueue(w, &w.left, leftSide, fresh, left, plus(epochs[i], w.span))
		for _, number := range w.right.chain(ends[rightSide], &w.chain) {
			pair := w.Out.next(at.WithEpoch(epochs[i]))
			pair.Key, pair.Left, pair.Right = left.Key, left.Value, w.right.at(number).Value
		}
	}
}

func (w *Within[K, L, R]) takeRights(at lattice.Time, epochs []uint64, records []keyed.Entry[K, R]) {
	for i := range records {
		right := &records[i]
		ends := enqueue(w, &w.right, rightSide, fresh, right, plus(epochs[i], w.span))
		for _, number := range w.left.chain(ends[leftSide], &w.chain) {
			pair := w.Out.next(at.WithEpoch(epochs[i]))
			pair.Key, pair.Left, pair.Right = right.Key, w.left.at(number).Value, right.Value
		}
	}
}

func (w *Within[K, L, R]) touch(hash uint64, key K) {
	if w.chains.history != nil {
		w.writing()
		w.chains.history.Touch(w.newest, hash, key)
	}
}

// enqueue takes a record whose deadline is no earlier than any other in its queue.
func enqueue[K comparable, L, R, T any](w *Within[K, L, R], queue *arrivals[K, T], side int, tier uint64, record *keyed.Entry[K, T], deadline uint64) *newest {
	if w.touch(record.Hash, record.Key); w.timers.empty() || deadline < w.timers.first() {
		w.timers = timers[K]{inOrder: w.timers.inOrder[:0]}
		w.timers.set(timer[K]{Value: deadline})
	}
	ends, _ := w.newest.Insert(record.Hash, record.Key)
	a := queue[tier].add()
	a.Entry, a.deadline, a.previous, a.matched = *record, deadline, ends[side], ends[1-side] != 0
	switch {
	case w.Own == nil:
	case a.previous != 0:
		a.Key = queue.at(a.previous).Key
	default:
		a.Key = w.Own(a.Key)
	}
	ends[side] = 2*queue[tier].added + tier
	w.size++
	return ends
}

// expire drops the records with the first deadline. None leaves before all have looked for partners.
func (w *Within[K, L, R]) expire() {
	epoch := w.timers.pop().Value
	emitLonely(w.newest, &w.left, rightSide, epoch, &w.Left)
	emitLonely(w.newest, &w.right, leftSide, epoch, &w.Right)
	dequeue(w, &w.left, leftSide, epoch)
	dequeue(w, &w.right, rightSide, epoch)
	w.arm()
}

func (w *Within[K, L, R]) arm() {
	if w.size > 0 {
		w.timers.set(timer[K]{Value: min(w.left.firstDeadline(), w.right.firstDeadline())})
	}
}

func emitLonely[K comparable, T any](keys *keyed.Table[K, newest], queues *arrivals[K, T], other int, epoch uint64, out *TimedOutlet[T]) {
	for i := 0; i < len(queues) && out.Read != nil; i++ {
		queue := &queues[i]
		for place := queue.dropped + 1; place <= queue.added && queue.at(place).deadline <= epoch; place++ {
			if a := queue.at(place); !a.matched && keys.Lookup(a.Hash, a.Key)[other] == 0 {
				*out.next(lattice.Pair(epoch, 0)) = a.Value
			}
		}
	}
}

func dequeue[K comparable, L, R, T any](w *Within[K, L, R], queues *arrivals[K, T], side int, epoch uint64) {
	for i := range queues {
		for queue := &queues[i]; !queue.empty() && queue.first().deadline <= epoch; {
			a := queue.first()
			w.touch(a.Hash, a.Key)
			queue.dropped++
			w.size--
			if ends := w.newest.Lookup(a.Hash, a.Key); ends[side] == 2*queue.dropped+uint64(i) {
				if ends[side] = 0; ends[1-side] == 0 {
					w.newest.Delete(a.Hash, a.Key)
				}
			}
			if !w.node.Undoable() {
				queue.free()
			}
		}
	}
}

func (w *Within[K, L, R]) dropAll() {
	w.left, w.right, w.size, w.timers = arrivals[K, L]{}, arrivals[K, R]{}, 0, timers[K]{}
	w.newest = w.chains.replace(lattice.Time{})
}
