package ops

import (
	"slices"

	"github.com/dfgen/dfgen/runtime/keyed"
)

// timers holds the keys that are to be looked at when an epoch is complete.
// Most are set a fixed span ahead, so they come in order and need no heap.
type timers[K comparable] struct {
	inOrder []timer[K]
	fired   int // of those
	others  heap[timer[K]]
}

// timer is a key and an epoch.
type timer[K comparable] = keyed.Entry[K, uint64]

func (t *timers[K]) empty() bool { return len(t.inOrder) == 0 && len(t.others) == 0 }

// first gives the least epoch, or the greatest there can be if there is no timer.
func (t *timers[K]) first() uint64 {
	if len(t.inOrder) == 0 {
		return t.others.first()
	}
	return min(t.inOrder[t.fired].Value, t.others.first())
}

func (t *timers[K]) set(next timer[K]) {
	if last := len(t.inOrder) - 1; last < 0 || t.inOrder[last].Value <= next.Value {
		t.inOrder = append(t.inOrder, next)
	} else {
		t.others.push(next.Value, 0, next)
	}
}

func (t *timers[K]) pop() timer[K] {
	if len(t.inOrder) == 0 || t.others.first() < t.inOrder[t.fired].Value {
		return t.others.pop()
	}
	first := t.inOrder[t.fired]
	if t.fired++; 2*t.fired >= len(t.inOrder) {
		t.inOrder, t.fired = slices.Delete(t.inOrder, 0, t.fired), 0
	}
	return first
}
