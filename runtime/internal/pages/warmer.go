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
	flat    bool    // they hold no pointer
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
		if offset, element := firstSlice(reflect.TypeFor[T]()); element != nil {
			w.offset, w.element, w.flat = offset, element.Size(), isFlat(element)
		}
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

// shortSlice is the size of a slice that costs more to fetch than to read.
const shortSlice = 128

// Pack points the values at adjacent copies of their short slices, if HasSlice
// found one whose elements hold no pointer. Nothing may write to those any more.
func (w *Warmer[T]) Pack(values []T) {
	if !w.flat {
		return
	}
	var words uintptr
	for i := range values {
		if _, size := w.short(&values[i]); size > 0 {
			words += (size + 7) / 8
			w.Slice(&values[i])
		}
	}
	packed := make([]uint64, words)
	for i := range values {
		if slice, size := w.short(&values[i]); size > 0 {
			to := unsafe.Slice((*byte)(unsafe.Pointer(&packed[0])), size)
			copy(to, unsafe.Slice(unsafe.SliceData(*slice), size))
			*slice, packed = to[:len(*slice):len(*slice)], packed[(size+7)/8:]
		}
	}
}

// short gives a value's slice and its size in bytes, or zero if it is not short.
func (w *Warmer[T]) short(value *T) (slice *[]byte, size uintptr) {
	slice = (*[]byte)(unsafe.Add(unsafe.Pointer(value), w.offset))
	if size = uintptr(len(*slice)) * w.element; size > shortSlice {
		return nil, 0
	}
	return slice, size
}

func firstSlice(t reflect.Type) (offset uintptr, element reflect.Type) {
	if t.Kind() == reflect.Slice {
		return 0, t.Elem()
	}
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if offset, element = firstSlice(field.Type); element != nil {
				return field.Offset + offset, element
			}
		}
	}
	return 0, nil
}

func isFlat(t reflect.Type) bool {
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if !isFlat(field.Type) {
				return false
			}
		}
		return true
	}
	// The kinds before Array are the bool and the numbers.
	return t.Kind() < reflect.Array || t.Kind() == reflect.Array && isFlat(t.Elem())
}
