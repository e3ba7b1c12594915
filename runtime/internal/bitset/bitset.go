// Package bitset is the work list of the tracker and the scheduler: a set of
// small integers that are taken in ascending order.
package bitset

import "math/bits"

// Set holds integers below the size that it was made with.
type Set []uint64

// New makes an empty set. It has a cache line of its own, since one worker
// writes it all the time.
func New(size int) Set { return make(Set, size/64+1, size/64+8) }

// Add puts i in the set.
func (s Set) Add(i int) { s[uint(i)/64] |= 1 << (uint(i) % 64) }

// Member is the place of one integer in a set.
type Member struct {
	word *uint64
	bit  uint64
}

// Member gives that of i.
func (s Set) Member(i int) Member { return Member{&s[uint(i)/64], 1 << (uint(i) % 64)} }

// Add puts the integer in its set.
func (m Member) Add() { *m.word |= m.bit }

// Claim removes i, and reports whether it was a member. Where that can be predicted, what the caller
// then does with i need not wait for the set to be read, as it would after Take.
func (s Set) Claim(i int) bool {
	word, bit := &s[uint(i)/64], uint64(1)<<(uint(i)%64)
	if *word&bit == 0 {
		return false
	}
	*word ^= bit
	return true
}

// Take removes and gives the least member that is at least from, or -1.
func (s Set) Take(from int) int {
	mask := ^uint64(0) << (uint(from) % 64)
	for word := uint(from) / 64; word < uint(len(s)); word++ {
		if rest := s[word] & mask; rest != 0 {
			s[word] ^= rest & -rest
			return int(word)*64 + bits.TrailingZeros64(rest)
		}
		mask = ^uint64(0)
	}
	return -1
}

// Empty reports whether the set has no members.
func (s Set) Empty() bool {
	for _, word := range s {
		if word != 0 {
			return false
		}
	}
	return true
}
