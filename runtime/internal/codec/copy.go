package codec

import (
	"sync"
	"time"
	"unsafe"
)

// copier, like the encoder, queues what references lead to.
type copier struct {
	sharing
	destination
	root    unsafe.Pointer
	carries bool
	queue   []copying
	err     error
}

type copying struct {
	src      region
	dst, old run
}

var copiers = sync.Pool{New: func() any { return new(copier) }}

func (l *layout) copy(dst, src unsafe.Pointer) error {
	c := copiers.Get().(*copier)
	c.root, c.carries, c.destination = dst, l.carries, l.destinationAt(dst)
	if c.pointee != nil && *(*unsafe.Pointer)(dst) == *(*unsafe.Pointer)(src) {
		c.destination = destination{} // in place, they would go on sharing
	}
	if l.root.references != nil {
		c.survey(l.root, src)
	}
	c.value(l.root, dst, src, dst)
	for i := 0; i < len(c.queue) && c.err == nil; i++ {
		if next := c.queue[i]; next.src.entries {
			c.entries(next)
		} else {
			c.values(next.src.shape, next.dst, next.src.run, next.old)
		}
	}
	err := c.err
	clear(c.queue)
	*c = copier{sharing: sharing{regions: c.regions}, queue: c.queue[:0]}
	copiers.Put(c)
	return err
}

// value copies src to dst. Old is the value that it replaces: dst itself, another or nil.
func (c *copier) value(s *shape, dst, src, old unsafe.Pointer) {
	if s.plain {
		move(dst, src, s.size)
		return
	}
	var err error
	switch s.kind {
	case stringKind:
		*(*string)(dst) = *(*string)(src)
	case timeKind:
		*(*time.Time)(dst) = *(*time.Time)(src)
	case errorKind:
		*(*error)(dst) = *(*error)(src)
	case zoneKind, handleKind:
		*(*unsafe.Pointer)(dst) = *(*unsafe.Pointer)(src)
	case listValueKind:
		_, err = listTypeOf(*(*any)(src))
		*(*any)(dst) = *(*any)(src)
	case opaqueKind:
		var data []byte
		if s.flat {
			valueAt(s.typ, dst).Set(valueAt(s.typ, src))
		} else if data, err = s.marshal(src); err == nil {
			err = s.unmarshal(data, dst, old, dst == c.standing)
		}
	case structKind:
		carry(s.exempt, dst, old)
		for _, f := range s.fields {
			c.value(f.shape, unsafe.Add(dst, f.offset), unsafe.Add(src, f.offset), within(old, f.offset))
		}
	case arrayKind:
		c.values(s.elem, run{dst, s.length}, run{src, s.length}, runAt(old, s.length))
	case pointerKind, sliceKind, mapKind:
		if !c.carries && c.pointee == nil {
			old = nil
		}
		s.refer(dst, c.reference(s.regionOf(src), s.target(old)))
	}
	if c.err == nil {
		c.err = err
	}
}

func (c *copier) values(s *shape, dst, src, old run) {
	if s.plain {
		move(dst.start, src.start, uintptr(src.count)*s.size)
		return
	}
	for i := range src.count {
		c.value(s, dst.at(i, s.size), src.at(i, s.size), old.at(i, s.size))
	}
}

func move(dst, src unsafe.Pointer, size uintptr) {
	copy(unsafe.Slice((*byte)(dst), size), unsafe.Slice((*byte)(src), size))
}

// reference gives what is to stand for src.
func (c *copier) reference(src region, old run) run {
	if src.start == nil {
		return run{}
	}
	b := c.blocks[src]
	switch {
	case b == nil:
		return c.expect(src, old)
	case b.root:
		b.copy = c.root
	case b.copy == nil:
		if b.shape != src.shape {
			old = run{}
		}
		b.copy = c.expect(b.region, old).start
	}
	return run{unsafe.Add(b.copy, src.from()-b.from()), src.count}
}

func (c *copier) expect(src region, old run) run {
	dst := c.place(src.shape, src.count, src.entries, old)
	if src.count > 0 {
		c.queue = append(c.queue, copying{src, dst, old})
	}
	return dst
}

func (c *copier) entries(job copying) {
	s := job.src.shape
	entries, oldEntries := job.dst.asMap(s.typ), job.old.asMap(s.typ)
	key, _ := variable(s.key.typ)
	value, valueAt := variable(s.elem.typ)
	copied, copiedAt := value, valueAt
	if !s.elem.flat {
		copied, copiedAt = variable(s.elem.typ)
	}
	for entry := job.src.asMap(s.typ).MapRange(); entry.Next(); {
		key.SetIterKey(entry)
		value.SetIterValue(entry)
		if !s.elem.flat {
			copied.SetZero()
			c.value(s.elem, copiedAt, valueAt, entryOf(oldEntries, key))
		}
		entries.SetMapIndex(key, copied)
	}
}
