package pipelines

import (
	"slices"
	"testing"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestEachUseHasItsOwnTypesAndArguments(t *testing.T) {
	harness.GivesEach(t, func(in numbers, out fixture.Sinks[string]) *flow.Dataflow { return Types(in, "#", out) },
		slices.Concat(fixture.In(0, 1, 1, 3, 4, 5), fixture.In(2, 2)), harness.InOrder, map[string][]fixture.Timed[string]{
			"numbers":  slices.Concat(fixture.In(0, "#1"), fixture.In(2, "#2")),
			"booleans": slices.Concat(fixture.In(0, "#big true", "#big false"), fixture.In(2, "#big false")),
		})
}

func halved(n, limit int) int {
	for n >= limit {
		n /= 2
	}
	return n
}

func TestNestingLoopsAndKeys(t *testing.T) {
	all := fixture.Numbers(200)
	keyed := plain.Values(plain.Aggregate(all, func(n int) int { return n % 3 }, plain.Sum))
	harness.GivesEach(t, Shapes, all, harness.AnyOrder, map[string][]fixture.Timed[int]{
		"nested":    plain.Map(all, func(n int) int { return n * 3 * 2 * -2 * -3 }),
		"two loops": plain.Map(all, func(n int) int { return halved(halved(n, 100)*7, 10) }),
		"in a loop": plain.Map(all, func(n int) int { return halved(halved(n, 50)*3, 50) * 3 }),
		"no key":    plain.Map(plain.Gather(all), plain.Sum),
		"key in":    keyed,
		"key out":   keyed,
	})
}

func TestArgumentsAreEvaluatedOnceARun(t *testing.T) {
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		var totals []int
		calls := 0
		dataflow := Once(fixture.Upto(5), func() int { calls++; return calls }, func(n int) { totals = append(totals, n) })
		on.Run(dataflow)
		on.Run(dataflow)
		harness.Equal(t, "totals", totals, []int{10 * 2 * 1, 10 * 3 * 2})
	})
}

func TestAPanicIsPlacedInThePipeline(t *testing.T) {
	harness.Says(t, harness.With(t, 2).Try(Dividing([]int{0})), "uses.df:32:", "divide by zero")
}
