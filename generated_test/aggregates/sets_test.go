package aggregates

import (
	"slices"
	"testing"
	"testing/synctest"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestDistinct(t *testing.T) {
	unique := func(list []int) []int { return slices.Compact(slices.Sorted(slices.Values(list))) }
	digits, values := plain.Map(all, lastDigit), plain.FlatMap(epochs, unique)
	harness.GivesEach(t, Distinct, all, harness.AnyOrder, map[string][]fixture.Timed[int]{
		"values": values, "records that cannot be compared": values, "values ever": plain.FirstSightings(all),
		"keys": plain.FlatMap(plain.Gather(digits), unique), "keys ever": plain.FirstSightings(digits),
	})
}

func TestJoin(t *testing.T) {
	input := fixture.Numbers(240)
	low, high := plain.Partition(input, func(n int) bool { return n < 500 })
	remainder := func(n int) int { return n % 50 }
	always := func(_, _ flow.Time) bool { return true }
	eachEpoch := plain.Join(low, high, remainder, func(a, b flow.Time) bool { return a == b })
	harness.GivesEach(t, Joins, input, harness.AnyOrder, map[string][]fixture.Timed[pair]{
		"each epoch": eachEpoch, "with a port": eachEpoch, "with nothing": nil,
		"over all": plain.Join(low, high, remainder, always), "with itself": plain.Join(low, low, remainder, always),
	})
}

func TestJoinOfDifferentTypes(t *testing.T) {
	type named = flow.Joined[int, string, int]
	ant, bee := named{Key: 3, Left: "ant", Right: 3}, named{Key: 3, Left: "bee", Right: 3}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var got fixture.Output[named]
		on.Run(Names([]string{"ant", "wasp", "bee"}, []int{3, 5, 3}, got.Add))
		harness.AnyOrder(t, "pairs", got, fixture.In(0, ant, ant, bee, bee))
	})
}

func TestOnlyAggregatesWaitForTheirEpoch(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		feed, first, pairs, sums := new(flow.Feed[int]), make(chan int, 9), make(chan pair, 9), make(chan int, 9)
		run := on.Start(Eager(feed, first, pairs, sums))
		harness.Must(t, feed.Send(t.Context(), 2, 3, 3))
		synctest.Wait()
		harness.Equal(t, "outputs of distinct, join and sum", []int{len(first), len(pairs), len(sums)}, []int{2, 2, 0})
		harness.Must(t, feed.Advance(1))
		harness.Equal(t, "sum", <-sums, 8)
		feed.Close()
		run.Finish()
	})
}
