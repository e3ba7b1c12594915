package joins

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/eventtime"
	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

type (
	number  = fixture.Timed[int]
	outputs = map[string][]number
)

// many has enough keys that an index stops numbering them.
func many() []number {
	random := rand.New(rand.NewPCG(1, 2))
	numbers := make([]number, 40_000)
	for i := range numbers {
		numbers[i] = number{At: flow.At(uint64(i / 20_000)), Record: random.IntN(30_000) - 100}
	}
	return numbers
}

// partners gives the numbers that would pair with another. Division rounds towards zero.
func partners(n int) []int {
	switch {
	case n == 0:
		return []int{-1, 1}
	case n == -1:
		return []int{0}
	case (n > 0) == isLeft(n):
		return []int{n + 1}
	}
	return []int{n - 1}
}

// matched gives the unmatched numbers, and the sum of the pairs at each time.
func matched(numbers []number, acrossTimes bool) outputs {
	times := map[int][]flow.Time{}
	for _, n := range numbers {
		times[n.Record] = append(times[n.Record], n.At)
	}
	want := outputs{"left": nil, "right": nil}
	for _, n := range numbers {
		alone := true
		for _, partner := range partners(n.Record) {
			for _, at := range times[partner] {
				if acrossTimes || at == n.At {
					alone, want["paired"] = false, append(want["paired"], fixture.In(max(at.Epoch(), n.At.Epoch()), n.Record)...)
				}
			}
		}
		if side := map[bool]string{true: "left", false: "right"}[isLeft(n.Record)]; alone {
			want[side] = append(want[side], n)
		}
	}
	want["paired"] = sums(want["paired"])
	return want
}

func sums(numbers []number) (totals []number) {
	byTime := map[flow.Time]int{}
	for _, n := range numbers {
		byTime[n.At] += n.Record
	}
	for at, total := range byTime {
		totals = append(totals, number{At: at, Record: total})
	}
	return totals
}

func TestUnmatchedRecordsKeepTheirTimes(t *testing.T) {
	numbers := fixture.Numbers(900)
	harness.GivesEach(t, EachTime, numbers, harness.AnyOrder, matched(numbers, false))
	harness.GivesEach(t, AllTimes, numbers, harness.AnyOrder, outputs{"right": sums(matched(numbers, true)["right"])})
}

func TestUnmatchedRecordsWaitOnlyForTheOtherStream(t *testing.T) {
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		stream, table, probe, got := new(flow.Feed[int]), new(flow.Feed[int]), new(flow.Probe), fixture.Outputs[int]{}
		running, ctx := on.Start(Strangers(stream, table, got.Named, probe)), t.Context()
		harness.Must(t, errors.Join(stream.Send(ctx, 1, 2, 4, 8), stream.Advance(1), table.Send(ctx, 2, 32)))
		// The table's last record is for one that is by now waiting.
		time.Sleep(5 * time.Millisecond)
		harness.Must(t, errors.Join(table.Advance(5), table.Send(ctx, 4)))
		table.Close()
		harness.Must(t, probe.Wait(ctx, flow.At(0)))
		harness.Must(t, errors.Join(stream.Send(ctx, 4, 16, 32, 64), stream.Advance(2), probe.Wait(ctx, flow.At(1))))
		stream.Close()
		running.Finish()
		want := slices.Concat(fixture.In(0, 9), fixture.In(1, 80))
		harness.Each(t, harness.InOrder, got, outputs{"left": want, "right": want})
	})
}

func TestManyKeys(t *testing.T) {
	script := fixture.Script[int]{Records: many()}
	eachTime, allTimes := matched(script.Records, false), matched(script.Records, true)
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[int]{}
		on.Run(EachTime(script, got.Named))
		harness.Each(t, harness.AnyOrder, got, eachTime)
		clear(got)
		on.Run(AllTimes(script, got.Named))
		on.Run(Summed(script, got.Named))
		harness.Each(t, harness.AnyOrder, got, outputs{"right": sums(allTimes["right"]), "paired": allTimes["paired"]})
	})
}

func TestAnAggregateBehindAJoinIsWholeAtEachTime(t *testing.T) {
	numbers := fixture.Numbers(4000)
	harness.GivesEach(t, Summed, numbers, harness.AnyOrder, outputs{"paired": matched(numbers, true)["paired"]})
}

func TestUnmatchedRecordsWaitForALoopToEnd(t *testing.T) {
	harness.Gives(t, Unreached, slices.Concat(fixture.In(0, 1, 2, 3, 4, 16), fixture.In(1, 2, 4), fixture.In(2, 1, 2, 4, 8, 16, 5)),
		slices.Concat(fixture.In(0, 3, 16), fixture.In(1, 2, 4), fixture.In(2, 5)))
}

func TestUnmatchedRecordsCanGoRoundALoop(t *testing.T) {
	harness.Gives(t, Raised, slices.Concat(fixture.In(0, 0, 2, 4, 6, 7, 8), fixture.In(1, 0, 3)), slices.Concat(fixture.In(0, 6, 6, 6), fixture.In(1, 2)))
}

func TestUnmatchedRecordsComeAtTheEndOfEachWindow(t *testing.T) {
	events := eventtime.Jumbled(1, 300)
	for _, slide := range []time.Duration{20, 10} {
		const size = 20
		want := outputs{}
		for _, e := range events {
			for start := (e.At - size) / slide * slide; start <= e.At; start += slide {
				inWindow := func(other eventtime.Event) bool { return start <= other.At && other.At < start+size }
				pairs := func(other eventtime.Event) bool {
					return inWindow(other) && other.Key == e.Key && isLeft(other.ID) != isLeft(e.ID)
				}
				if side := map[bool]string{true: "left", false: "right"}[isLeft(e.ID)]; inWindow(e) && !slices.ContainsFunc(events, pairs) {
					want[side] = append(want[side], eventtime.Stamp(start+size-1, e.ID)...)
				}
			}
		}
		harness.Everywhere(t, func(t *testing.T, on harness.Env) {
			got := fixture.Outputs[int]{}
			on.Run(Windowed(eventtime.Deal(events), size, slide, got.Named))
			harness.Each(t, harness.AnyOrder, got, want)
		})
	}
}

// The sizes are those at which an index packs its slices, and a combiner adds in batches.
func TestLargeStateIsReadInEveryRound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	nodes, received, want := make([]node, 40_000), map[int]int{}, 0
	for i := range nodes {
		nodes[i].id = i
		for range random.IntN(12) {
			l := link{random.IntN(500_000) - 10, int8(random.IntN(9))}
			nodes[i].links, received[l.to] = append(nodes[i].links, l), received[l.to]+int(l.weight)
		}
	}
	for to, total := range received {
		want += to * total * total
	}
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		var got fixture.Output[int]
		on.Run(Spread(nodes, got.Add))
		harness.AnyOrder(t, "totals", got, fixture.In(0, want, want, want, want, want))
	})
}

func TestAJoinGivesTheSlicesThatItWasGiven(t *testing.T) {
	all := fixture.Upto(40_000)
	rows := make([][]int, len(all))
	for i := range rows {
		rows[i] = all[i : i+1]
	}
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		var got fixture.Output[int64]
		on.Run(Unmoved(rows, got.Add))
		harness.AnyOrder(t, "pairs", got, fixture.In(0, int64(4*len(rows))))
	})
}
