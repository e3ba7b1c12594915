package keyed

import (
	"math/bits"
	"unsafe"

	"github.com/dfgen/dfgen/runtime/internal/pages"
)

// How a table picks the range of its array. One that starts at zero is preferred. Failing
// that it goes where the keys are, and follows them: serial numbers rise for ever.

// emptiest is the most places for each key at which an array is worth keeping.
const emptiest = 1024

// extent is the keys from low up to high.
type extent struct{ low, high uint64 }

func (e extent) with(other extent) extent {
	return extent{min(e.low, other.low), max(e.high, other.high)}
}

var noKeys = extent{SmallBound, 0}

// sparsest gives the places for each key at which the array is as large as slots can be after they next grow.
func (d *dense[K, V]) sparsest() int {
	if size := unsafe.Sizeof(*new(V)); size > 0 {
		return int(min(8*unsafe.Sizeof(Entry[K, V]{})/size, 32))
	}
	return 512 // a set's place is one bit
}

// fit takes in as many of the entries' keys as are close enough together, and gives that number.
func (d *dense[K, V]) fit(entries []Entry[K, V], mayMove bool) (covered int) {
	var byLength [smallBits + 1]int
	wanted, small := noKeys, 0
	for i := range entries {
		if key := Small(entries[i].Hash); key < SmallBound {
			byLength[bits.Len64(key)]++
			wanted, small = wanted.with(extent{key, key + 1}), small+1
		}
	}
	bound, below := 0, 0
	for length, keys := range byLength[:smallBits] {
		if below += keys; keys > 0 && 1<<length <= (below+d.indexed)*d.sparsest() {
			bound, covered = 1<<length, below
		}
	}
	if covered < small && mayMove && d.follow(wanted, small+d.indexed) {
		return small
	}
	switch {
	case covered == 0:
	case d.base == 0:
		d.extend(max(bound, len(d.values)))
	case d.base+uint64(len(d.values)) <= uint64(bound):
		d.move(0, bound, d.used())
	case mayMove && d.follow(wanted, small+d.indexed):
		return small
	default:
		return 0
	}
	return covered
}

// follow puts the array round some more keys, if they are dense enough. It leaves
// room for half as many again on each side, so that it does not move often.
func (d *dense[K, V]) follow(wanted extent, keys int) bool {
	if len(d.values) > emptiest*keys {
		return false
	}
	used := d.used()
	wanted = wanted.with(used)
	low, span := wanted.low&^63, wanted.high-wanted.low&^63
	size := max((2*span+63)&^63, uint64(len(d.values)))
	if size > uint64(max(len(d.values), keys*d.sparsest())) || low+size > SmallBound {
		return false
	}
	d.move(low-min(low, (size-span)/2&^63), int(size), used)
	return true
}

// used gives the keys of the words of present, from the first to the last that is not zero.
func (d *dense[K, V]) used() extent {
	if d.indexed == 0 {
		return noKeys
	}
	first, last := 0, len(d.present)-1
	for d.present[first] == 0 {
		first++
	}
	for d.present[last] == 0 {
		last--
	}
	return extent{d.base + uint64(first*64), d.base + uint64(min(last*64+64, len(d.values)))}
}

func (d *dense[K, V]) extend(size int) {
	d.values, d.present = pages.Extend(d.values, size), pages.Extend(d.present, size/64+1)
}

// move gives the array a range that is no shorter, and that has the keys in use.
func (d *dense[K, V]) move(base uint64, size int, used extent) {
	if d.extend(size); d.indexed > 0 {
		from, to, count := used.low-d.base, used.low-base, used.high-used.low
		shift(d.values, from, to, count)
		shift(d.present, from/64, to/64, (count+63)/64)
	}
	d.base = base
}

// shift moves some elements, and leaves zeros where they were.
func shift[T any](list []T, from, to, count uint64) {
	copy(list[to:to+count], list[from:])
	if to < from {
		clear(list[max(from, to+count) : from+count])
	} else {
		clear(list[from:min(to, from+count)])
	}
}
