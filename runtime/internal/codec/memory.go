package codec

import (
	"reflect"
	"unsafe"
)

// run is some values that lie one after another, or a map and its size.
type run struct {
	start unsafe.Pointer
	count int
}

type sliceHeader struct {
	run
	capacity int
}

// target gives what the pointer, slice or map at p refers to. If p is nil, or
// holds nil, so does the start.
func (s *shape) target(p unsafe.Pointer) run {
	switch {
	case p == nil || *(*unsafe.Pointer)(p) == nil:
		return run{}
	case s.kind == sliceKind:
		return *(*run)(p)
	case s.kind == mapKind:
		return run{*(*unsafe.Pointer)(p), valueAt(s.typ, p).Len()}
	}
	return run{*(*unsafe.Pointer)(p), 1}
}

// refer makes the pointer, slice or map at p refer to a run.
func (s *shape) refer(p unsafe.Pointer, to run) {
	if s.kind == sliceKind {
		*(*sliceHeader)(p) = sliceHeader{to, to.count}
	} else {
		*(*unsafe.Pointer)(p) = to.start
	}
}

// contents gives the shape of a reference's run: its elements', or the map's own.
func (s *shape) contents() (of *shape, entries bool) {
	if s.kind == mapKind {
		return s, true
	}
	return s.elem, false
}

// allocate gives zeroed memory for count values, or a map with room for as many entries.
func (s *shape) allocate(count int, entries bool) run {
	switch {
	case entries:
		return run{reflect.MakeMapWithSize(s.typ, count).UnsafePointer(), count}
	case s.plain:
		return run{unsafe.Pointer(unsafe.SliceData(make([]uint64, (uintptr(count)*s.size+7)/8))), count}
	case count == 1:
		return run{reflect.New(s.typ).UnsafePointer(), 1}
	}
	return run{reflect.MakeSlice(reflect.SliceOf(s.typ), count, count).UnsafePointer(), count}
}

// at gives the address of a run's element, or nil if it has none there.
func (r run) at(i int, size uintptr) unsafe.Pointer {
	if i >= r.count {
		return nil
	}
	return unsafe.Add(r.start, uintptr(i)*size)
}

// asMap gives the map that a run stands for.
func (r run) asMap(t reflect.Type) reflect.Value { return valueAt(t, unsafe.Pointer(&r.start)) }

// valueAt gives a value that can be set, even if it is an unexported field.
func valueAt(t reflect.Type, p unsafe.Pointer) reflect.Value { return reflect.NewAt(t, p).Elem() }

// variable gives a new variable, and its address.
func variable(t reflect.Type) (reflect.Value, unsafe.Pointer) {
	v := reflect.New(t)
	return v.Elem(), v.UnsafePointer()
}

// entryOf gives a copy of the value that an old map has for a key, or nil.
func entryOf(old, key reflect.Value) unsafe.Pointer {
	found := old.MapIndex(key)
	if !found.IsValid() {
		return nil
	}
	v, p := variable(found.Type())
	v.Set(found)
	return p
}

// within is unsafe.Add for an old value, which may be missing.
func within(old unsafe.Pointer, offset uintptr) unsafe.Pointer {
	if old == nil {
		return nil
	}
	return unsafe.Add(old, offset)
}
