// Package property has what the runtime's property tests share: a fixed seed,
// generators of times, and a plain model of their order.
package property

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/dfgen/dfgen/runtime/lattice"
)

// Check is [rapid.Check], with a fixed seed unless -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

// Times gives times with all their coordinates in use. Most of those are tiny
// or nearly the greatest, where ties, carries and borrows are.
func Times() *rapid.Generator[lattice.Time] {
	return rapid.Custom(func(t *rapid.T) (time lattice.Time) {
		for i := range lattice.MaxCoords {
			most := lattice.Max(i)
			coord := rapid.OneOf(rapid.Just[uint64](0), rapid.Uint64Max(2), rapid.Uint64Range(most-2, most), rapid.Uint64Max(most))
			time = time.With(i, coord.Draw(t, "coord"))
		}
		return time
	})
}

// SmallTimes gives times of depth coordinates, none greater than most, so that
// many are equal or ordered.
func SmallTimes(depth int, most uint64) *rapid.Generator[lattice.Time] {
	return rapid.Map(rapid.SliceOfN(rapid.Uint64Max(most), depth, depth), func(coords []uint64) lattice.Time {
		return lattice.Of(coords...)
	})
}

// LessEq is the product order, coordinate by coordinate.
func LessEq(t, u lattice.Time) bool {
	for i := range lattice.MaxCoords {
		if t.Coord(i) > u.Coord(i) {
			return false
		}
	}
	return true
}

// Compare is the lexicographic order, coordinate by coordinate.
func Compare(t, u lattice.Time) int {
	return slices.Compare(t.Coords(lattice.MaxCoords), u.Coords(lattice.MaxCoords))
}

// Minimal gives the times that have no other before them, by trying each pair.
func Minimal(times []lattice.Time) lattice.Antichain {
	var minimal lattice.Antichain
	for _, t := range times {
		if !slices.ContainsFunc(times, func(u lattice.Time) bool { return u != t && LessEq(u, t) }) {
			minimal = append(minimal, t)
		}
	}
	slices.SortFunc(minimal, Compare)
	return slices.Compact(minimal)
}
