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
	Hash  uint64 `df:"-"` // never zero, except in an empty slot; a restore works it out again
	Value V
	Key   K
}

// Pair builds an entry.
func Pair[K comparable, V any](hash uint64, key K, value V) Entry[K, V] {
	return Entry[K, V]{Hash: hash, Key: key, Value: value}
}

// Table maps keys to values by linear probing, and keeps small integer keys in
// an array once they are dense enough. Callers supply the hash, so that the
// common paths inline into generated loops. Keys are equal as Go's == has it,
// except that NaN equals NaN. A value's pointer is good until the table changes.
type Table[K comparable, V any] struct {
	dense[K, V]
	sums[V]
	slots []Entry[K, V] // a power of two of them
	// seed differs from table to table. Otherwise filling one in the order of
	// another would pile every key at one end.
	seed   uint64
	shift  uint8
	hashed int       // keys in the slots
	room   int       // how many make it grow
	sparse int       // slots
	own    func(K) K // copies what a key shares with its record; may be nil
	total  *int      // if not nil, follows the number of keys
	warm   uint64    // keeps Prefetch's loads from being optimised away
	warmer pages.Warmer[V]
}

const (
	minSlots = 4
	// A table of up to sparseSlots is kept an eighth full: it fits the cache
	// anyway, and what costs is the mispredicted branch of a collision.
	sparseSlots = 1 << 14
	// sparseAmongMany is that for one of several that are used together.
	sparseAmongMany = 1 << 12
	// cachedSlots is the size beyond which a probe usually misses the cache.
	cachedSlots = 1 << 15
	cachedBytes = 1 << 20
)

// Init makes the table empty. own, if not nil, is applied to each key that is kept.
func (t *Table[K, V]) Init(seed uint64, own func(K) K) {
	*t = Table[K, V]{seed: Hash(0, seed), own: own, sparse: sparseSlots}
	t.allocate(minSlots)
}

// AmongMany says that the table shares the cache with others like it.
func (t *Table[K, V]) AmongMany() { t.sparse = sparseAmongMany }

func (t *Table[K, V]) allocate(slots int) {
	t.slots, t.hashed = pages.Make[Entry[K, V]](slots, slots), 0
	t.shift = uint8(64 - bits.TrailingZeros(uint(slots)))
	if t.room = slots / 2; slots <= t.sparse {
		t.room = max(slots/8, min(slots/2, 4))
	}
}

// Len gives the number of keys.
func (t *Table[K, V]) Len() int { return t.hashed + t.indexed }

// CountIn moves the table's keys, now and as they come and go, to a total that
// tables may share, or to none. It is not for a table that postpones additions.
func (t *Table[K, V]) CountIn(total *int) {
	t.count(-t.Len())
	t.total = total
	t.count(t.Len())
}

func (t *Table[K, V]) count(keys int) {
	if t.total != nil {
		*t.total += keys
	}
}

// Hashed gives the number of keys that are not in the array.
func (t *Table[K, V]) Hashed() int { return t.hashed }

// Slots gives the table's size.
func (t *Table[K, V]) Slots() int { return len(t.slots) + len(t.values) }

func (t *Table[K, V]) home(hash uint64) uint64 { return hash * t.seed >> (t.shift & 63) }

