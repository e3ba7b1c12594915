package ops

import "math"

// heap keeps items by epoch, and those of one epoch by turn.
type heap[T any] []queued[T]

type queued[T any] struct {
	epoch, turn uint64
	item        T
}

func (a *queued[T]) before(b *queued[T]) bool {
	return a.epoch < b.epoch || a.epoch == b.epoch && a.turn < b.turn
}

// first gives the least epoch, or the greatest there can be if the heap is empty.
func (h heap[T]) first() uint64 {
	if len(h) == 0 {
		return math.MaxUint64
	}
	return h[0].epoch
}

func (h *heap[T]) push(epoch, turn uint64, item T) {
	*h = append(*h, queued[T]{epoch, turn, item})
	list := *h
	for i := len(list) - 1; i > 0 && list[i].before(&list[(i-1)/2]); i = (i - 1) / 2 {
		list[i], list[(i-1)/2] = list[(i-1)/2], list[i]
	}
}

func (h *heap[T]) pop() T {
	list, last := *h, len(*h)-1
	item := list[0].item
	list[0] = list[last]
	list[last] = queued[T]{}
	*h = list[:last]
	h.sink()
	return item
}

// sink restores the order after the first item's epoch has grown.
func (h heap[T]) sink() {
	for i, child := 0, 1; child < len(h); i, child = child, 2*child+1 {
		if child+1 < len(h) && h[child+1].before(&h[child]) {
			child++
		}
		if !h[child].before(&h[i]) {
			return
		}
		h[i], h[child] = h[child], h[i]
	}
}
