// Package lattice is the algebra of logical time that the compiler and the
// runtime share: times, path summaries and antichains.
package lattice

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// MaxCoords is the number of counters in a time.
const MaxCoords = 6

const (
	wideCoords = 2
	narrowMax  = 1<<31 - 1
	// guards are the spare bits above two packed counters. They catch carries
	// and borrows, so that one machine word adds or compares both at once.
	guards = 1<<63 | 1<<31
)

// Time is a tuple of counters under the product order. Those that a scope does
// not use are zero. The first two have 64 bits and the others 31, because Go
// keeps a struct of four words in registers.
type Time struct{ epoch, second, middle, last uint64 }

// Max gives the greatest value of coordinate i.
func Max(i int) uint64 {
	if i < wideCoords {
		return math.MaxUint64
	}
	return narrowMax
}

// Of builds a time. It panics if a coordinate does not fit.
func Of(coords ...uint64) Time {
	var t Time
	for i, c := range coords {
		t = t.With(i, c)
	}
	return t
}

// Pair is Of for two coordinates.
func Pair(epoch, second uint64) Time { return Time{epoch: epoch, second: second} }

// Words gives a time as it is stored.
func (t Time) Words() [4]uint64 { return [4]uint64{t.epoch, t.second, t.middle, t.last} }

// FromWords undoes Words.
func FromWords(w [4]uint64) Time { return Time{w[0], w[1], w[2], w[3]} }

// Shallow reports whether every coordinate after the second is zero.
func (t Time) Shallow() bool { return t.middle|t.last == 0 }

// Epoch gives the first coordinate.
func (t Time) Epoch() uint64 { return t.epoch }

// Second gives the second coordinate.
func (t Time) Second() uint64 { return t.second }

// WithEpoch replaces the first coordinate.
func (t Time) WithEpoch(epoch uint64) Time {
	t.epoch = epoch
	return t
}

// Coord gives coordinate i.
func (t Time) Coord(i int) uint64 {
	switch i {
	case 0:
		return t.epoch
	case 1:
		return t.second
	case 2, 3:
		return t.middle >> shift(i) & narrowMax
	}
	return t.last >> shift(i) & narrowMax
}

// shift puts the earlier of two packed counters in the high half, so that
// words compare lexicographically.
func shift(i int) uint { return uint(^i&1) * 32 }

// With replaces coordinate i. It panics if the value does not fit.
func (t Time) With(i int, value uint64) Time {
	if i != 1 {
		return t.with(i, value)
	}
	t.second = value // a loop's round, which must inline
	return t
}

func (t Time) with(i int, value uint64) Time {
	switch {
	case i == 0:
		t.epoch = value
	case i >= MaxCoords || value > narrowMax:
		panic("time coordinate " + strconv.Itoa(i) + " cannot hold " + strconv.FormatUint(value, 10))
	case i < 4:
		t.middle = t.middle&^(narrowMax<<shift(i)) | value<<shift(i)
	default:
		t.last = t.last&^(narrowMax<<shift(i)) | value<<shift(i)
	}
	return t
}

// Next adds one to coordinate i, unless it is at its greatest value.
func (t Time) Next(i int) (Time, bool) {
	if t.Coord(i) == Max(i) {
		return t, false
	}
	return t.With(i, t.Coord(i)+1), true
}

var prefixes = func() (masks [MaxCoords + 1]Time) {
	for i := range MaxCoords {
		masks[i+1] = masks[i].With(i, Max(i))
	}
	return masks
}()

// Prefix keeps the first n coordinates, as leaving a loop does.
func (t Time) Prefix(n int) Time {
	m := &prefixes[n]
	return Time{t.epoch & m.epoch, t.second & m.second, t.middle & m.middle, t.last & m.last}
}

// Suffix zeroes the first n coordinates.
func (t Time) Suffix(n int) Time {
	m := &prefixes[n]
	return Time{t.epoch &^ m.epoch, t.second &^ m.second, t.middle &^ m.middle, t.last &^ m.last}
}

// Scalar reports whether every coordinate after the epoch is zero.
func (t Time) Scalar() bool { return t.second|t.middle|t.last == 0 }

