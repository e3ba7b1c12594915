package codec

import (
	"reflect"
	"unsafe"
)

// kind says how a value lies in memory.
type kind uint8

const (
	boolKind kind = iota
	int8Kind
	int16Kind
	int32Kind
	int64Kind
	uint8Kind
	uint16Kind
	uint32Kind
	uint64Kind
	float32Kind
	float64Kind
	complex64Kind
	complex128Kind
	stringKind
	timeKind
	zoneKind
	errorKind
	listValueKind
	handleKind
	opaqueKind
	nothingKind // a lock, or a struct or array with no saved parts
	structKind
	arrayKind
	pointerKind
	sliceKind
	mapKind
)

// shape is what a codec knows of one type.
type shape struct {
	kind  kind
	name  string // the kind as the schema has it, which is the same on every platform
	index int    // in the schema
	typ   reflect.Type
	size  uintptr
	path  string // where the type was first met, for errors
	inKey bool

	fields    []field // those that are saved
	exempt    []span
	key, elem *shape
	length    int
	opaque    *opaque
	handle    func([]byte, unsafe.Pointer) []byte

	// These describe the value's own memory, not what it refers to.
	steps      []step // its parts, with structs flattened
	references []step // the steps that are or hold pointers, slices and maps
	height     int    // greater than that of any part
	flat       bool   // assignment copies it
	plain      bool   // it is flat, with nothing that the collector follows
	empty      bool
	lock       bool
}

type field struct {
	name   string
	offset uintptr
	*shape
}

type step struct {
	kind   kind
	offset uintptr
	shape  *shape
}

// span is a field that is not saved, and keeps what the destination has.
type span struct {
	offset uintptr
	typ    reflect.Type
}

// carry copies spans from an old value, if there is one, to its replacement.
func carry(spans []span, dst, old unsafe.Pointer) {
	if old == nil || old == dst {
		return
	}
	for _, s := range spans {
		valueAt(s.typ, unsafe.Add(dst, s.offset)).Set(valueAt(s.typ, unsafe.Add(old, s.offset)))
	}
}

// finish works out what follows from a shape's parts. It is a pass of its own,
// because a recursive type's parts are incomplete while they are compiled.
func (s *shape) finish() {
	if s.steps != nil {
		return
	}
	s.steps = []step{{s.kind, 0, s}}
	switch s.kind {
	case structKind:
		s.finishStruct()
	case arrayKind:
		s.elem.finish()
		s.height, s.flat, s.plain, s.empty = s.elem.height+1, s.elem.flat, s.elem.plain, s.elem.empty || s.length == 0
		if s.length == 0 {
			s.steps[0].kind = nothingKind
		} else if s.elem.references != nil {
			s.references = s.steps
		}
	case pointerKind, sliceKind, mapKind:
		s.references = s.steps
	case nothingKind:
		s.empty = true
	case opaqueKind:
		s.flat = s.opaque.flat
	default:
		s.flat, s.plain = s.kind <= errorKind, s.kind < stringKind
	}
}

func (s *shape) finishStruct() {
	s.flat = s.exempt == nil && !s.lock
	s.plain, s.empty = s.flat, true
	if s.fields == nil {
		s.steps[0].kind = nothingKind
		return
	}
	var steps []step
	for _, f := range s.fields {
		f.finish()
		s.height = max(s.height, f.height+1)
		s.flat, s.plain, s.empty = s.flat && f.flat, s.plain && f.plain, s.empty && f.empty
		steps, s.references = appendMoved(steps, f.steps, f.offset), appendMoved(s.references, f.references, f.offset)
	}
	s.steps = steps
}

func appendMoved(list, steps []step, offset uintptr) []step {
	for _, s := range steps {
		list = append(list, step{s.kind, s.offset + offset, s.shape})
	}
	return list
}
