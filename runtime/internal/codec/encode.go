package codec

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"
	"time"
	"unsafe"
)

// A pointer, slice or map starts with one of these.
const (
	nilReference    = 0
	sharedReference = 1
	ownReference    = 2 // plus the length of a slice or map
)

// encoder writes what references lead to after the value that holds them, so no
// depth of linking grows the stack.
type encoder struct {
	sharing
	queue    []region
	numbered int // the blocks mentioned so far
	err      error
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

func (l *layout) appendAll(buf []byte, values unsafe.Pointer, count int) ([]byte, error) {
	var e encoder
	if root := l.root; count == 1 && root.kind == pointerKind && root.elem.references == nil && *(*unsafe.Pointer)(values) != nil {
		// A blocking body's cursor is often this, which can share nothing, and is saved for every record.
		return e.result(buf, e.values(append(buf, ownReference), root.elem, root.target(values)))
	}
	if l.root.references != nil {
		return l.appendLinked(buf, run{values, count})
	}
	return e.result(buf, e.values(buf, l.root, run{values, count}))
}

func (l *layout) appendLinked(buf []byte, values run) ([]byte, error) {
	e, out := encoders.Get().(*encoder), buf
	for i := 0; i < values.count && e.err == nil; i++ {
		p := values.at(i, l.root.size)
		e.survey(l.root, p)
		out = e.values(out, l.root, run{p, 1})
		for next := 0; next < len(e.queue); next++ {
			if r := e.queue[next]; r.entries {
				out = e.entries(out, r)
			} else {
				out = e.values(out, r.shape, r.run)
			}
		}
		clear(e.queue)
		e.queue, e.numbered, e.blocks = e.queue[:0], 0, nil
	}
	out, err := e.result(buf, out)
	e.err = nil
	encoders.Put(e)
	return out, err
}

func (e *encoder) result(before, after []byte) ([]byte, error) {
	if e.err != nil {
		return before, e.err
	}
	return after, nil
}

func (e *encoder) values(buf []byte, s *shape, values run) []byte {
	if s.kind == uint8Kind {
		return append(buf, unsafe.Slice((*byte)(values.start), values.count)...)
	}
	for i := range values.count {
		value := unsafe.Add(values.start, uintptr(i)*s.size)
		for _, part := range s.steps {
			p := unsafe.Add(value, part.offset)
			switch part.kind {
			case boolKind, uint8Kind:
				buf = append(buf, *(*byte)(p))
			case int8Kind:
				buf = appendInt(buf, int64(*(*int8)(p)))
			case int16Kind:
				buf = appendInt(buf, int64(*(*int16)(p)))
			case int32Kind:
				buf = appendInt(buf, int64(*(*int32)(p)))
			case int64Kind:
				buf = appendInt(buf, *(*int64)(p))
			case uint16Kind:
				buf = binary.AppendUvarint(buf, uint64(*(*uint16)(p)))
			case uint32Kind:
				buf = binary.AppendUvarint(buf, uint64(*(*uint32)(p)))
			case uint64Kind:
				buf = binary.AppendUvarint(buf, *(*uint64)(p))
			case complex64Kind:
				buf, p = appendFloat32(buf, *(*float32)(p), s.inKey), unsafe.Add(p, 4)
				fallthrough
			case float32Kind:
				buf = appendFloat32(buf, *(*float32)(p), s.inKey)
			case complex128Kind:
				buf, p = appendFloat64(buf, *(*float64)(p), s.inKey), unsafe.Add(p, 8)
				fallthrough
			case float64Kind:
				buf = appendFloat64(buf, *(*float64)(p), s.inKey)
			case stringKind:
				buf = appendText(buf, *(*string)(p))
			case nothingKind:
				buf = append(buf, 0)
			case arrayKind:
				buf = e.values(buf, part.shape.elem, run{p, part.shape.length})
			case pointerKind, sliceKind, mapKind:
				buf = e.reference(buf, part.shape, p)
			default:
				var err error
				if buf, err = appendSpecial(buf, part.shape, p); err != nil && e.err == nil {
					e.err = err
				}
			}
		}
	}
	return buf
}

func appendSpecial(buf []byte, s *shape, p unsafe.Pointer) ([]byte, error) {
	switch s.kind {
	case timeKind:
		return appendTime(buf, *(*time.Time)(p), s.inKey)
	case listValueKind:
		return appendListValue(buf, *(*any)(p))
	case opaqueKind:
		data, err := s.marshal(p)
		return appendText(buf, data), err
	}
	// The rest may be nil.
	if *(*unsafe.Pointer)(p) == nil {
		return append(buf, 0), nil
	}
	buf = append(buf, 1)
	switch s.kind {
	case zoneKind:
		return appendZone(buf, time.Time{}.In(*(**time.Location)(p)))
	case errorKind:
		return appendText(buf, (*(*error)(p)).Error()), nil
	}
	start := len(buf)
	buf = s.handle(buf, *(*unsafe.Pointer)(p))
	var length [binary.MaxVarintLen64]byte
	return slices.Insert(buf, start, binary.AppendUvarint(length[:0], uint64(len(buf)-start))...), nil
}

func (e *encoder) reference(buf []byte, s *shape, p unsafe.Pointer) []byte {
	r := s.regionOf(p)
	if r.start == nil {
		return append(buf, nilReference)
	}
	if b := e.blocks[r]; b != nil {
		return e.shared(buf, s, r, b)
	}
	e.queue = append(e.queue, r)
	if s.kind == pointerKind {
		return append(buf, ownReference)
	}
	return appendCount(buf, ownReference+r.count)
}

func (e *encoder) shared(buf []byte, s *shape, r region, b *block) []byte {
	first := b.number == 0 && !b.root
	if first {
		e.numbered++
		b.number, e.queue = e.numbered, append(e.queue, b.region)
	}
	buf = appendCount(append(buf, sharedReference), b.number)
	if first {
		buf = appendCount(appendCount(buf, b.shape.index), b.count)
	}
	if b.entries {
		return buf
	}
	var room [8]int
	way := b.locate(room[:0], r)
	buf = appendCount(buf, len(way))
	for _, i := range way {
		buf = appendCount(buf, i)
	}
	if s.kind == sliceKind {
		buf = appendCount(buf, r.count)
	}
	return buf
}

func (e *encoder) entries(buf []byte, r region) []byte {
	if r.count == 0 {
		return buf
	}
	s := r.shape
	key, keyAt := variable(s.key.typ)
	value, valueAt := variable(s.elem.typ)
	for entry := r.asMap(s.typ).MapRange(); entry.Next(); {
		key.SetIterKey(entry)
		value.SetIterValue(entry)
		buf = e.values(e.values(buf, s.key, run{keyAt, 1}), s.elem, run{valueAt, 1})
	}
	return buf
}

// appendInt is binary.AppendVarint, small enough to be inlined.
func appendInt(buf []byte, n int64) []byte { return binary.AppendUvarint(buf, uint64(n<<1^n>>63)) }

func appendCount(buf []byte, n int) []byte { return binary.AppendUvarint(buf, uint64(n)) }

func appendText[T string | []byte](buf []byte, text T) []byte {
	return append(appendCount(buf, len(text)), text...)
}

func appendFloat32(buf []byte, f float32, inKey bool) []byte {
	bits := math.Float32bits(f)
	if inKey && f == 0 {
		bits = 0
	} else if inKey && math.IsNaN(float64(f)) {
		bits = 0x7FC << 20
	}
	return binary.LittleEndian.AppendUint32(buf, bits)
}

func appendFloat64(buf []byte, f float64, inKey bool) []byte {
	bits := math.Float64bits(f)
	if inKey && f == 0 {
		bits = 0
	} else if inKey && math.IsNaN(f) {
		bits = 0x7FF8 << 48
	}
	return binary.LittleEndian.AppendUint64(buf, bits)
}
