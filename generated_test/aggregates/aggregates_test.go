package aggregates

import (
	"iter"
	"maps"
	"math"
	"net/netip"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
)

var (
	all    = fixture.Numbers(600)
	script = numbers{Records: all}
	epochs = plain.Gather(all)
)

// wanted gives the results of each aggregate, by the name of its sink. The least is
// above zero and the greatest below, so neither can come from a zero accumulator.
func wanted[T any](results func(aggregate func([]int) int) []fixture.Timed[T]) map[string][]fixture.Timed[T] {
	sums := results(plain.Sum)
	return map[string][]fixture.Timed[T]{
		"count": results(func(list []int) int { return len(list) }),
		"min":   results(func(list []int) int { return slices.Min(list) + 1 }),
		"max":   results(func(list []int) int { return -slices.Min(list) - 1 }),
		"sum":   sums, "reduce": sums, "fold": sums, "merging fold": sums,
	}
}

func TestWhole(t *testing.T) {
	want := wanted(func(f func([]int) int) []fixture.Timed[int] { return plain.Map(epochs, f) })
	want["nothing"] = nil
	harness.GivesEach(t, Whole, all, harness.AnyOrder, want)
}

func TestPerKey(t *testing.T) {
	want := wanted(func(f func([]int) int) []fixture.Timed[byKey] { return plain.Aggregate(all, lastDigit, f) })
	harness.GivesEach(t, PerKey, all, harness.AnyOrder, want)
}

func TestOverAllEmitsOnlyChanges(t *testing.T) {
	// The last epoch changes a count and not its sum.
	input := slices.Concat(all, fixture.In(20, 0, 0))
	want := wanted(func(f func([]int) int) []fixture.Timed[byKey] { return plain.Running(input, lastDigit, f) })
	harness.GivesEach(t, Running, input, harness.AnyOrder, want)
}

func TestOverAllWithNoKey(t *testing.T) {
	input := slices.Concat(fixture.In(0, 0), fixture.In(1, 2, 3), fixture.In(2, 4, -4), fixture.In(7, -5))
	harness.Gives(t, RunningWhole, input, slices.Concat(fixture.In(0, 0), fixture.In(1, 5), fixture.In(7, 0)))
}

func TestOverAllTakesEpochsInOrder(t *testing.T) {
	want := slices.Concat(fixture.In(1, []int{1}), fixture.In(2, []int{1, 2, 2}), fixture.In(5, []int{1, 2, 2, 5}))
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var got fixture.Output[[]int]
		on.Run(InTimeOrder([]int{5, 2, 1, 2}, got.Add))
		harness.AnyOrder(t, "output", got, want)
	})
}

func TestEmittedSliceDoesNotChange(t *testing.T) {
	// Epoch 1 inserts into spare capacity, and epoch 2 changes nothing.
	input := slices.Concat(fixture.In(0, 5, 7, 9), fixture.In(1, 1), fixture.In(2, 7), fixture.In(3, 6))
	want := slices.Concat(fixture.In(0, set{5, 7, 9}), fixture.In(1, set{1, 5, 7, 9}), fixture.In(3, set{1, 5, 6, 7, 9}))
	harness.GivesEach(t, GrowingSets, input, harness.AnyOrder, map[string][]fixture.Timed[set]{"plain": want, "merging": want})
}

func TestEmittedMapAndPointerDoNotChange(t *testing.T) {
	type snapshot struct {
		bins  map[int]int
		total int
	}
	var soFar histogram
	want := plain.Map(epochs, func(list []int) snapshot {
		for _, n := range list {
			soFar.add(n)
		}
		return snapshot{maps.Clone(soFar.bins), *soFar.total}
	})
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[histogram]{}
		on.Run(GrowingHistograms(script, got.Named))
		for _, name := range []string{"plain", "merging"} {
			harness.AnyOrder(t, name, plain.Map(*got[name], func(h histogram) snapshot { return snapshot{h.bins, *h.total} }), want)
		}
	})
}

