package eventtime

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
	"github.com/dfgen/dfgen/runtime/flow"
)

func inTimeOrder(events []Event) []Event {
	return slices.SortedFunc(slices.Values(events), func(a, b Event) int { return cmp.Compare(a.At, b.At) })
}

const forever = time.Hour

func scanned(events []Event, ttl time.Duration) (results []fixture.Timed[seen]) {
	counts, written := map[int]int{}, map[int]time.Duration{}
	for _, e := range inTimeOrder(events) {
		if e.At-written[e.Key] >= ttl {
			counts[e.Key] = 0
		}
		results = append(results, Stamp(e.At, seen{e.Key, counts[e.Key]})...)
		counts[e.Key]++
		written[e.Key] = e.At
	}
	return results
}

func TestScan(t *testing.T) {
	events := Jumbled(2, 400)
	var keyless, even []Event
	var failed []fixture.Timed[seen]
	for _, e := range events {
		if keyless = append(keyless, Event{At: e.At}); e.ID%2 == 0 {
			even = append(even, e)
		} else {
			failed = append(failed, Stamp(e.At, seen{Key: e.Key})...)
		}
	}
	keyed := scanned(events, forever)
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[seen]{}
		on.Run(Scans(Deal(events), got.Named))
		harness.Each(t, harness.AnyOrder, got, map[string][]fixture.Timed[seen]{
			"keyed": keyed, "blocking": keyed, "with time": keyed, "no key": scanned(keyless, forever),
			"ttl": scanned(events, 9), "fallible": scanned(even, forever), "failed": failed,
		})
	})
}

func TestScanInALoopTakesTimesInLexicographicOrder(t *testing.T) {
	numbers, counts := fixture.Numbers(100), map[int]int{}
	var want []fixture.Timed[seen]
	for _, epoch := range plain.Gather(plain.ByTime(numbers)) {
		for round := range uint64(3) {
			for _, n := range epoch.Record {
				want = append(want, fixture.At(flow.At(epoch.At.Epoch(), round), seen{n % 5, counts[n%5]})...)
				counts[n%5]++
			}
		}
	}
	harness.Gives(t, ScanInLoop, numbers, want)
}

func TestScanDoesNotWaitForItsEpochToEnd(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		in, out := make(chan int), make(chan int)
		run := on.Start(RunningTotal(in, out))
		for n := range 20 {
			in <- n
			harness.Equal(t, "total", <-out, n*(n+1)/2)
		}
		close(in)
		run.Finish()
	})
}

func TestLookup(t *testing.T) {
	// Of two rows with one key and time, either may be the latest.
	events, taken := Jumbled(3, 300), map[Event]bool{}
	rows := slices.DeleteFunc(Jumbled(4, 300)[30:], func(row Event) bool {
		row.ID = 0
		known := taken[row]
		taken[row] = true
		return known
	})
	found, missed, sorted := map[string][]fixture.Timed[pair]{}, map[string][]fixture.Timed[int64]{}, inTimeOrder(rows)
	for name, ttl := range map[string]time.Duration{"lasting": forever, "expiring": 9} {
		var misses []fixture.Timed[Event]
		for _, e := range events {
			live := slices.DeleteFunc(slices.Clone(sorted), func(row Event) bool { return row.Key != e.Key || row.At > e.At || e.At-row.At >= ttl })
			if len(live) == 0 {
				misses = append(misses, Stamp(e.At, e)...)
			} else {
				found[name] = append(found[name], Stamp(e.At, pair{Key: e.Key, Left: e, Right: live[len(live)-1]})...)
			}
		}
		missed[name] = counted(misses)
	}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		pairs, misses := fixture.Outputs[pair]{}, fixture.Outputs[int64]{}
		on.Run(Lookups(Deal(events), Deal(rows), 9, pairs.Named, misses.Named))
		harness.Each(t, harness.AnyOrder, pairs, found)
		harness.Each(t, harness.AnyOrder, misses, missed)
	})
}

