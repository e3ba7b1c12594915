package keyed

import "unsafe"

// Sweep is how far [Visit] has got through a table. The zero value is at the start.
type Sweep struct {
	slots unsafe.Pointer // to tell that the table has grown
	left  int            // the slots below this are yet to be visited
	// Then come the array's keys, downwards. They stay in the array, though that may move.
	inArray bool
	below   uint64
}

// Visit gives the entries in the next so many places of a table, and reports whether
// it has reached the end. The table may change between calls: each entry that is
// there throughout is given at least once.
func Visit[K comparable, V any](s *Sweep, t *Table[K, V], places int, visit func(hash uint64, key K)) (done bool) {
	if slots := unsafe.Pointer(unsafe.SliceData(t.slots)); s.slots != slots && !s.inArray {
		*s = Sweep{slots: slots, left: len(t.slots), below: SmallBound}
		// A deletion moves entries down, so the sweep goes down too. Only these can wrap round to the top.
		for i := 0; t.slots[i].Hash != 0; i++ {
			visit(t.slots[i].Hash, t.slots[i].Key)
		}
	}
	for ; s.left > 0 && places > 0; s.left, places = s.left-1, places-1 {
		if slot := &t.slots[s.left-1]; slot.Hash != 0 {
			visit(slot.Hash, slot.Key)
		}
	}
	if s.inArray = s.left == 0; !s.inArray {
		return false
	}
	for s.below = min(s.below, t.base+uint64(len(t.values))); s.below > t.base && places > 0; places-- {
		if s.below--; t.Index(s.below) != nil {
			visit(Integer(s.below), SmallKey[K](s.below))
		}
	}
	return s.below <= t.base
}