// Find is a shortcut for the keys that Index does not find, NaN apart. If it
// gives nil, ask Lookup or Insert.
func (t *Table[K, V]) Find(hash uint64, key K) *V {
	for i := hash * t.seed >> (t.shift & 63); ; i++ {
		slot := &t.slots[i&uint64(len(t.slots)-1)]
		if slot.Hash == hash && (hash&exact != 0 || slot.Key == key) {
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

// Lookup gives a key's value, or nil.
func (t *Table[K, V]) Lookup(hash uint64, key K) *V {
	if t.place(hash) < uint64(len(t.values)) {
		return t.Index(Small(hash))
	}
	if slot := &t.slots[t.probe(hash, key)]; slot.Hash != 0 {
		return &slot.Value
	}
	return nil
}

// Insert gives a key's value, adding a zero one if there was none.
func (t *Table[K, V]) Insert(hash uint64, key K) (value *V, added bool) {
	if i := t.place(hash); i < uint64(len(t.values)) {
		if value, added = t.insert(i); added {
			t.count(1)
		}
		return value, added
	}
	slot := &t.slots[t.probe(hash, key)]
	if slot.Hash != 0 {
		return &slot.Value, false
	}
	if t.hashed >= t.room {
		t.grow()
		return t.Insert(hash, key)
	}
	if t.own != nil {
		key = t.own(key)
	}
	slot.Hash, slot.Key = hash, key
	t.hashed++
	t.count(1)
	return &slot.Value, true
}

// grow moves what keys it can to the array, and makes room for the others.
func (t *Table[K, V]) grow() {
	old, left := t.slots, t.hashed-t.fit(t.slots, t.Postponed == 0)
	slots := minSlots
	for left >= slots/2 || slots <= t.sparse && left >= max(slots/16, 2) {
		slots *= 2
	}
	t.allocate(slots)
	mask := uint64(slots - 1)
	for from := range old {
		entry := &old[from]
		if i := t.place(entry.Hash); i < uint64(len(t.values)) {
			value, _ := t.insert(i)
			*value = entry.Value
		} else if entry.Hash != 0 {
			to := t.home(entry.Hash)
			for t.slots[to].Hash != 0 {
				to = (to + 1) & mask
			}
			t.slots[to] = *entry
			t.hashed++
		}
	}
}

// Delete removes a key, if it is there.
func (t *Table[K, V]) Delete(hash uint64, key K) {
	if i := t.place(hash); i < uint64(len(t.values)) {
		if t.holds(i) {
			t.remove(i)
			t.count(-1)
		}
		return
	}
	hole := t.probe(hash, key)
	if t.slots[hole].Hash == 0 {
		return
	}
	mask := uint64(len(t.slots) - 1)
	// Move back each later entry whose probe would now stop at the hole.
	for i := (hole + 1) & mask; t.slots[i].Hash != 0; i = (i + 1) & mask {
		if (i-t.home(t.slots[i].Hash))&mask >= (i-hole)&mask {
			t.slots[hole], hole = t.slots[i], i
		}
	}
	t.slots[hole] = Entry[K, V]{}
	t.hashed--
	t.count(-1)
}

// Drain gives each entry, and leaves the table empty. It must run to its end.
func (t *Table[K, V]) Drain() iter.Seq[Entry[K, V]] {
	return func(yield func(Entry[K, V]) bool) {
		for word, left := 0, t.indexed; left > 0; word++ {
			for set := t.present[word]; set != 0; set &= set - 1 {
				i := uint64(word*64 + bits.TrailingZeros64(set))
				yield(Pair(Integer(t.base+i), SmallKey[K](t.base+i), t.values[i]))
				t.values[i] = *new(V)
				left--
			}
			t.present[word] = 0
		}
		for first, left := 0, t.hashed; left > 0; first += 64 {
			for set := occupied(t.slots[first:]); set != 0; set &= set - 1 {
				slot := &t.slots[first+bits.TrailingZeros64(set)]
				yield(*slot)
				*slot = Entry[K, V]{}
				left--
			}
		}
		t.emptied()
	}
}

// occupied has a bit for each of the first 64 slots. A branch on each could not be predicted.
func occupied[K comparable, V any](slots []Entry[K, V]) (set uint64) {
	for i := range min(len(slots), 64) {
		set |= Bool(slots[i].Hash != 0) << (i & 63)
	}
	return set
}

// Clear empties the table.
func (t *Table[K, V]) Clear() {
	clear(t.slots)
	clear(t.values)
	clear(t.present)
	t.emptied()
}

// emptied gives up room that the last use had no need of, so that one large
// epoch does not make every small one after it slow.
func (t *Table[K, V]) emptied() {
	t.count(-t.Len())
	if len(t.slots) > 64*(t.hashed+1) {
		t.allocate(minSlots)
	}
	// One small use may be just the rest of a large one, and the keys that follow may not earn the array back.
	if len(t.values) <= emptiest*(t.indexed+1) {
		t.smallUses = 0
	} else if t.smallUses++; t.smallUses == 3 {
		t.dense = dense[K, V]{}
	}
	t.hashed, t.indexed, t.Postponed, t.pending = 0, 0, 0, t.pending[:0]
}
