// Package keyed holds keyed state: an open-addressing table, and the pieces
// from which dfgen writes a hash for each key type.
package keyed

import (
	"iter"
	"math/bits"
)

// Entry is a key with its hash and a value. It is both a slot of a table and
// what an exchange carries, so a key is hashed once.
type Entry[K comparable, V any] struct {
	Hash  uint64 // never zero, except in an empty slot
	Value V
	Key   K
}

// Pair builds an entry.
func Pair[K comparable, V any](hash uint64, key K, value V) Entry[K, V] {
	return Entry[K, V]{Hash: hash, Key: key, Value: value}
}

// Table maps keys to values by linear probing. Callers supply the hash, so that
// Find inlines into generated loops. Keys are equal as Go's == has it, except
// that NaN equals NaN.
type Table[K comparable, V any] struct {
	slots []Entry[K, V] // a power of two of them
	// seed differs from table to table. Otherwise filling one in the order of
	// another would pile every key at one end.
	seed  uint64
	shift uint8
	count int
	room  int       // the count at which it grows
	own   func(K) K // copies what a key shares with its record; may be nil
	warm  uint64    // keeps Prefetch's loads from being optimised away
}

const (
	minSlots = 4
	// A table of up to sparseSlots is kept an eighth full: it fits the cache
	// anyway, and what costs is the mispredicted branch of a collision.
	sparseSlots = 1 << 14
	// cachedSlots is the size beyond which a probe usually misses the cache.
	cachedSlots = 1 << 15
)

// Init makes the table empty. own, if not nil, is applied to each key that is kept.
func (t *Table[K, V]) Init(seed uint64, own func(K) K) {
	*t = Table[K, V]{seed: seed, own: own}
	t.allocate(minSlots)
}

func (t *Table[K, V]) allocate(slots int) {
	t.slots = make([]Entry[K, V], slots)
	t.shift = uint8(64 - bits.TrailingZeros(uint(slots)))
	t.seed = Hash(t.seed, uint64(slots))
	t.room = slots / 2
	if slots <= sparseSlots {
		t.room = max(slots/8, min(slots/2, 4))
	}
}

// Len gives the number of keys.
func (t *Table[K, V]) Len() int { return t.count }

// Find gives a key's value, or nil. It never finds a NaN, as Insert does. The
// pointer is good until the table changes.
func (t *Table[K, V]) Find(hash uint64, key K) *V {
	for i := hash * t.seed >> (t.shift & 63); ; i++ {
		slot := &t.slots[i&uint64(len(t.slots)-1)]
		if slot.Hash == hash && slot.Key == key {
			return &slot.Value
		}
		if slot.Hash == 0 {
			return nil
		}
	}
}

// probe gives the index of a key's slot, or of the empty one where it belongs.
func (t *Table[K, V]) probe(hash uint64, key K) uint64 {
	mask := uint64(len(t.slots) - 1)
	for i := t.home(hash); ; i = (i + 1) & mask {
		if slot := &t.slots[i]; slot.Hash == 0 || slot.Hash == hash && (slot.Key == key || Same(slot.Key, key)) {
			return i
		}
	}
}

func (t *Table[K, V]) home(hash uint64) uint64 { return hash * t.seed >> (t.shift & 63) }

// Lookup is Find for any key, NaN included.
func (t *Table[K, V]) Lookup(hash uint64, key K) *V {
	if slot := &t.slots[t.probe(hash, key)]; slot.Hash != 0 {
		return &slot.Value
	}
	return nil
}

// Insert gives a key's value, adding a zero one if there was none.
func (t *Table[K, V]) Insert(hash uint64, key K) (value *V, added bool) {
	slot := &t.slots[t.probe(hash, key)]
	if slot.Hash != 0 {
		return &slot.Value, false
	}
	if t.count == t.room {
		t.grow()
		slot = &t.slots[t.probe(hash, key)]
	}
	if t.own != nil {
		key = t.own(key)
	}
	slot.Hash, slot.Key = hash, key
	t.count++
	return &slot.Value, true
}

func (t *Table[K, V]) grow() {
	old, seed := t.slots, t.seed
	if len(old) < sparseSlots {
		t.allocate(4 * len(old))
	} else {
		// With the same seed, the copy writes memory in order.
		t.allocate(2 * len(old))
		t.seed = seed
	}
	mask := uint64(len(t.slots) - 1)
	for from := range old {
		if old[from].Hash != 0 {
			to := t.home(old[from].Hash)
			for t.slots[to].Hash != 0 {
				to = (to + 1) & mask
			}
			t.slots[to] = old[from]
		}
	}
}

// Delete removes a key, if it is there.
func (t *Table[K, V]) Delete(hash uint64, key K) {
	hole, mask := t.probe(hash, key), uint64(len(t.slots)-1)
	if t.slots[hole].Hash == 0 {
		return
	}
	// Move back each later entry whose probe would now stop at the hole.
	for i := (hole + 1) & mask; t.slots[i].Hash != 0; i = (i + 1) & mask {
		if (i-t.home(t.slots[i].Hash))&mask >= (i-hole)&mask {
			t.slots[hole], hole = t.slots[i], i
		}
	}
	t.slots[hole] = Entry[K, V]{}
	t.count--
}

// Drain gives each entry, and leaves the table empty. It must run to its end.
func (t *Table[K, V]) Drain() iter.Seq[*Entry[K, V]] {
	return func(yield func(*Entry[K, V]) bool) {
		for i, left := 0, t.count; left > 0; i++ {
			if slot := &t.slots[i]; slot.Hash != 0 {
				yield(slot)
				*slot = Entry[K, V]{}
				left--
			}
		}
		t.emptied()
	}
}

// Clear empties the table.
func (t *Table[K, V]) Clear() {
	clear(t.slots)
	t.emptied()
}

// emptied gives up slots that the last use had no need of, so that one large
// epoch does not make every small one after it slow.
func (t *Table[K, V]) emptied() {
	if len(t.slots) > 64*(t.count+1) {
		t.allocate(minSlots)
	}
	t.count = 0
}

// Prefetch reads the slots that some entries will probe. These loads do not
// depend on each other, so their cache misses overlap.
func Prefetch[K comparable, V, W any](t *Table[K, V], entries []Entry[K, W]) {
	if len(t.slots) <= cachedSlots {
		return
	}
	var sum uint64
	for i := range entries {
		sum += t.slots[t.home(entries[i].Hash)].Hash
	}
	t.warm = sum
}
