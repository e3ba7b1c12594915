// Package keyed holds keyed state: an open-addressing table, and the pieces
// from which dfgen writes a hash for each key type.
package keyed

import (
	"iter"
	"math/bits"

	"github.com/dfgen/dfgen/runtime/internal/pages"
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
//
// A table starts out direct: a hash's low bits are the slot. For [Integer] those
// are the key's own, so dense keys fill an array with no collision. If probes
// get long, it mixes in a seed of its own.
type Table[K comparable, V any] struct {
	slots      []Entry[K, V] // a power of two of them
	multiplier uint64        // with shift, turns a hash into a slot
	shift      uint8
	seeded     bool
	seed       uint64
	reach      uint64 // no entry is further than this from its first slot
	count      int
	room       int       // from this count on, a collision makes it grow
	own        func(K) K // copies what a key shares with its record; may be nil
	warm       uint64    // keeps Prefetch's loads from being optimised away
}

const (
	minSlots = 4
	// A table of up to sparseSlots is kept an eighth full: it fits the cache
	// anyway, and what costs is the mispredicted branch of a collision.
	sparseSlots = 1 << 15
	// cachedSlots is the size beyond which a probe usually misses the cache.
	cachedSlots = 1 << 15
	// directReach is the longest probe that a direct table puts up with.
	directReach = 48
)

// Init makes the table empty. own, if not nil, is applied to each key that is kept.
func (t *Table[K, V]) Init(seed uint64, own func(K) K) {
	*t = Table[K, V]{seed: Hash(0, seed), own: own}
	t.allocate(minSlots)
}

func (t *Table[K, V]) allocate(slots int) {
	t.slots, t.reach = pages.Make[Entry[K, V]](slots, slots), 0
	t.shift = uint8(64 - bits.TrailingZeros(uint(slots)))
	if t.multiplier = t.seed; !t.seeded {
		t.multiplier = 1 << (t.shift - 1) // the lowest bit of a hash says nothing
	}
	if t.room = slots / 2; slots <= sparseSlots {
		t.room = max(slots/8, 2)
	}
}

// Len gives the number of keys.
func (t *Table[K, V]) Len() int { return t.count }

// Slots gives the table's size.
func (t *Table[K, V]) Slots() int { return len(t.slots) }

func (t *Table[K, V]) home(hash uint64) uint64 { return hash * t.multiplier >> (t.shift & 63) }

// Find is a shortcut that looks in one slot, where most keys are. If it gives
// nil, ask Lookup or Insert. A value's pointer is good until the table changes.
func (t *Table[K, V]) Find(hash uint64, key K) *V {
	if slot := &t.slots[hash*t.multiplier>>(t.shift&63)]; slot.Hash == hash && slot.Key == key {
		return &slot.Value
	}
	return nil
}

// locate gives the index of a key's slot, or -1.
func (t *Table[K, V]) locate(hash uint64, key K) int {
	mask, home := uint64(len(t.slots)-1), t.home(hash)
	for i := home; i <= home+t.reach; i++ {
		slot := &t.slots[i&mask]
		if slot.Hash == hash && (slot.Key == key || Same(slot.Key, key)) {
			return int(i & mask)
		}
		if slot.Hash == 0 {
			break
		}
	}
	return -1
}

// Lookup gives a key's value, or nil.
func (t *Table[K, V]) Lookup(hash uint64, key K) *V {
	if i := t.locate(hash, key); i >= 0 {
		return &t.slots[i].Value
	}
	return nil
}

// Insert gives a key's value, adding a zero one if there was none.
func (t *Table[K, V]) Insert(hash uint64, key K) (value *V, added bool) {
	slot := &t.slots[t.home(hash)]
	if slot.Hash != 0 {
		if i := t.locate(hash, key); i >= 0 {
			return &t.slots[i].Value, false
		}
		if t.count >= t.room {
			t.grow()
		}
		for slot = t.vacancy(hash); slot == nil; slot = t.vacancy(hash) {
			t.seeded = true
			t.rebuild(len(t.slots))
		}
	}
	if t.own != nil {
		key = t.own(key)
	}
	slot.Hash, slot.Key = hash, key
	t.count++
	return &slot.Value, true
}

// vacancy gives the slot for a new key, or nil if the table must stop being direct.
func (t *Table[K, V]) vacancy(hash uint64) *Entry[K, V] {
	mask, home := uint64(len(t.slots)-1), t.home(hash)
	for distance := uint64(0); t.seeded || distance <= directReach; distance++ {
		if slot := &t.slots[(home+distance)&mask]; slot.Hash == 0 {
			t.reach = max(t.reach, distance)
			return slot
		}
	}
	return nil
}

func (t *Table[K, V]) grow() {
	if len(t.slots) < sparseSlots/2 {
		t.rebuild(4 * len(t.slots))
	} else {
		t.rebuild(2 * len(t.slots))
	}
}

func (t *Table[K, V]) rebuild(slots int) {
	old := t.slots
	t.allocate(slots)
	for i := range old {
		if old[i].Hash == 0 {
			continue
		}
		slot := t.vacancy(old[i].Hash)
		if slot == nil {
			t.slots, t.seeded = old, true
			t.rebuild(slots)
			return
		}
		*slot = old[i]
	}
}

// Delete removes a key, if it is there.
func (t *Table[K, V]) Delete(hash uint64, key K) {
	found, mask := t.locate(hash, key), uint64(len(t.slots)-1)
	if found < 0 {
		return
	}
	hole := uint64(found)
	t.slots[hole] = Entry[K, V]{}
	t.count--
	// Move back each later entry whose probe would now stop at the hole.
	for i := (hole + 1) & mask; t.slots[i].Hash != 0 && (i-hole)&mask <= t.reach; i = (i + 1) & mask {
		if (i-t.home(t.slots[i].Hash))&mask >= (i-hole)&mask {
			t.slots[hole], t.slots[i], hole = t.slots[i], Entry[K, V]{}, i
		}
	}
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
	t.count, t.reach = 0, 0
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
