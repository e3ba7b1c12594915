// Package swar searches eight bytes at a time, which for short runs is quicker
// than a call of strings.IndexByte.
package swar

import (
	"encoding/binary"
	"unsafe"
)

const lows, highs = 0x0101010101010101, 0x8080808080808080

// Load gives the eight bytes at an index, the first lowest.
func Load(text string, i int) uint64 {
	return binary.LittleEndian.Uint64(unsafe.Slice(unsafe.StringData(text), len(text))[i:])
}

// Each gives a word of eight equal bytes.
func Each(b byte) uint64 { return uint64(b) * lows }

// Below marks the first byte of a word that is less than an ASCII one. Bytes after it may be marked too.
func Below(word uint64, b byte) uint64 { return (word - Each(b)) &^ word & highs }

// Equal marks likewise the first byte that is the same in two words.
func Equal(word, other uint64) uint64 { return Below(word^other, 1) }
