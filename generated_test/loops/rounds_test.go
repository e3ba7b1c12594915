package loops

import (
	"slices"
	"sync/atomic"
	"testing"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
	"github.com/dfgen/dfgen/runtime/flow"
)

type (
	timed  = []fixture.Timed[int]
	wanted = map[string]timed
)

var small = plain.Map(fixture.Numbers(16), func(n int) int { return n % 9 })

// countdowns gives each number of small and all below it, each a round later.
func countdowns() (seen timed) {
	for _, r := range small {
		for round := range r.Record + 1 {
			seen = append(seen, fixture.At(flow.At(r.At.Epoch(), uint64(round)), r.Record-round)...)
		}
	}
	return seen
}

// leave keeps the first coordinates of each record's time.
func leave[T any](records []fixture.Timed[T], keep int) []fixture.Timed[T] {
	return plain.Move(records, func(at flow.Time, _ T) flow.Time {
		coords := make([]uint64, keep)
		for i := range coords {
			coords[i] = at.Coord(i)
		}
		return flow.At(coords...)
	})
}

// perScope applies f separately to the records whose times share their first coordinates.
func perScope[T any](records timed, keep int, f func(timed) []fixture.Timed[T]) (results []fixture.Timed[T]) {
	scopes := map[flow.Time]timed{}
	for i, r := range leave(records, keep) {
		scopes[r.At] = append(scopes[r.At], records[i])
	}
	for _, scope := range scopes {
		results = append(results, f(scope)...)
	}
	return results
}

func sums(records timed) timed { return plain.Map(plain.Gather(records), plain.Sum) }

func runningSums(records timed) timed {
	return plain.Values(plain.Running(records, plain.NoKey, plain.Sum))
}

func TestRecordsEnterAndLeaveALoop(t *testing.T) {
	seen := countdowns()
	harness.GivesEach(t, Countdown, small, harness.AnyOrder, wanted{
		"inside": seen, "outside": leave(seen, 1), "rounds": small,
		"sum of a round": sums(seen), "sum of an epoch": sums(leave(seen, 1)),
		"coordinates outside": plain.Map(sums(small), func(int) int { return 1 }),
	})
}

func TestLimit(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		for _, limit := range []int{1, 2, 7} {
			var seen, rest timed
			for _, r := range small {
				for round := range limit {
					seen = append(seen, fixture.At(flow.At(r.At.Epoch(), uint64(round)), r.Record+round)...)
				}
				rest = append(rest, fixture.At(flow.At(r.At.Epoch(), uint64(limit-1)), r.Record+limit)...)
			}
			got := fixture.Outputs[int]{}
			on.Run(Limited(numbers{Records: small}, limit, got.Named))
			harness.Each(t, harness.AnyOrder, got, wanted{"seen": seen, "rest": rest, "seen with the rest unread": seen})
		}
	})
}

func TestNegativeLimitIsAnError(t *testing.T) {
	err := harness.With(t, 1).Try(Limited(numbers{}, -1, fixture.Outputs[int]{}.Named))
	harness.Says(t, err, "rounds.df:", "feedback: ", "limit is -1")
}

func TestOneLoopAfterAnother(t *testing.T) {
	// The second loop's rounds are 0, 1, 3 and 5.
	harness.Gives(t, Relay, small, plain.Map(small, func(n int) int { return 8*n + 5 }))
}

func TestNestedLoops(t *testing.T) {
	var inner timed
	for _, r := range small {
		n := r.Record
		for outerRound := range uint64(2) {
			for round := range uint64(3) {
				inner = append(inner, fixture.At(flow.At(r.At.Epoch(), outerRound, round), n)...)
				n++
			}
			n *= 10
		}
	}
	harness.GivesEach(t, Nested, small, harness.AnyOrder, wanted{
		"inner": inner, "leaving both": leave(inner, 1),
		"entering both":         plain.Move(small, func(at flow.Time, _ int) flow.Time { return flow.At(at.Epoch(), 0, 0) }),
		"sum so far":            perScope(inner, 2, runningSums),
		"sum of an outer round": sums(leave(inner, 2)),
		"sum of an epoch":       sums(leave(inner, 1)),
	})
}

func TestFiveLoopsDeep(t *testing.T) {
	var want []fixture.Timed[int64]
	for i := range uint64(32) {
		want = append(want, fixture.At(flow.At(7, i&1, i>>1&1, i>>2&1, i>>3&1, i>>4), int64(3))...)
	}
	harness.Gives(t, Deepest, fixture.In(7, 1, 2, 3), want)
}

func TestLoopThatOutgrowsItsQueues(t *testing.T) {
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		var got fixture.Output[int64]
		on.Run(Doubling(19, got.Add))
		harness.AnyOrder(t, "leaves", got, fixture.In[int64](0, 1<<19))
	})
}

func TestLaterEpochFinishesItsLoopFirst(t *testing.T) {
	input := numbers{Records: slices.Concat(fixture.In(1, 0), fixture.In(2, 10, 20))}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var counts fixture.Output[int64]
		var left fixture.Output[int]
		// Epoch 1 stops only when epoch 2 has three rounds complete and two records out.
		var sightings atomic.Int32
		on.Run(Overlapping(input, func() bool { return sightings.Load() < 5 },
			func(at flow.Time, n int64) { counts.Add(at, n); sightings.Add(1) },
			func(at flow.Time, n int) { left.Add(at, n); sightings.Add(1) }))
		harness.AnyOrder(t, "counts", counts, []fixture.Timed[int64]{
			{At: flow.At(2, 0), Record: 2}, {At: flow.At(2, 1), Record: 2}, {At: flow.At(2, 2), Record: 2},
		})
		if len(left) != 3 || left[2].At != flow.At(1) {
			t.Fatalf("the records left the loop as %v, want epoch 1 last of three", left)
		}
		harness.AnyOrder(t, "epoch 2", left[:2], fixture.In(2, 12, 22))
	})
}
