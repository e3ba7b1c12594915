package pages

import (
	"reflect"
	"unsafe"
)

// Warmer brings values into the cache ahead of their use. Go has no prefetch
// instruction, but the misses of loads that do not depend on each other overlap.
type Warmer[T any] struct {
	looked  bool
	offset  uintptr // of T's first slice
	element uintptr // the size of that one's elements; zero if there is none
	sum     byte    // keeps the loads from being optimised away
}

// Value loads the start of a value.
func (w *Warmer[T]) Value(value *T) {
	if unsafe.Sizeof(*value) > 0 {
		w.sum += *(*byte)(unsafe.Pointer(value))
	}
}

// HasSlice reports whether T is a slice, or a struct with one.
func (w *Warmer[T]) HasSlice() bool {
	if !w.looked {
		w.looked = true
		w.offset, w.element = firstSlice(reflect.TypeFor[T]())
	}
	return w.element > 0
}

// Slice loads both ends of the slice that HasSlice found. It does not use what
// it reads, so it does no harm if another goroutine is writing there.
//
//go:norace
//go:nocheckptr
func (w *Warmer[T]) Slice(value *T) {
	// Any slice has this layout, with its length in elements.
	if slice := *(*[]byte)(unsafe.Add(unsafe.Pointer(value), w.offset)); len(slice) > 0 {
		first := unsafe.Pointer(unsafe.SliceData(slice))
		w.sum += *(*byte)(first) + *(*byte)(unsafe.Add(first, uintptr(len(slice))*w.element-1))
	}
}

func firstSlice(t reflect.Type) (offset, element uintptr) {
	if t.Kind() == reflect.Slice {
		return 0, t.Elem().Size()
	}
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if offset, element = firstSlice(field.Type); element > 0 {
				return field.Offset + offset, element
			}
		}
	}
	return 0, 0
}
