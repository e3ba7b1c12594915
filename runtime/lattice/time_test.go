package lattice_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/dfgen/dfgen/runtime/internal/property"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// pairs draws two times. One is often made from the other, since two drawn
// apart are seldom ordered.
func pairs(t *rapid.T) (a, b lattice.Time) {
	a, b = property.Times().Draw(t, "a"), property.Times().Draw(t, "b")
	for i := range lattice.MaxCoords {
		if rapid.IntRange(0, 3).Draw(t, "shared") > 0 {
			b = b.With(i, a.Coord(i))
		}
	}
	return a, b
}

func requireCoords(t *rapid.T, what string, got lattice.Time, coord func(i int) uint64) {
	t.Helper()
	want := make([]uint64, lattice.MaxCoords)
	for i := range want {
		want[i] = coord(i)
	}
	// Times are compared with ==, so stray bits matter even if no coordinate shows them.
	if !slices.Equal(got.Coords(len(want)), want) || got != lattice.Of(want...) {
		t.Fatalf("%s = %v, want %v", what, got.In(len(want)), want)
	}
}

func TestWithChangesOneCoordinate(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		a := property.Times().Draw(t, "a")
		for changed := range lattice.MaxCoords {
			value := rapid.Uint64Max(lattice.Max(changed)).Draw(t, "value")
			want := a.Coords(lattice.MaxCoords)
			want[changed] = value
			requireCoords(t, "With", a.With(changed, value), func(i int) uint64 { return want[i] })
		}
		if epoch := rapid.Uint64().Draw(t, "epoch"); a.WithEpoch(epoch) != a.With(0, epoch) || a.Epoch() != a.Coord(0) {
			t.Fatal("the epoch is not coordinate 0")
		}
	})
}

func TestWithRefusesWhatDoesNotFit(t *testing.T) {
	for i, value := range map[int]uint64{2: 1 << 31, 5: math.MaxUint64, lattice.MaxCoords: 0} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("With(%d, %d) did not panic", i, value)
				}
			}()
			lattice.Time{}.With(i, value)
		}()
	}
}

func TestOrders(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		a, b := pairs(t)
		if got := a.LessEq(b); got != property.LessEq(a, b) {
			t.Fatalf("LessEq = %v", got)
		}
		if want := property.Compare(a, b); a.Compare(b) != want || a.Before(b) != (want < 0) {
			t.Fatalf("Compare = %d and Before = %v, want %d", a.Compare(b), a.Before(b), want)
		}
	})
}

func TestJoinAndMeet(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		a, b := pairs(t)
		requireCoords(t, "Join", a.Join(b), func(i int) uint64 { return max(a.Coord(i), b.Coord(i)) })
		requireCoords(t, "Meet", a.Meet(b), func(i int) uint64 { return min(a.Coord(i), b.Coord(i)) })
	})
}

func TestPlusAddsOrOverflows(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		a, b := property.Times().Draw(t, "a"), property.Times().Draw(t, "b")
		// Each coordinate is tried alone too, or one overflow would hide another.
		addends := []lattice.Time{b}
		for i := range lattice.MaxCoords {
			addends = append(addends, lattice.Time{}.With(i, b.Coord(i)))
		}
		for _, b := range addends {
			fits := true
			for i := range lattice.MaxCoords {
				fits = fits && b.Coord(i) <= lattice.Max(i)-a.Coord(i)
			}
			if sum, ok := a.Plus(b); ok != fits {
				t.Fatalf("adding %v: ok = %v", b.In(lattice.MaxCoords), ok)
			} else if ok {
				requireCoords(t, "Plus", sum, func(i int) uint64 { return a.Coord(i) + b.Coord(i) })
			}
		}
	})
}

func TestNextStopsAtTheGreatestValue(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		a := property.Times().Draw(t, "a")
		for i := range lattice.MaxCoords {
			next, ok := a.Next(i)
			if ok != (a.Coord(i) < lattice.Max(i)) || ok && next != a.With(i, a.Coord(i)+1) {
				t.Fatalf("Next(%d) = %v, %v", i, next.In(lattice.MaxCoords), ok)
			}
		}
	})
}

func TestPrefixAndSuffixDivideATime(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		a := property.Times().Draw(t, "a")
		for n := range lattice.MaxCoords + 1 {
			prefix := lattice.Of(a.Coords(n)...)
			requireCoords(t, "Prefix", a.Prefix(n), prefix.Coord)
			requireCoords(t, "Suffix", a.Suffix(n), func(i int) uint64 { return a.Coord(i) - prefix.Coord(i) })
			if prefix.Scalar() != (prefix == lattice.Of(prefix.Epoch())) {
				t.Fatalf("%v: Scalar = %v", prefix.In(lattice.MaxCoords), prefix.Scalar())
			}
		}
	})
}

func TestScopedTimeShowsTheCoordinatesInUse(t *testing.T) {
	for want, scoped := range map[string]lattice.Scoped{
		"0":         {},
		"3":         lattice.Of(3).In(1),
		"(3, 0, 7)": lattice.Of(3, 0, 7).In(3),
	} {
		if got := scoped.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEpochsKeepInstantsAndTheirOrder(t *testing.T) {
	first := time.Date(lattice.FirstYear, 1, 1, 0, 0, 0, 0, time.UTC)
	end := time.Date(lattice.LastYear+1, 1, 1, 0, 0, 0, 0, time.UTC)
	instants := rapid.Map(rapid.Int64Range(first.UnixNano(), end.UnixNano()-1), func(n int64) time.Time { return time.Unix(0, n) })
	property.Check(t, func(t *rapid.T) {
		a, b := instants.Draw(t, "a"), instants.Draw(t, "b")
		epochA, okA := lattice.EpochOf(a)
		epochB, okB := lattice.EpochOf(b)
		if !okA || !okB || !lattice.Wall(epochA).Equal(a) || (epochA < epochB) != a.Before(b) {
			t.Fatalf("the epochs are %d (%v) and %d (%v)", epochA, okA, epochB, okB)
		}
	})
	for _, outside := range []time.Time{first.Add(-1), end, {}} {
		if _, ok := lattice.EpochOf(outside); ok {
			t.Errorf("%v has an epoch", outside)
		}
	}
}
