package ops

import (
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// The operators with over: all and a time to live, which each write to a key starts afresh.

// ExpiringFold emits a key's running value at each time that changes it.
type ExpiringFold[K comparable, V, A any] struct {
	timeline[K, V, struct{}, A]
	Out    TimedOutlet[flow.Keyed[K, A]]
	Failed engine.Outlet[flow.Failed[V]]
	// Add is as in [Fold].
	Add func(at lattice.Time, groups *keyed.Table[K, A], values []keyed.Entry[K, V])

	same    func(a, b A) bool
	copy    func(A) A
	changed keyed.Table[K, A] // empty between times
}

// NewExpiringFold makes a node such a fold. same and copy are as for [Fold.Over].
func NewExpiringFold[K comparable, V, A any](n *engine.Node, ttl time.Duration, same func(a, b A) bool, copy func(A) A) *ExpiringFold[K, V, A] {
	f := &ExpiringFold[K, V, A]{same: same, copy: orAssign(copy)}
	f.init(n, lasting(ttl), &f.Out)
	f.Failed.Init(n)
	f.changed.Init(n.Worker.Seed(), nil)
	f.onInstant, f.complete = f.fold, true
	n.OnRevert(f.changed.Clear)
	return f
}

func (f *ExpiringFold[K, V, A]) fold(at lattice.Time, values []keyed.Entry[K, V]) {
	for i := range values {
		if known := f.read(values[i].Hash, values[i].Key); known != nil {
			if total, added := f.changed.Insert(values[i].Hash, values[i].Key); added {
				*total = f.copy(known.state)
			}
		}
	}
	f.Add(at, &f.changed, values)
	for group := range f.changed.Drain() {
		total, added := f.renew(group.Hash, group.Key, at.Epoch())
		if added || !f.same(*total, group.Value) {
			*f.Out.next(at) = flow.Keyed[K, A]{Key: group.Key, Value: group.Value}
		}
		*total = group.Value
	}
}

// ExpiringDistinct passes a record unless it passed one of that key less than the time to live before.
type ExpiringDistinct[K comparable, V any] struct {
	timeline[K, V, struct{}, struct{}]
	Out TimedOutlet[keyed.Entry[K, V]]
}

// NewExpiringDistinct makes a node such a distinct.
func NewExpiringDistinct[K comparable, V any](n *engine.Node, ttl time.Duration) *ExpiringDistinct[K, V] {
	d := new(ExpiringDistinct[K, V])
	d.init(n, lasting(ttl), &d.Out)
	d.onLeft = func(at lattice.Time, epochs []uint64, records []keyed.Entry[K, V]) {
		for i := range records {
			if d.read(records[i].Hash, records[i].Key) == nil {
				d.write(records[i].Hash, records[i].Key, epochs[i])
				*d.Out.next(at.WithEpoch(epochs[i])) = records[i]
			}
		}
	}
	return d
}

// ExpiringJoin pairs a record with all that its key has had on the other side. When
// a key is forgotten, the records of a side that had no partner come out.
type ExpiringJoin[K comparable, L, R any] struct {
	timeline[K, L, R, sides[L, R]]
	Out   TimedOutlet[flow.Joined[K, L, R]]
	Left  TimedOutlet[L]
	Right TimedOutlet[R]
}

type sides[L, R any] struct {
	left  []L
	right []R
}

// NewExpiringJoin makes a node such a join.
func NewExpiringJoin[K comparable, L, R any](n *engine.Node, ttl time.Duration) *ExpiringJoin[K, L, R] {
	j := new(ExpiringJoin[K, L, R])
	j.init(n, lasting(ttl), &j.Out, &j.Left, &j.Right)
	j.onLeft = func(at lattice.Time, epochs []uint64, records []keyed.Entry[K, L]) {
		for i, entry := range records {
			known, _ := j.renew(entry.Hash, entry.Key, epochs[i])
			known.left = append(known.left, entry.Value)
			for _, right := range known.right {
				*j.Out.next(at.WithEpoch(epochs[i])) = flow.Joined[K, L, R]{Key: entry.Key, Left: entry.Value, Right: right}
			}
		}
	}
	j.onRight = func(at lattice.Time, epochs []uint64, records []keyed.Entry[K, R]) {
		for i, entry := range records {
			known, _ := j.renew(entry.Hash, entry.Key, epochs[i])
			known.right = append(known.right, entry.Value)
			for _, left := range known.left {
				*j.Out.next(at.WithEpoch(epochs[i])) = flow.Joined[K, L, R]{Key: entry.Key, Left: left, Right: entry.Value}
			}
		}
	}
	j.onDue = j.emitUnmatched
	return j
}

func (j *ExpiringJoin[K, L, R]) emitUnmatched(_ K, last *keyState[sides[L, R]]) {
	if len(last.state.right) == 0 {
		j.Left.emitEach(last.due, last.state.left)
	} else if len(last.state.left) == 0 {
		j.Right.emitEach(last.due, last.state.right)
	}
}
