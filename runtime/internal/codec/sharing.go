package codec

import (
	"cmp"
	"slices"
	"unsafe"
)

// region is the memory, or the map, that a reference leads to.
type region struct {
	run
	shape   *shape // of the elements, or of the map
	entries bool   // it is a map
}

func (s *shape) regionOf(p unsafe.Pointer) region {
	of, entries := s.contents()
	return region{s.target(p), of, entries}
}

func (r region) from() uintptr { return uintptr(r.start) }

func (r region) to() uintptr {
	if r.entries {
		return r.from() + 1
	}
	return r.from() + uintptr(r.count)*r.shape.size
}

// block is a region that more than one reference leads into.
type block struct {
	region
	root   bool           // it is the value itself
	number int            // in the encoding, once it has been mentioned; the root is 0
	copy   unsafe.Pointer // where Copy has put it
}

// sharing finds the references of one value that lead to the same memory: equal
// pointers and maps, pointers to fields and elements, and slices that overlap.
type sharing struct {
	regions []region
	walked  map[region]struct{}
	blocks  map[region]*block // only for the references that share
}

// fewRegions may be walked without remembering which have been.
const fewRegions = 32

func (s *sharing) survey(root *shape, p unsafe.Pointer) {
	self := region{run{p, 1}, root, false}
	s.regions, s.blocks = append(s.regions[:0], self), nil
	for i := 0; i < len(s.regions); i++ {
		s.walk(s.regions[i], i >= fewRegions || len(s.regions) > fewRegions)
	}
	slices.SortFunc(s.regions, func(a, b region) int {
		if a.start != b.start {
			return cmp.Compare(a.from(), b.from())
		}
		return cmp.Or(cmp.Compare(b.to(), a.to()), cmp.Compare(b.shape.height, a.shape.height))
	})
	for rest := s.regions; len(rest) > 0; {
		n, end := 1, rest[0].to()
		for ; n < len(rest) && rest[n].from() < end; n++ {
			end = max(end, rest[n].to())
		}
		if n > 1 {
			s.merge(rest[:n], self)
		}
		rest = rest[n:]
	}
	clear(s.regions)
	s.walked = nil
}

func (s *sharing) walk(r region, remember bool) {
	elem := r.shape
	if r.entries {
		elem = elem.elem
	}
	if elem.references == nil {
		return
	}
	if remember {
		if _, ok := s.walked[r]; ok {
			return
		}
		if s.walked == nil {
			s.walked = map[region]struct{}{}
		}
		s.walked[r] = struct{}{}
	}
	if !r.entries {
		s.collect(elem, r.run)
		return
	}
	value, p := variable(elem.typ)
	for entry := r.asMap(r.shape.typ).MapRange(); entry.Next(); {
		value.SetIterValue(entry)
		s.collect(elem, run{p, 1})
	}
}

func (s *sharing) collect(of *shape, values run) {
	for i := range values.count {
		for _, part := range of.references {
			p := unsafe.Add(values.at(i, of.size), part.offset)
			if part.kind == arrayKind {
				s.collect(part.shape.elem, run{p, part.shape.length})
			} else if r := part.shape.regionOf(p); r.start != nil && r.to() > r.from() {
				s.regions = append(s.regions, r)
			}
		}
	}
}

// merge gives a block to each of some overlapping regions, which come outermost
// first. One that is no saved part of another, such as an exempt field, gets its own.
func (s *sharing) merge(regions []region, self region) {
	if s.blocks == nil {
		s.blocks = map[region]*block{}
	}
	var open []*block
	for _, r := range regions {
		if s.blocks[r] != nil {
			continue
		}
		open = slices.DeleteFunc(open, func(b *block) bool { return b.to() <= r.from() })
		i := slices.IndexFunc(open, func(b *block) bool { return b.absorb(r) })
		if i < 0 {
			i, open = len(open), append(open, &block{region: r, root: r == self})
		}
		s.blocks[r] = open[i]
	}
}

// absorb reports whether r is part of the block, which grows if r is a slice that
// starts in it and goes further.
func (b *block) absorb(r region) bool {
	if b.entries || r.entries {
		return false
	}
	if offset := r.from() - b.from(); b.shape == r.shape && offset%b.shape.size == 0 {
		b.count = max(b.count, int(offset/b.shape.size)+r.count)
		b.root = b.root && b.count == 1
		return true
	}
	var room [8]int
	return b.locate(room[:0], r) != nil
}

// locate adds the way from the block to r: an index in the block, and then one
// for each struct's field or array's element. It gives nil if there is none.
func (b *block) locate(way []int, r region) []int {
	offset, s, count := r.from()-b.from(), b.shape, b.count
	for {
		i := int(offset / s.size)
		way, offset = append(way, i), offset%s.size
		for room := count - i; ; room = 1 {
			if s == r.shape && offset == 0 && r.count <= room {
				return way
			}
			if s.kind == arrayKind {
				break
			}
			i = slices.IndexFunc(s.fields, func(f field) bool { return f.offset <= offset && offset < f.offset+f.size })
			if i < 0 {
				return nil
			}
			way, offset, s = append(way, i), offset-s.fields[i].offset, s.fields[i].shape
		}
		s, count = s.elem, s.length
	}
}
