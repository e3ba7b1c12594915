package codec

import "unsafe"

// destination decides which of a value's old memory Decode and Copy write to.
type destination struct {
	pointee  *shape         // what a pointer at the top leads to, until that has its place
	standing unsafe.Pointer // the value at the top, if its hook takes it as it stands
}

func (l *layout) destinationAt(p unsafe.Pointer) (d destination) {
	top := l.root
	if l.inPlace() {
		top, p = top.elem, *(*unsafe.Pointer)(p)
		d.pointee = top
	}
	if top.kind == opaqueKind {
		d.standing = p
	}
	return d
}

// place gives the memory for what replaces old. It is new, but for the pointee
// at the top, which comes first, and for a lock, which others may share.
func (d *destination) place(s *shape, count int, entries bool, old run) run {
	reuse := s == d.pointee || s.kind == nothingKind
	d.pointee = nil
	if reuse && count == 1 && old.count == 1 {
		return old
	}
	return s.allocate(count, entries)
}

// runAt gives the elements of an old array, which may be missing.
func runAt(old unsafe.Pointer, count int) run {
	if old == nil {
		return run{}
	}
	return run{old, count}
}