func TestJoinWithin(t *testing.T) {
	left, right := Jumbled(5, 300), Jumbled(6, 300)
	for _, span := range []time.Duration{0, 7} {
		near := func(a, b Event) bool { return a.Key == b.Key && (a.At-b.At).Abs() <= span }
		alone := func(events, others []Event) (unmatched []fixture.Timed[Event]) {
			for _, e := range events {
				if !slices.ContainsFunc(others, func(other Event) bool { return near(e, other) }) {
					unmatched = append(unmatched, Stamp(e.At+span, e)...)
				}
			}
			return unmatched
		}
		var want []fixture.Timed[pair]
		for _, l := range left {
			for _, r := range right {
				if near(l, r) {
					want = append(want, Stamp(max(l.At, r.At), pair{Key: l.Key, Left: l, Right: r})...)
				}
			}
		}
		harness.Everywhere(t, func(t *testing.T, on harness.Env) {
			var pairs fixture.Output[pair]
			unmatched := fixture.Outputs[Event]{}
			on.Run(Near(Deal(left), Deal(right), span, pairs.Add, unmatched.Named))
			harness.AnyOrder(t, "pairs", pairs, want)
			harness.Each(t, harness.InOrder, unmatched, map[string][]fixture.Timed[Event]{"left": alone(left, right), "right": alone(right, left)})
		})
	}
}

func TestClosedWindowsAndExpiredKeysAreFreed(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		feed, key := new(flow.Feed[Event]), 0
		run := on.Start(Forgetful(feed))
		heapAfter := func(batches int) uint64 {
			batch := make([]Event, 500)
			for range batches {
				for i := range batch {
					batch[i] = Event{Key: key, At: time.Duration(key / 50 * 200)}
					key++
				}
				harness.Must(t, feed.Send(t.Context(), batch...))
				synctest.Wait()
			}
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			return stats.HeapAlloc
		}
		// One operator that kept its keys would need 24 bytes for each of 50,000.
		if start, end := heapAfter(40), heapAfter(100); end > start+1<<20 {
			t.Errorf("the heap grew from %d to %d bytes", start, end)
		}
		feed.Close()
		run.Finish()
	})
}

func TestLookupInATableWithoutEventTime(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var found, missed fixture.Output[int]
		on.Run(Static(Deal([]Event{{1, 1, -5}, {2, 2, 5}}), []Event{{ID: 8, Key: 1}, {ID: 9, Key: 1}}, found.Add, missed.Add))
		harness.AnyOrder(t, "the last row", found, Stamp(-5, 9))
		harness.AnyOrder(t, "missed", missed, Stamp(5, 2))
	})
}

func TestLookupOfManyBatchesAtTheLastEpoch(t *testing.T) {
	const records = 50_000
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		var sum fixture.Output[int64]
		on.Run(AtTheEnd(make([]int, records), sum.Add))
		harness.AnyOrder(t, "the rows' sum", sum, fixture.In[int64](math.MaxUint64, 2*records))
	})
}

func TestABlockingScanHoldsNoResultBack(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		var seconds []int
		started := time.Now()
		on.Run(SlowScan(fixture.Upto(8), func(_ context.Context, _ *int, n int) int {
			time.Sleep(time.Second)
			return n
		}, func(int) { seconds = append(seconds, int(time.Since(started).Seconds())) }))
		harness.Equal(t, "fake seconds", seconds, []int{1, 2, 3, 4, 5, 6, 7, 8})
	})
}

func TestScanByOrdersTheRecordsOfOneTime(t *testing.T) {
	// Times that are centuries apart differ in every digit that a batch is sorted by.
	random, events := rand.New(rand.NewPCG(1, 1)), make([]Event, 6000)
	for i := range events {
		if events[i] = (Event{i, random.IntN(3), time.Duration(random.Int64() >> 1 >> random.IntN(63))}); i%4 == 3 {
			events[i].At = -events[i-1].At
		}
	}
	var want []fixture.Timed[seen]
	for i, e := range slices.SortedFunc(slices.Values(events), func(a, b Event) int { return cmp.Or(cmp.Compare(a.At, b.At), b.Key-a.Key, a.ID-b.ID) }) {
		want = append(want, Stamp(e.At, seen{e.ID, i})...)
	}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var got fixture.Output[seen]
		on.Run(InOrder(Deal(events), got.Add))
		harness.Equal(t, "results", got, want)
	})
}