// LessEq reports whether no coordinate of t is greater than u's.
func (t Time) LessEq(u Time) bool {
	return t.epoch <= u.epoch && t.second <= u.second &&
		((u.middle|guards)-t.middle)&((u.last|guards)-t.last)&guards == guards
}

// Before reports whether t is less than u in lexicographic order, which is
// total and extends the product order.
func (t Time) Before(u Time) bool {
	if t.epoch != u.epoch {
		return t.epoch < u.epoch
	}
	if t.second != u.second {
		return t.second < u.second
	}
	return t.middle < u.middle || t.middle == u.middle && t.last < u.last
}

// Compare orders times as Before does.
func (t Time) Compare(u Time) int {
	switch {
	case t == u:
		return 0
	case t.Before(u):
		return -1
	}
	return 1
}

// Plus adds coordinate by coordinate. There is no result if one overflows.
func (t Time) Plus(u Time) (Time, bool) {
	epoch, carry0 := bits.Add64(t.epoch, u.epoch, 0)
	second, carry1 := bits.Add64(t.second, u.second, 0)
	t = Time{epoch, second, t.middle + u.middle, t.last + u.last}
	return t, carry0|carry1|(t.middle|t.last)&guards == 0
}

// Join gives the least time at or after both.
func (t Time) Join(u Time) Time {
	return Time{max(t.epoch, u.epoch), max(t.second, u.second), packedMax(t.middle, u.middle), packedMax(t.last, u.last)}
}

// Meet gives the greatest time at or before both.
func (t Time) Meet(u Time) Time {
	return Time{min(t.epoch, u.epoch), min(t.second, u.second), packedMin(t.middle, u.middle), packedMin(t.last, u.last)}
}

func packedMax(a, b uint64) uint64 {
	return max(a>>32, b>>32)<<32 | max(a&narrowMax, b&narrowMax)
}

func packedMin(a, b uint64) uint64 { return a + b - packedMax(a, b) }

// Coords gives the first n coordinates.
func (t Time) Coords(n int) []uint64 {
	coords := make([]uint64, n)
	for i := range coords {
		coords[i] = t.Coord(i)
	}
	return coords
}

// Scoped is a time together with the number of coordinates in use where it
// was seen. The index of the innermost lives in three guard bits, since a fifth
// word would take it out of registers.
type Scoped struct{ marked Time }

// In gives t as seen from a scope with depth coordinates.
func (t Time) In(depth int) Scoped {
	inner := uint64(depth - 1)
	t.middle |= inner<<63 | inner&2<<30
	t.last |= inner & 4 << 29
	return Scoped{t}
}

// Time gives the coordinates.
func (s Scoped) Time() Time {
	return Time{s.marked.epoch, s.marked.second, s.marked.middle &^ guards, s.marked.last &^ guards}
}

// Depth gives the number of coordinates in use, which is one for the zero value.
func (s Scoped) Depth() int {
	return int(s.marked.middle>>63|s.marked.middle>>30&2|s.marked.last>>29&4) + 1
}

// Innermost gives the last coordinate in use.
func (s Scoped) Innermost() uint64 { return s.marked.Coord(s.Depth() - 1) }

// Add adds to the innermost coordinate. It panics if that overflows.
func (s Scoped) Add(n uint64) Scoped {
	switch inner := s.Depth() - 1; {
	case inner == 0 && s.marked.epoch+n >= n:
		s.marked.epoch += n
	case inner == 1 && s.marked.second+n >= n:
		s.marked.second += n
	default:
		return s.addDeep(n)
	}
	return s
}

func (s Scoped) addDeep(n uint64) Scoped {
	inner, round := s.Depth()-1, s.Innermost()
	if n > Max(inner)-round {
		panic("time " + s.String() + " cannot advance by " + strconv.FormatUint(n, 10))
	}
	return s.Time().with(inner, round+n).In(inner + 1)
}

// String gives "3" or "(3, 1)".
func (s Scoped) String() string {
	parts := make([]string, s.Depth())
	for i := range parts {
		parts[i] = strconv.FormatUint(s.Time().Coord(i), 10)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
