package lattice_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/dfgen/dfgen/runtime/internal/property"
	"github.com/dfgen/dfgen/runtime/lattice"
)

func summaries(depth int) *rapid.Generator[lattice.Summary] {
	return rapid.Custom(func(t *rapid.T) lattice.Summary {
		return lattice.Summary{Keep: rapid.IntRange(1, depth).Draw(t, "keep"), Add: property.SmallTimes(depth, 2).Draw(t, "add")}
	})
}

func TestThenIsOnePathAfterAnother(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		first, second := summaries(lattice.MaxCoords).Draw(t, "first"), summaries(lattice.MaxCoords).Draw(t, "second")
		start := rapid.OneOf(property.SmallTimes(lattice.MaxCoords, 9), property.Times()).Draw(t, "start")
		both, ok := first.Then(second)
		if !ok {
			t.Fatal("small summaries overflowed")
		}
		// A round may overflow midway and then be dropped. The whole path then has a
		// result where its parts have none, which only holds a frontier back.
		if middle, ok := first.Apply(start); ok {
			want, wantOK := second.Apply(middle)
			if got, ok := both.Apply(start); ok != wantOK || ok && got != want {
				t.Fatalf("got %v, %v; want %v, %v", got, ok, want, wantOK)
			}
		}
	})
}

func TestThenReportsOverflow(t *testing.T) {
	for i := range lattice.MaxCoords {
		most := lattice.Summary{Keep: lattice.MaxCoords, Add: lattice.Time{}.With(i, lattice.Max(i))}
		if _, ok := most.Then(most); ok {
			t.Errorf("coordinate %d did not overflow", i)
		}
	}
}

func TestSummaryOrderIsTheOrderOfResults(t *testing.T) {
	const depth = 3
	property.Check(t, func(t *rapid.T) {
		list := rapid.SliceOfN(summaries(depth), 2, 6).Draw(t, "summaries")
		starts := []lattice.Time{{}, lattice.Of(9, 9, 9), property.SmallTimes(depth, 9).Draw(t, "start")}
		for _, a := range list {
			for _, b := range list {
				everLater := slices.ContainsFunc(starts, func(start lattice.Time) bool {
					byA, _ := a.Apply(start)
					byB, _ := b.Apply(start)
					return !property.LessEq(byA, byB)
				})
				if a.LessEq(b) == everLater {
					t.Fatalf("%v.LessEq(%v) = %v", a, b, a.LessEq(b))
				}
			}
		}
	})
}

func TestSummariesKeepTheMinimalOnes(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var set lattice.Summaries
		list := rapid.SliceOf(summaries(3)).Draw(t, "summaries")
		for i, s := range list {
			covered := slices.ContainsFunc(list[:i], func(earlier lattice.Summary) bool { return earlier.LessEq(s) })
			if set.Insert(s) == covered {
				t.Fatalf("Insert(%v) = %v", s, covered)
			}
		}
		for _, s := range list {
			minimal := !slices.ContainsFunc(list, func(other lattice.Summary) bool { return other != s && other.LessEq(s) })
			if slices.Contains(set, s) != minimal {
				t.Fatalf("the set is %v, and %v is minimal: %v", set, s, minimal)
			}
		}
	})
}
