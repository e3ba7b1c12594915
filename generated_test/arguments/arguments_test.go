package arguments

import (
	"cmp"
	"slices"
	"testing"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
	"github.com/dfgen/dfgen/runtime/flow"
)

var (
	readings = func() (list []fixture.Timed[Reading]) {
		for _, n := range fixture.Numbers(100) {
			list = append(list, fixture.At(n.At, Reading{int(n.At.Epoch()), n.Record})...)
		}
		return list
	}()
	script = fixture.Script[Reading]{Records: readings}
	levels = plain.Map(readings, level)
)

// allGive checks that every sink of a dataflow gets the same records.
func allGive[T any](t *testing.T, dataflow func(fixture.Script[Reading], fixture.Sinks[T]) *flow.Dataflow, same harness.Comparison[T], want []fixture.Timed[T]) {
	t.Helper()
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[T]{}
		on.Run(dataflow(script, got.Named))
		if len(got) == 0 {
			t.Fatal("no sink was asked for")
		}
		for form, output := range got {
			same(t, form, *output, want)
		}
	})
}

func TestMap(t *testing.T) { allGive(t, Maps, harness.AnyOrder, levels) }

func TestSpellings(t *testing.T) { allGive(t, Spellings, harness.AnyOrder, levels) }

func TestAChangeToItStaysInItsArgument(t *testing.T) { allGive(t, Changes, harness.AnyOrder, levels) }

func TestFilter(t *testing.T) {
	want, _ := plain.Partition(readings, odd)
	allGive(t, Filters, harness.AnyOrder, want)
}

func TestFlatMap(t *testing.T) {
	allGive(t, FlatMaps, harness.AnyOrder, plain.FlatMap(readings, Reading.Steps))
}

func TestExchange(t *testing.T) { allGive(t, Exchanges, harness.AnyOrder, readings) }

func atLevel(_ flow.Time, r Reading) flow.Time { return flow.At(uint64(r.Level())) }

func TestDelay(t *testing.T) { allGive(t, Delays, harness.AnyOrder, plain.Move(readings, atLevel)) }

func TestKey(t *testing.T) {
	allGive(t, Keys, harness.AnyOrder, plain.Aggregate(readings, level, plain.Count))
}

func TestSum(t *testing.T) {
	allGive(t, Sums, harness.AnyOrder, plain.Map(plain.Gather(levels), plain.Sum))
}

func TestMin(t *testing.T) {
	allGive(t, Minima, harness.AnyOrder, plain.Map(plain.Gather(levels), slices.Min))
}

func TestMax(t *testing.T) {
	allGive(t, Maxima, harness.AnyOrder, plain.Map(plain.Gather(levels), slices.Max))
}

func TestReduceAndFold(t *testing.T) {
	allGive(t, Folds, harness.AnyOrder, plain.Map(plain.Gather(levels), plain.Sum))
}

// ranked orders readings by level, upwards (1) or downwards (-1), and then by number.
func ranked(list []Reading, direction int) []Reading {
	return slices.SortedFunc(slices.Values(list), func(a, b Reading) int {
		return cmp.Or(direction*cmp.Compare(a.Level(), b.Level()), cmp.Compare(a.N, b.N))
	})
}

func TestTop(t *testing.T) {
	want := plain.FlatMap(plain.Gather(readings), func(list []Reading) []Reading { return ranked(list, -1)[:5] })
	allGive(t, Tops, harness.InOrder, want)
}

func TestSort(t *testing.T) {
	want := plain.FlatMap(plain.Gather(readings), func(list []Reading) []Reading { return ranked(list, 1) })
	allGive(t, Sorts, harness.InOrder, want)
}

func TestInspectAndSink(t *testing.T) {
	const forms = 13
	var want int64
	for _, l := range levels {
		want += forms * int64(l.Record)
	}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var tally Tally
		var got fixture.Output[Reading]
		on.Run(Inspections(script, &tally, got.Add))
		harness.AnyOrder(t, "passed on", got, readings)
		harness.Equal(t, "tally", tally.sum.Load(), want)
	})
}

func TestValueIsEvaluatedOnceARun(t *testing.T) {
	counts := plain.Map(plain.Gather(readings), func(list []Reading) int { return len(list) })
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		calls, got := 0, fixture.Outputs[int]{}
		dataflow := Constants(script, func() int { calls++; return 3 }, got.Named)
		for run := range 2 {
			harness.Equal(t, "calls so far", calls, 2*run)
			on.Run(dataflow)
			harness.Each(t, harness.AnyOrder, got, map[string][]fixture.Timed[int]{
				"sum": plain.Map(counts, func(n int) int { return 3 * n }), "key": counts, "untyped": counts,
			})
		}
	})
}
