package ops

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"
	"sync"
)

// sortedRun is one batch's records, sorted by epoch. They do not change while the run
// is in a backlog. Once all are taken its memory is reused, unless it is pinned.
type sortedRun[T any] struct {
	epochs  []uint64
	records []T
	offset  int  // of the first that is still waiting
	pinned  bool // something besides the backlog refers to it
	logged  int  // how many were waiting when a checkpoint last saved it
}

// backlog is the records that wait at one input. It gives them by epoch, and
// those of one epoch in the order that they came.
type backlog[T any] struct {
	runs  heap[*sortedRun[T]] // by the epoch at the offset
	added uint64
}

// pooledSizes takes in the largest batch.
const pooledSizes = 11

// runMaker sorts batches into runs.
type runMaker[T any] struct {
	spent        [pooledSizes]sync.Pool // by the logarithm of their capacity
	order, other []int32
	waiting      int // records in its runs that are yet to be taken
}

// newRun copies a batch, which may be known to ascend. With no epochs, all its records are at the least one.
func (m *runMaker[T]) newRun(least uint64, epochs []uint64, ascending bool, records []T) *sortedRun[T] {
	r := m.blank(len(records))
	m.waiting += len(records)
	if ascending || slices.IsSorted(epochs) {
		r.epochs, r.records = append(r.epochs, epochs...), append(r.records, records...)
		for len(r.epochs) < len(records) {
			r.epochs = append(r.epochs, least)
		}
		return r
	}
	for _, i := range m.sort(least, epochs) {
		r.epochs, r.records = append(r.epochs, epochs[i]), append(r.records, records[i])
	}
	return r
}

func (m *runMaker[T]) blank(size int) *sortedRun[T] {
	if class := bits.Len(uint(size - 1)); class < pooledSizes {
		if r, reused := m.spent[class].Get().(*sortedRun[T]); reused {
			return r
		}
		size = 1 << class
	}
	return &sortedRun[T]{epochs: make([]uint64, 0, size), records: make([]T, 0, size)}
}

// reuse takes back a run that has left its backlog.
func (m *runMaker[T]) reuse(r *sortedRun[T]) {
	if class := bits.Len(uint(cap(r.records) - 1)); class < pooledSizes && !r.pinned {
		*r = sortedRun[T]{epochs: r.epochs[:0], records: r.records[:0]}
		m.spent[class].Put(r)
	}
}

// sort is a radix sort of indexes. It skips the bits in which no epochs differ.
func (m *runMaker[T]) sort(least uint64, epochs []uint64) []int32 {
	order, other := m.order[:0], slices.Grow(m.other[:0], len(epochs))[:len(epochs)]
	var differing uint64
	for i, epoch := range epochs {
		order, differing = append(order, int32(i)), differing|(epoch-least)
	}
	for differing != 0 {
		shift := bits.TrailingZeros64(differing)
		differing &^= 0xFF << shift
		var places [256]int32
		for _, epoch := range epochs {
			places[byte((epoch-least)>>shift)]++
		}
		var start int32
		for digit, count := range &places {
			places[digit], start = start, start+count
		}
		for _, i := range order {
			place := &places[byte((epochs[i]-least)>>shift)]
			other[*place] = i
			*place++
		}
		order, other = other, order
	}
	m.order, m.other = order, other
	return order
}

func (b *backlog[T]) add(r *sortedRun[T]) {
	b.added++
	b.runs.push(r.epochs[r.offset], b.added, r)
}

// reaches reports whether a record is waiting at or before an epoch.
func (b *backlog[T]) reaches(epoch uint64) bool { return len(b.runs) > 0 && b.runs[0].epoch <= epoch }

// front gives the next records that are in one run, up to an epoch that the backlog reaches.
func (b *backlog[T]) front(last uint64) ([]uint64, []T) {
	top := &b.runs[0]
	for i := 1; i < min(3, len(b.runs)); i++ {
		if rival := &b.runs[i]; rival.turn < top.turn {
			last = min(last, rival.epoch-1)
		} else {
			last = min(last, rival.epoch)
		}
	}
	r := top.item
	epochs, count := r.epochs[r.offset:], 1
	for count < len(epochs) && epochs[count] <= last {
		count++
	}
	return epochs[:count], r.records[r.offset:][:count]
}

// drop removes some records that front gave.
func (b *backlog[T]) drop(count int, maker *runMaker[T]) {
	r := b.runs[0].item
	maker.waiting -= count
	if r.offset += count; r.offset < len(r.epochs) {
		b.runs[0].epoch = r.epochs[r.offset]
		b.runs.sink()
	} else {
		b.runs.pop()
		maker.reuse(r)
	}
}

// sweptRuns is the most runs that a sweep takes from: four levels of the heap.
const sweptRuns = 15

// horizon gives an epoch, up to last, before which one sweep leaves nothing.
func (b *backlog[T]) horizon(last uint64) uint64 {
	if len(b.runs) == 0 {
		return last
	}
	epochs := b.runs[0].item.epochs
	last = min(last, epochs[len(epochs)-1])
	for i := sweptRuns; i <= 2*sweptRuns && i < len(b.runs); i++ {
		// Runs that are level with the first are left to later sweeps, at the same horizon.
		last = min(last, b.runs[0].epoch+max(b.runs[i].epoch-b.runs[0].epoch, 1)-1)
	}
	return last
}

// sweep hands on records up to an epoch that is no later than the horizon, and gives
// their number. They come run by run, so only those of one epoch keep their order.
func (b *backlog[T]) sweep(last uint64, maker *runMaker[T], take func(epochs []uint64, records []T)) (taken int) {
	runs := make([]queued[*sortedRun[T]], 0, sweptRuns)
	for len(runs) < sweptRuns && b.reaches(last) {
		runs = append(runs, b.runs[0])
		b.runs.pop()
	}
	slices.SortFunc(runs, func(a, b queued[*sortedRun[T]]) int { return cmp.Compare(a.turn, b.turn) })
	for _, swept := range runs {
		r := swept.item
		epochs := r.epochs[r.offset:]
		count := sort.Search(len(epochs), func(i int) bool { return epochs[i] > last })
		take(epochs[:count], r.records[r.offset:][:count])
		maker.waiting -= count
		if r.offset, taken = r.offset+count, taken+count; count < len(epochs) {
			b.runs.push(epochs[count], swept.turn, r)
		} else {
			maker.reuse(r)
		}
	}
	return taken
}
