package keyed

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/zeebo/xxh3"
)

const (
	shortString  = 16
	smallestPage = 4096
)

// prefixMasks[n] keeps the first n bytes of two words.
var prefixMasks = func() (masks [shortString + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// String is the hash of a key that is a string, and the word for a string in a
// key. One of up to seven bytes has a hash of its own, so is found with no comparison.
//
// Most keys are short and their lengths are unpredictable, so branching on the
// length costs more than the hashing. As Go's own maps do, this reads sixteen
// bytes where they lie within one page, and masks off those past the end.
//
//go:nocheckptr
//go:norace
func String(s string) uint64 {
	if uint(len(s)-1) >= shortString {
		return xxh3.HashString(s)&^kindBits | mixed
	}
	bytes := (*[shortString]byte)(unsafe.Pointer(unsafe.StringData(s)))
	if uintptr(unsafe.Pointer(bytes))%smallestPage > smallestPage-shortString {
		var padded [shortString]byte
		copy(padded[:], s)
		return shortWord(binary.LittleEndian.Uint64(padded[:]), binary.LittleEndian.Uint64(padded[8:]), len(s))
	}
	own, mask := *bytes, &prefixMasks[len(s)]
	return shortWord(binary.LittleEndian.Uint64(own[:])&mask[0], binary.LittleEndian.Uint64(own[8:])&mask[1], len(s))
}

func shortWord(first, second uint64, length int) uint64 {
	high, low := bits.Mul64(first^0xA0761D6478BD642F, second^0xE7037ED1A0B428DB)
	hash := (high^low+uint64(length)<<2)&^kindBits | mixed
	// Each step is reversible in 62 bits.
	tiny := first | uint64(length)<<56
	if tiny = (tiny^tiny>>29)*0x9E3779B97F4A7C15<<2 | tinyString; length < 8 {
		hash = tiny
	}
	return hash
}
