package keyed

import "unsafe"

// Sweep is how far [Visit] has got through a table. The zero value is at the start.
type Sweep struct {
	slots  unsafe.Pointer // to tell that the table has grown
	values int
	left   int // the places below this are yet to be visited: the array's, and then the slots
}

// Visit gives the entries in the next so many places of a table, and reports whether
// it has reached the end. The table may change between calls: each entry that is
// there throughout is given at least once.
func Visit[K comparable, V any](s *Sweep, t *Table[K, V], places int, visit func(hash uint64, key K)) (done bool) {
	if slots := unsafe.Pointer(unsafe.SliceData(t.slots)); s.slots != slots || s.values != len(t.values) {
		*s = Sweep{slots, len(t.values), t.Slots()}
		// A deletion moves entries down, so the sweep goes down too. Only these can wrap round to the top.
		for i := 0; t.slots[i].Hash != 0; i++ {
			visit(t.slots[i].Hash, t.slots[i].Key)
		}
	}
	for end := s.left - min(places, s.left); s.left > end; s.left-- {
		switch i := s.left - 1; {
		case i >= s.values:
			if slot := &t.slots[i-s.values]; slot.Hash != 0 {
				visit(slot.Hash, slot.Key)
			}
		case t.Index(uint64(i)) != nil:
			visit(Integer(uint64(i)), SmallKey[K](uint64(i)))
		}
	}
	return s.left == 0
}
