package keyed

import "unsafe"

// Prefetch reads the slots that some entries will probe. These loads do not
// depend on each other, so their cache misses overlap.
func Prefetch[K comparable, V, W any](t *Table[K, V], entries []Entry[K, W]) {
	var sum uint64
	if len(t.slots) > cachedSlots {
		// A slot may end on the line where the next begins, which a collision needs too.
		for i, last := 0, uint64(len(t.slots)-1); i < len(entries); i++ {
			home := t.home(entries[i].Hash)
			sum += t.slots[home].Hash + t.slots[(home+1)&last].Hash
		}
	}
	if values := t.values; uintptr(len(values))*unsafe.Sizeof(*new(V)) > cachedBytes {
		for i := range entries {
			if key := t.place(entries[i].Hash); key < uint64(len(values)) {
				sum += uint64(*(*byte)(unsafe.Pointer(&values[key]))) // any type has a first byte
			}
		}
	}
	if len(t.slots) > cachedSlots && t.own != nil {
		sum += warmStrings(t, entries)
	}
	// A slice that is appended to is one more miss.
	if t.warm = sum; t.Len() > cachedSlots/2 && t.warmer.HasSlice() {
		for i := range entries {
			if value := t.Index(Small(entries[i].Hash)); value != nil {
				t.warmer.Slice(value)
			} else if slot := &t.slots[t.home(entries[i].Hash)]; slot.Hash == entries[i].Hash {
				t.warmer.Slice(&slot.Value)
			}
		}
	}
}

// warmStrings reads the table's own copy of each entry's key, if keys are strings.
func warmStrings[K comparable, V, W any](t *Table[K, V], entries []Entry[K, W]) (sum uint64) {
	slots, areStrings := any(t.slots).([]Entry[string, V])
	for i := 0; areStrings && i < len(entries); i++ {
		hash := entries[i].Hash
		if slot := &slots[t.home(hash)]; slot.Hash == hash && hash&exact == 0 && slot.Key != "" {
			sum += uint64(slot.Key[0])
		}
	}
	return sum
}
