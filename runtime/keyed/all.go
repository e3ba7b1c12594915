package keyed

import (
	"iter"
	"math/bits"
)

// All gives each entry, and leaves the table as it is.
func (t *Table[K, V]) All() iter.Seq[Entry[K, V]] {
	return func(yield func(Entry[K, V]) bool) {
		for word, set := range t.present {
			for ; set != 0; set &= set - 1 {
				if i := uint64(word*64 + bits.TrailingZeros64(set)); !yield(Pair(Integer(t.base+i), SmallKey[K](t.base+i), t.values[i])) {
					return
				}
			}
		}
		for i := range t.slots {
			if t.slots[i].Hash != 0 && !yield(t.slots[i]) {
				return
			}
		}
	}
}

// WholeHash is the hash of the one key of a stream that has none. Worker zero owns it.
const WholeHash = 1

// Rehash sets and gives the hash of an entry that was restored. hash is a
// func(K) uint64, or nil for a stream with no key.
func Rehash[K comparable, V any](e *Entry[K, V], hash any) uint64 {
	if e.Hash = WholeHash; hash != nil {
		e.Hash = hash.(func(K) uint64)(e.Key)
	}
	return e.Hash
}
