package ops

import (
	"slices"
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// The operators that give a session's records, and not a total, at its last instant.

// SessionDistinct gives the first record of each session.
type SessionDistinct[K comparable, V any] struct {
	timeline[K, V, struct{}, V]
	Out TimedOutlet[keyed.Entry[K, V]]
}

// NewSessionDistinct makes a node such a distinct.
func NewSessionDistinct[K comparable, V any](n *engine.Node, gap time.Duration) *SessionDistinct[K, V] {
	d := new(SessionDistinct[K, V])
	d.initSessions(n, gap, &d.Out)
	d.onLeft = func(_ lattice.Time, epochs []uint64, records []keyed.Entry[K, V]) {
		for i := range records {
			if kept, first := d.renew(records[i].Hash, records[i].Key, epochs[i]); first {
				*kept = records[i].Value
			}
		}
	}
	d.onDue = func(key K, closed *keyState[V]) {
		*d.Out.next(lattice.Pair(closed.due, 0)) = keyed.Entry[K, V]{Key: key, Value: closed.state}
	}
	return d
}

// SessionRank is a [Rank] of each session.
type SessionRank[K comparable, F, T any] struct {
	timeline[K, Ranked[F, T], struct{}, ranking[F, T]]
	ranker[F, T]
	Out TimedOutlet[T]
}

// NewSessionRank is like [NewRank].
func NewSessionRank[K comparable, F, T any](n *engine.Node, gap time.Duration, by func(a, b F) int, tieBreak func(a, b T) int) *SessionRank[K, F, T] {
	r := &SessionRank[K, F, T]{ranker: newRanker(by, tieBreak)}
	r.initSessions(n, gap, &r.Out)
	r.onLeft = func(_ lattice.Time, epochs []uint64, records []keyed.Entry[K, Ranked[F, T]]) {
		for i := 0; i < len(records) && r.limit > 0; i++ {
			group, _ := r.renew(records[i].Hash, records[i].Key, epochs[i])
			r.offer(group, &records[i].Value)
		}
	}
	r.onDue = func(_ K, closed *keyState[ranking[F, T]]) {
		r.cut(&closed.state)
		for _, ranked := range closed.state.records {
			*r.Out.next(lattice.Pair(closed.due, 0)) = ranked.Record
		}
	}
	r.copy = func(dst, src *keyState[ranking[F, T]]) {
		*dst = *src
		dst.state.records = slices.Clone(src.state.records)
	}
	return r
}

// Top is as for a [Rank].
func (r *SessionRank[K, F, T]) Top(n uint64, ties bool) {
	r.ranker.Top(n, ties)
	r.node.Setting("n", r.limit)
	r.node.Setting("ties", ties)
}

// NewSessionJoin makes a node a join within the sessions that both sides' records form together.
func NewSessionJoin[K comparable, L, R any](n *engine.Node, gap time.Duration) *ExpiringJoin[K, L, R] {
	j := new(ExpiringJoin[K, L, R])
	j.initSessions(n, gap, &j.Out, &j.Left, &j.Right)
	j.onLeft = func(_ lattice.Time, epochs []uint64, records []keyed.Entry[K, L]) {
		for i, entry := range records {
			known, _ := j.renew(entry.Hash, entry.Key, epochs[i])
			known.left = append(known.left, entry.Value)
		}
	}
	j.onRight = func(_ lattice.Time, epochs []uint64, records []keyed.Entry[K, R]) {
		for i, entry := range records {
			known, _ := j.renew(entry.Hash, entry.Key, epochs[i])
			known.right = append(known.right, entry.Value)
		}
	}
	j.onDue = func(key K, closed *keyState[sides[L, R]]) {
		for _, left := range closed.state.left {
			for _, right := range closed.state.right {
				*j.Out.next(lattice.Pair(closed.due, 0)) = flow.Joined[K, L, R]{Key: key, Left: left, Right: right}
			}
		}
		j.emitUnmatched(key, closed)
	}
	return j
}
