// Package pages allocates the large arrays that state is kept in.
package pages

import (
	"reflect"
	"unsafe"
)

// hugePage is the usual size of one. A smaller array cannot use it.
const hugePage = 2 << 20

// Make is make, and asks for huge pages where the system has them. Probes of a
// large table are random, so with small pages most also miss the TLB.
func Make[T any](length, capacity int) []T {
	list := make([]T, length, capacity)
	if size := uintptr(capacity) * unsafe.Sizeof(*new(T)); size >= 2*hugePage {
		start := unsafe.Pointer(unsafe.SliceData(list))
		skip := -uintptr(start) % hugePage
		adviseHuge(unsafe.Slice((*byte)(unsafe.Add(start, skip)), (size-skip)/hugePage*hugePage))
	}
	return list
}

// Grow makes room for more elements, at least doubling the capacity if it must change.
func Grow[T any](list []T, more int) []T {
	if len(list)+more <= cap(list) {
		return list
	}
	grown := Make[T](len(list), max(len(list)+more, 2*cap(list)))
	copy(grown, list)
	return grown
}

// Extend lengthens a slice whose spare capacity holds zeros.
func Extend[T any](list []T, length int) []T { return Grow(list, length-len(list))[:length] }

// Empty gives a list's memory for reuse. It clears the elements only if they could
// keep something else alive, or are so few that to ask would cost more.
func Empty[T any](list []T) []T {
	if len(list) < 256 || !isFlat(reflect.TypeFor[T]()) {
		clear(list)
	}
	return list[:0]
}
