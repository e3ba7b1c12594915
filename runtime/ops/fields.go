package ops

import (
	"iter"
	"math/bits"
	"unicode"
	"unicode/utf8"
)

// Fields gives what [strings.FieldsSeq] does. That one mispredicts a branch at
// the end of each word. This one finds the spaces of 64 bytes with no branch on them.
func Fields(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, afterSpace := 0, uint64(1)
		for base := 0; base <= len(text); base += 64 {
			spaces := spaceMask(text, base)
			shifted := spaces<<1 | afterSpace
			starts := shifted &^ spaces
			for ends := spaces &^ shifted; ends != 0; ends &= ends - 1 {
				if afterSpace != 0 { // or else the word began in earlier bytes
					start, starts = base+bits.TrailingZeros64(starts), starts&(starts-1)
				}
				if afterSpace = 1; !yield(text[start : base+bits.TrailingZeros64(ends)]) {
					return
				}
			}
			if afterSpace = spaces >> 63; starts != 0 {
				start = base + bits.TrailingZeros64(starts)
			}
		}
	}
}

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// spaceMask has a bit for each of 64 bytes, which is set if that byte is part of a space or past the end.
func spaceMask(text string, base int) uint64 {
	part := text[base:min(base+64, len(text))]
	mask, all := ^uint64(0)<<len(part), uint64(0)
	if last := len(part) - 8; last >= 0 {
		for i := 0; i < last; i += 8 {
			word := load8(part[i:])
			mask, all = mask|asciiSpaces(word)<<(i&63), all|word
		}
		word := load8(part[last:])
		mask, all = mask|asciiSpaces(word)<<(last&63), all|word
	} else {
		for i := range len(part) {
			all |= uint64(part[i]) << (8 * i & 63)
		}
		mask |= asciiSpaces(all)
	}
	if all&highBits != 0 {
		mask |= wideSpaces(text, base, base+len(part))
	}
	return mask
}

func load8(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// asciiSpaces has a bit for each of eight bytes that is a space, or from \t to \r.
func asciiSpaces(word uint64) uint64 {
	// Adding 0x80-n to seven bits sets the eighth if they are n or more.
	low := word &^ highBits
	control := (low + (0x80-'\t')*eachByte) &^ (low + (0x80-'\r'-1)*eachByte)
	blank := ^(low ^ ' '*eachByte + 0x7F*eachByte)
	// The product gathers the eighth bits in its top byte.
	return (control | blank) &^ word & highBits * 0x0002040810204081 >> 56
}

// wideSpaces is spaceMask for the spaces outside ASCII. One may have begun before base.
func wideSpaces(text string, base, end int) (mask uint64) {
	for i := max(base-utf8.UTFMax+1, 0); i < end; i++ {
		if text[i] < utf8.RuneSelf || !utf8.RuneStart(text[i]) {
			continue
		}
		if r, size := utf8.DecodeRuneInString(text[i:]); unicode.IsSpace(r) {
			mask |= (1<<size - 1) >> max(base-i, 0) << max(i-base, 0)
		}
	}
	return mask
}
