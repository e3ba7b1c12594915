package keyed

import "unsafe"

// Number is any type that a sum can have, but for the complex ones.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr | ~float32 | ~float64
}

// addendBatch is enough for cache misses to overlap.
const addendBatch = 512

// addend is a value for the sum of a small integer key.
type addend[V any] struct {
	key   uint32
	value V
}

// sums is the part of a table that puts off the additions that would miss the
// cache, until there is a batch of them.
type sums[V any] struct {
	// Postponed is above the keys that a loop should give to Postpone.
	Postponed uint64
	// Surplus is how many more of those additions found their key than did not. It is the caller's to reset.
	Surplus int
	pending []addend[V]
	addAll  func()
}

// Summing lets a table of sums postpone its additions. The table must not be moved.
func Summing[K comparable, V Number](t *Table[K, V]) {
	// These loops are short and have no branch, so many cache misses overlap.
	t.addAll = func() {
		values, present, added := t.values, t.present, uint64(0)
		for _, a := range t.pending {
			values[a.key] += a.value
		}
		for _, a := range t.pending {
			word := present[a.key/64]
			present[a.key/64], added = word|1<<(a.key%64), added+^word>>(a.key%64)&1
		}
		t.Surplus += len(t.pending) - 2*int(added)
		t.indexed, t.pending = t.indexed+int(added), t.pending[:0]
	}
}

// StartPostponing sets Postponed, if the table's array is too large for the cache.
// The table must then be settled before it is read.
func (t *Table[K, V]) StartPostponing() {
	if t.base == 0 && uintptr(len(t.values))*unsafe.Sizeof(*new(V)) > 2*cachedBytes {
		t.Postponed = uint64(len(t.values))
	}
}

// Postpone adds to a key's sum, which need not be there yet.
func (s *sums[V]) Postpone(key uint32, value V) {
	if s.pending = append(s.pending, addend[V]{key, value}); len(s.pending) == addendBatch {
		s.addAll()
	}
}

// Settle does the additions that were put off.
func (s *sums[V]) Settle() {
	if len(s.pending) > 0 {
		s.addAll()
	}
}
