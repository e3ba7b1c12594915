package codec

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"
	"unsafe"

	"github.com/dfgen/dfgen/runtime/internal/wire"
)

type decoder struct {
	wire.Reader
	*reading
	destination
	resolver Resolver
	// budget is the bytes that no allocation has yet claimed. Each claims the
	// fewest that its contents can take, so a false length allocates nothing.
	budget int
	queue  []pending
	blocks []pending
}

// pending is memory, or a map, whose contents come later.
type pending struct {
	plan     *plan
	dst, old run
	entries  bool
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

func (r *reading) decode(data []byte, into run, resolver Resolver) ([]byte, error) {
	d := decoders.Get().(*decoder)
	d.Rest, d.budget, d.reading, d.resolver = data, len(data), r, resolver
	for i := 0; i < into.count && d.Err == nil; i++ {
		d.whole(into.at(i, r.root.size))
	}
	rest, err := d.Rest, d.Err
	*d = decoder{queue: d.queue, blocks: d.blocks}
	decoders.Put(d)
	return rest, err
}

// whole reads one value, and all that it refers to.
func (d *decoder) whole(into unsafe.Pointer) {
	if d.destination = d.destinationAt(into); d.root.references == nil {
		d.value(d.first, into, into)
		return
	}
	d.blocks = append(d.blocks, pending{plan: d.first, dst: run{into, 1}})
	d.value(d.first, into, into)
	for i := 0; i < len(d.queue) && d.Err == nil; i++ {
		if next := d.queue[i]; next.entries {
			d.entries(next.plan, next.dst, next.old)
		} else {
			d.values(next.plan, next.dst, next.old)
		}
	}
	clear(d.queue)
	clear(d.blocks)
	d.queue, d.blocks = d.queue[:0], d.blocks[:0]
}

// value reads into dst. Old is the value that it replaces: dst itself, another or nil.
func (d *decoder) value(p *plan, dst, old unsafe.Pointer) {
	switch s := p.shape; s.kind {
	case boolKind:
		*(*bool)(dst) = d.Below(2) == 1
	case float32Kind:
		*(*uint32)(dst) = uint32(d.Fixed(4))
	case complex64Kind:
		*(*[2]uint32)(dst) = [2]uint32{uint32(d.Fixed(4)), uint32(d.Fixed(4))}
	case float64Kind:
		*(*float64)(dst) = d.float(p.saved == float32Kind)
	case complex128Kind:
		*(*complex128)(dst) = complex(d.float(p.saved == complex64Kind), d.float(p.saved == complex64Kind))
	case stringKind:
		*(*string)(dst) = d.Text()
	case timeKind:
		*(*time.Time)(dst) = readTime(&d.Reader)
	case zoneKind, errorKind, handleKind:
		d.optional(s, dst)
	case listValueKind:
		*(*any)(dst) = d.listValue()
	case opaqueKind:
		if data := d.Bytes(); d.Err == nil {
			d.Fail(s.unmarshal(data, dst, old, dst == d.standing))
		}
	case structKind, nothingKind:
		carry(p.kept, dst, old)
		if p.fields == nil {
			d.Below(1)
		}
		for _, f := range p.fields {
			d.value(f.plan, unsafe.Add(dst, f.offset), within(old, f.offset))
		}
	case arrayKind:
		if s.length == 0 {
			d.Below(1)
		}
		d.values(p.elem, run{dst, s.length}, runAt(old, s.length))
	case pointerKind, sliceKind, mapKind:
		s.refer(dst, d.reference(p, s.target(old)))
	default:
		d.integer(p, dst)
	}
}

func (d *decoder) values(p *plan, dst, old run) {
	if p.shape.kind == uint8Kind {
		copy(unsafe.Slice((*byte)(dst.start), dst.count), d.Take(dst.count))
		return
	}
	for i := 0; i < dst.count && d.Err == nil; i++ {
		d.value(p, dst.at(i, p.shape.size), old.at(i, p.shape.size))
	}
}

func (d *decoder) entries(p *plan, dst, old run) {
	entries, oldEntries := dst.asMap(p.shape.typ), old.asMap(p.shape.typ)
	key, keyAt := variable(p.key.shape.typ)
	value, valueAt := variable(p.elem.shape.typ)
	for i := 0; i < dst.count && d.Err == nil; i++ {
		d.value(p.key, keyAt, nil)
		value.SetZero()
		d.value(p.elem, valueAt, entryOf(oldEntries, key))
		entries.SetMapIndex(key, value)
	}
}

func (d *decoder) integer(p *plan, dst unsafe.Pointer) {
	var n uint64
	switch {
	case p.saved == uint8Kind:
		n = d.Fixed(1)
	case p.saved <= int64Kind:
		n = uint64(d.Int())
	default:
		n = d.Uint()
	}
	spare := 64 - 8*p.shape.size
	if signed := p.shape.kind <= int64Kind; signed && int64(n)<<spare>>spare != int64(n) || !signed && n<<spare>>spare != n {
		d.Fail(fmt.Errorf("a saved number does not fit in %s", p.shape.typ))
	}
	switch p.shape.size {
	case 1:
		*(*uint8)(dst) = uint8(n)
	case 2:
		*(*uint16)(dst) = uint16(n)
	case 4:
		*(*uint32)(dst) = uint32(n)
	default:
		*(*uint64)(dst) = n
	}
}

func (d *decoder) float(narrow bool) float64 {
	if narrow {
		return float64(math.Float32frombits(uint32(d.Fixed(4))))
	}
	return math.Float64frombits(d.Fixed(8))
}

func (d *decoder) optional(s *shape, dst unsafe.Pointer) {
	switch {
	case d.Below(2) == 0:
		valueAt(s.typ, dst).SetZero()
	case s.kind == zoneKind:
		*(**time.Location)(dst) = readZone(&d.Reader)
	case s.kind == errorKind:
		*(*error)(dst) = errors.New(d.Text())
	case d.resolver == nil:
		d.Fail(fmt.Errorf("a %s cannot be restored here", s.typ))
	default:
		if saved := d.Bytes(); d.Err == nil {
			handle, err := d.resolver(bytes.Clone(saved))
			*(*unsafe.Pointer)(dst) = handle
			d.Fail(err)
		}
	}
}
