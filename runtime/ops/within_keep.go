package ops

import (
	"cmp"
	"math"
	"slices"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/internal/codec"
	"github.com/dfgen/dfgen/runtime/keyed"
)

// recent is how a checkpoint has one key's records, oldest first.
type recent[L, R any] struct {
	left  []candidate[L]
	right []candidate[R]
}

type candidate[T any] struct {
	record   T
	deadline uint64
	matched  bool
}

// KeepWithin has such a join rolled back and saved.
func KeepWithin[K comparable, L, R any](w *Within[K, L, R]) {
	n := w.node
	chains := keepShelf(&w.chains, nil)
	var mark engine.Mark
	w.writing = func() {
		if n.FirstWrite(&mark) {
			rememberQueues(w)
		}
	}
	n.OnClose(func() {
		w.left.free()
		w.right.free()
	})
	n.OnRestore(func() { saveQueues(w, chains) })
	keepStrands(&w.timeline)
}

func rememberQueues[K comparable, L, R any](w *Within[K, L, R]) {
	left, right, size := w.left, w.right, w.size
	w.node.OnUndo(func() {
		w.left.rewind(&left)
		w.right.rewind(&right)
		w.size, w.timers = size, timers[K]{}
		w.arm()
	})
}

// saveQueues restores the queues, and has their records saved key by key.
func saveQueues[K comparable, L, R any](w *Within[K, L, R], chains *chronicle[K, newest]) {
	values := engine.Must(w.node, codec.For[keyState[recent[L, R]]])
	var saved keyState[recent[L, R]]
	var chain []uint64
	decoder := engine.ValueDecoder(chains.declare("states", values.Schema(), func(buf []byte, ends *newest) ([]byte, error) {
		r := &saved.state
		saved.due = math.MaxUint64
		r.left = candidates(r.left[:0], &w.left, w.left.chain(ends[leftSide], &chain), ends[rightSide] != 0, &saved.due)
		r.right = candidates(r.right[:0], &w.right, w.right.chain(ends[rightSide], &chain), ends[leftSide] != 0, &saved.due)
		return values.Append(buf, &saved)
	}), values)
	var lefts []keyed.Entry[K, candidate[L]]
	var rights []keyed.Entry[K, candidate[R]]
	chains.restore(func(hash uint64, key K, data []byte, _ *newest) error {
		var read keyState[recent[L, R]]
		_, err := decoder.Decode(data, &read, nil)
		for _, c := range read.state.left {
			lefts = append(lefts, keyed.Pair(hash, key, c))
		}
		for _, c := range read.state.right {
			rights = append(rights, keyed.Pair(hash, key, c))
		}
		return err
	})
	refill(w, &w.left, leftSide, lefts)
	refill(w, &w.right, rightSide, rights)
}

func candidates[K comparable, T any](list []candidate[T], queue *arrivals[K, T], numbers []uint64, paired bool, due *uint64) []candidate[T] {
	for _, number := range numbers {
		a := queue.at(number)
		list, *due = append(list, candidate[T]{a.Value, a.deadline, a.matched || paired}), min(*due, a.deadline)
	}
	return list
}

func refill[K comparable, L, R, T any](w *Within[K, L, R], queue *arrivals[K, T], side int, records []keyed.Entry[K, candidate[T]]) {
	slices.SortStableFunc(records, func(a, b keyed.Entry[K, candidate[T]]) int { return cmp.Compare(a.Value.deadline, b.Value.deadline) })
	for _, r := range records {
		entry := keyed.Pair(r.Hash, r.Key, r.Value.record)
		ends := enqueue(w, queue, side, restored, &entry, r.Value.deadline)
		queue.at(ends[side]).matched = r.Value.matched
	}
}
