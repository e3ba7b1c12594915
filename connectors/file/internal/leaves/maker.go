package leaves

import (
	"reflect"
	"unsafe"
)

// Maker gives a function, for one goroutine, that finds the value's address after
// allocating what the record lacks.
func (l *Leaf) Maker() func(record unsafe.Pointer) unsafe.Pointer {
	allocators := make([]func() unsafe.Pointer, len(l.pointers))
	for i, p := range l.pointers {
		allocators[i] = Allocator(p.to)
	}
	return func(record unsafe.Pointer) unsafe.Pointer {
		for i, p := range l.pointers {
			slot := (*unsafe.Pointer)(unsafe.Add(record, p.offset))
			if *slot == nil {
				*slot = allocators[i]()
			}
			record = *slot
		}
		return unsafe.Add(record, l.offset)
	}
}

// slabBytes is how much neighbouring values share, and so the most that one keeps alive.
const slabBytes = 512

// Allocator gives a function that makes zero values of a type, several at a time.
func Allocator(t reflect.Type) func() unsafe.Pointer {
	size := t.Size()
	batch := int(max(slabBytes/max(size, 1), 1))
	var slab unsafe.Pointer
	left := 0
	return func() unsafe.Pointer {
		if left == 0 {
			slab, left = reflect.MakeSlice(reflect.SliceOf(t), batch, batch).UnsafePointer(), batch
		}
		left--
		return unsafe.Add(slab, uintptr(left)*size)
	}
}