func TestKeyLastsThroughFilterInspectAndMerge(t *testing.T) {
	small, large := plain.Partition(all, func(n int) bool { return n < 500 })
	sums := func(records []fixture.Timed[int]) []fixture.Timed[byKey] {
		return plain.Aggregate(records, lastDigit, plain.Sum)
	}
	harness.GivesEach(t, LastingKeys, all, harness.AnyOrder, map[string][]fixture.Timed[byKey]{
		"filter": sums(small), "rest": sums(large), "merge": sums(all), "keyed again": sums(all),
	})
}

func TestValueTypes(t *testing.T) {
	sums := plain.Map(epochs, plain.Sum)
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var (
			count   fixture.Output[int64]
			wrapped fixture.Output[uint8]
			half    fixture.Output[float64]
			longest fixture.Output[time.Duration]
			first   fixture.Output[string]
		)
		on.Run(ValueTypes(script, count.Add, wrapped.Add, half.Add, longest.Add, first.Add))
		harness.AnyOrder(t, "count", count, plain.Map(epochs, plain.Count))
		harness.AnyOrder(t, "uint8", wrapped, plain.Map(sums, func(n int) uint8 { return uint8(n) }))
		harness.AnyOrder(t, "float64", half, plain.Map(sums, func(n int) float64 { return float64(n) / 2 }))
		harness.AnyOrder(t, "duration", longest, plain.Map(epochs, func(list []int) time.Duration { return time.Duration(slices.Max(list)) }))
		harness.AnyOrder(t, "string", first, plain.Map(plain.Gather(plain.Map(all, strconv.Itoa)), slices.Min))
	})
}

func TestFloatExtremesDoNotDependOnOrder(t *testing.T) {
	nan, negativeZero := math.NaN(), math.Copysign(0, -1)
	input := slices.Concat(fixture.In(0, 0, negativeZero, 0, 0), fixture.In(1, 1, nan, 3, 2), fixture.In(2, 4.0, 5))
	harness.GivesEach(t, FloatExtremes, input, harness.AnyOrder, map[string][]fixture.Timed[float64]{
		"min":        slices.Concat(fixture.In(0, negativeZero), fixture.In(1, nan), fixture.In(2, 4.0)),
		"max":        slices.Concat(fixture.In(0, 0.0), fixture.In(1, nan), fixture.In(2, 5.0)),
		"max so far": slices.Concat(fixture.In(0, 0.0), fixture.In(1, nan)),
	})
}

func TestFoldSeesOneSplitInOrder(t *testing.T) {
	harness.Gives(t, Appended, all, plain.Group(all, lastDigit))
}

func TestSumsStayRightAsKeysStopAndStartRepeating(t *testing.T) {
	var records []int
	want := map[int]int{}
	for _, keys := range []int{10, 150_000, 3, 1000} {
		for i := range 150_000 {
			records = append(records, i%keys)
			want[i%keys] += 2
		}
	}
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		got := map[int]int{}
		on.Run(Phases([]iter.Seq[int]{slices.Values(records), slices.Values(records)}, func(sum byKey) { got[sum.Key] = sum.Value }))
		if !maps.Equal(got, want) {
			t.Errorf("the sums differ: got %d keys, want %d", len(got), len(want))
		}
	})
}

func TestAccumulatorKeepsAnotherPackagesValuesIntact(t *testing.T) {
	first, second := netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("192.0.2.2")
	harness.Gives(t, Addresses, slices.Concat(fixture.In(0, first), fixture.In(1, second)),
		slices.Concat(fixture.In(0, []netip.Addr{first}), fixture.In(1, []netip.Addr{first, second})))
}

func TestAggregatesOfInstants(t *testing.T) {
	early, late := time.Unix(1, 0).In(time.FixedZone("east", 3600)), time.Unix(2, 0).UTC()
	harness.GivesEach(t, Span, fixture.In(0, late, early, late, early), harness.AnyOrder, map[string][]fixture.Timed[time.Time]{
		"min": fixture.In(0, early), "max": fixture.In(0, late),
	})
}
