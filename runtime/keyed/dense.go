package keyed

import (
	"math/bits"
	"unsafe"
)

// smallBits is the size of the integers that a hash holds exactly.
const smallBits = 30

// SmallBound is above every small integer.
const SmallBound = 1 << smallBits

// Integer is the hash of a key that is one integer. Its high half, which picks
// the worker, is mixed. If the key is small, the low half is the key itself.
func Integer(key uint64) uint64 {
	hash := key*0x9E3779B97F4A7C15>>32<<32 | uint64(uint32(key<<2)) | smallInteger
	if key>>smallBits != 0 {
		hash ^= smallInteger ^ mixed
	}
	return hash
}

// Small gives the integer that a hash holds, or else one that is not small.
func Small(hash uint64) uint64 { return uint64(bits.RotateLeft32(uint32(hash)-smallInteger, -2)) }

// SmallKey gives the key, of an integer type, whose hash holds a small integer.
func SmallKey[K comparable](small uint64) (key K) {
	switch to := unsafe.Pointer(&key); unsafe.Sizeof(key) {
	case 1:
		*(*uint8)(to) = uint8(small)
	case 2:
		*(*uint16)(to) = uint16(small)
	case 4:
		*(*uint32)(to) = uint32(small)
	case 8:
		*(*uint64)(to) = small
	}
	return key
}

// dense is the part of a table that holds the integer keys in some range. It is a
// fraction of the size of slots, and that is what a cache miss costs.
type dense[K comparable, V any] struct {
	base    uint64 // the key of the first value; a multiple of 64
	values  []V
	present []uint64 // a bit for each value
	indexed int      // bits that are set

	smallUses uint8 // in a row
}

// Index is a shortcut for an integer key. If it gives nil, try Find.
// One check of bounds serves both lists, which frees two registers in the loop that it is inlined in.
func (d *dense[K, V]) Index(key uint64) *V {
	if i, values := key-d.base, d.values; i < uint64(len(values)) && *(*uint64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(d.present)), i/64*8))>>(i%64)&1 != 0 {
		return &values[i]
	}
	return nil
}

// place gives where a hash's key belongs in the array, if that is below its length.
func (d *dense[K, V]) place(hash uint64) uint64 { return Small(hash) - d.base }

func (d *dense[K, V]) holds(i uint64) bool { return d.present[i/64]>>(i%64)&1 != 0 }

func (d *dense[K, V]) insert(i uint64) (value *V, added bool) {
	if added = !d.holds(i); added {
		d.present[i/64] |= 1 << (i % 64)
		d.indexed++
	}
	return &d.values[i], added
}

func (d *dense[K, V]) remove(i uint64) {
	d.present[i/64] &^= 1 << (i % 64)
	d.values[i] = *new(V)
	d.indexed--
}
