package ops

import (
	"math"
	"math/bits"
)

// heap keeps items by epoch, and those of one epoch by turn.
type heap[T any] []queued[T]

type queued[T any] struct {
	epoch, turn uint64
	item        T
}

// before gives 1 or 0, since a branch on it could not be predicted.
func (a *queued[T]) before(epoch, turn uint64) int {
	_, borrow := bits.Sub64(a.turn, turn, 0)
	_, borrow = bits.Sub64(a.epoch, epoch, borrow)
	return int(borrow)
}

// first gives the least epoch, or the greatest there can be if the heap is empty.
func (h heap[T]) first() uint64 {
	if len(h) == 0 {
		return math.MaxUint64
	}
	return h[0].epoch
}

func (h *heap[T]) push(epoch, turn uint64, item T) {
	*h = append(*h, queued[T]{})
	list := *h
	i := len(list) - 1
	for ; i > 0 && list[(i-1)/2].before(epoch, turn+1) == 0; i = (i - 1) / 2 {
		list[i] = list[(i-1)/2]
	}
	list[i].epoch, list[i].turn, list[i].item = epoch, turn, item
}

func (h *heap[T]) pop() T {
	list, last := *h, len(*h)-1
	item := list[0].item
	*h = list[:last]
	list[h.makeRoom(list[last].epoch, list[last].turn)] = list[last]
	list[last] = queued[T]{}
	return item
}

// sink restores the order after the first item's epoch has grown.
func (h heap[T]) sink() {
	first := h[0]
	h[h.makeRoom(first.epoch, first.turn)] = first
}

// makeRoom fills the first place from below, and gives the place that is left for an item.
func (h heap[T]) makeRoom(epoch, turn uint64) (hole int) {
	for child := 1; child < len(h); hole, child = child, 2*child+1 {
		if child+1 < len(h) {
			child += h[child+1].before(h[child].epoch, h[child].turn)
		}
		if h[child].before(epoch, turn) == 0 {
			break
		}
		h[hole] = h[child]
	}
	return hole
}
