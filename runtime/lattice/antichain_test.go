package lattice_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/dfgen/dfgen/runtime/internal/property"
	"github.com/dfgen/dfgen/runtime/lattice"
)

func TestWithKeepsTheMinimalTimesInOrder(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		depth := rapid.IntRange(1, lattice.MaxCoords).Draw(t, "depth")
		times := rapid.SliceOfN(property.SmallTimes(depth, 5), 1, 30).Draw(t, "times")
		var frontier lattice.Antichain
		for i, time := range times {
			frontier = frontier.With(time)
			if want := property.Minimal(times[:i+1]); !slices.Equal(frontier, want) {
				t.Fatalf("after %d times: got %v, want %v", i+1, frontier, want)
			}
		}
	})
}

// Each question to a frontier asks whether it allows some time of a kind, which
// in a small cube can be answered by trying them all.
func TestFrontierQuestionsAgreeWithASearch(t *testing.T) {
	const depth, side = 3, 4
	var cube []lattice.Time
	for i := range uint64(side * side * side) {
		cube = append(cube, lattice.Of(i/side/side, i/side%side, i%side))
	}
	property.Check(t, func(t *rapid.T) {
		frontier := property.Minimal(rapid.SliceOfN(property.SmallTimes(depth, side-1), 0, 5).Draw(t, "times"))
		scope := rapid.IntRange(0, depth).Draw(t, "scope")
		for _, at := range cube {
			var allows, precedes, enters bool
			for _, u := range cube {
				if slices.Equal(u.Coords(scope), at.Coords(scope)) &&
					slices.ContainsFunc(frontier, func(member lattice.Time) bool { return property.LessEq(member, u) }) {
					allows, precedes, enters = allows || u == at, precedes || property.Compare(u, at) < 0, true
				}
			}
			got := [...]bool{frontier.LessEq(at), frontier.Precedes(at, scope, false), frontier.Precedes(at, scope, true), frontier.Enters(at, scope)}
			if want := [...]bool{allows, precedes, precedes || allows, enters}; got != want {
				t.Fatalf("at %v, LessEq, Precedes, Precedes or equal and Enters are %v, want %v", at.In(depth), got, want)
			}
		}
	})
}
