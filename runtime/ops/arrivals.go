package ops

import (
	"math"
	"slices"

	"github.com/dfgen/dfgen/runtime/keyed"
)

// arrival does not change once it has been added.
type arrival[K comparable, T any] struct {
	keyed.Entry[K, T]
	deadline uint64
	previous uint64 // the number of its key's record before it, which may have been dropped
	matched  bool   // as it came
}

// arrivals is one side of a [Within], as two queues that are each in order of deadline.
// The first has what a checkpoint restored. That may come from workers which
// had got further than the one whose waiting records are now taken.
type arrivals[K comparable, T any] [2]fifo[arrival[K, T]]

// A record's number is twice its number in its queue, plus the queue's index.
const restored, fresh = 0, 1

func (q *arrivals[K, T]) at(number uint64) *arrival[K, T] { return q[number%2].at(number / 2) }

// chain gives the numbers of a key's records, oldest first, in a list that it reuses.
func (q *arrivals[K, T]) chain(last uint64, list *[]uint64) []uint64 {
	*list = (*list)[:0]
	for number := last; number/2 > q[number%2].dropped; number = q.at(number).previous {
		*list = append(*list, number)
	}
	slices.Reverse(*list)
	return *list
}

func (q *arrivals[K, T]) firstDeadline() uint64 {
	first := uint64(math.MaxUint64)
	for i := range q {
		if !q[i].empty() {
			first = min(first, q[i].first().deadline)
		}
	}
	return first
}

func (q *arrivals[K, T]) free() {
	q[restored].free()
	q[fresh].free()
}

// rewind makes its ends those of a copy that was made since it was last freed.
func (q *arrivals[K, T]) rewind(to *arrivals[K, T]) {
	for i := range q {
		q[i].dropped, q[i].added = to[i].dropped, to[i].added
	}
}
