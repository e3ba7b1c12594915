// Package swar searches eight bytes at a time, which for short runs is quicker
// than a call of strings.IndexByte.
package swar

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

const lows, highs = 0x0101010101010101, 0x8080808080808080

// Load gives the eight bytes at an index, the first lowest, with zeros for any past the end.
func Load(text string, i int) (word uint64) {
	if uint(i) < uint(len(text)) && len(text)-i >= 8 {
		return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), i))[:])
	}
	for last := len(text) - 1; last >= i; last-- {
		word = word<<8 | uint64(text[last])
	}
	return word
}

// Each gives a word of eight equal bytes.
func Each(b byte) uint64 { return uint64(b) * lows }

// Below marks the bytes of a word that are less than an ASCII one.
func Below(word uint64, b byte) uint64 { return highs &^ ((word&^highs + Each(0x80-b)) | word) }

// Equal marks the bytes that are the same in two words.
func Equal(word, other uint64) uint64 { return Below(word^other, 1) }

// First gives the index of the first marked byte.
func First(marks uint64) int { return bits.TrailingZeros64(marks) >> 3 }
