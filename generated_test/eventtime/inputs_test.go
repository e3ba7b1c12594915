package eventtime

import (
	"math"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
	"github.com/dfgen/dfgen/runtime/flow"
)

func counted[T any](records []fixture.Timed[T]) []fixture.Timed[int64] {
	return plain.Map(plain.Gather(records), plain.Count[T])
}

func TestLatenessIsPerSplit(t *testing.T) {
	splits := Deal(Jumbled(1, 600))
	for _, lateness := range []time.Duration{0, 5, flow.Unsorted} {
		want := map[string][]fixture.Timed[Event]{}
		for _, split := range splits {
			greatest := -time.Hour
			for e := range split {
				if greatest = max(greatest, e.At); greatest-e.At > lateness {
					want["late"] = append(want["late"], Stamp(greatest-lateness, e)...)
				} else {
					want["on time"] = append(want["on time"], Stamp(e.At, e)...)
				}
			}
		}
		harness.Equal(t, "some are late", len(want["late"]) > 0, lateness != flow.Unsorted)
		harness.Everywhere(t, func(t *testing.T, on harness.Env) {
			got, counts := fixture.Outputs[Event]{}, fixture.Outputs[int64]{}
			on.Run(Lateness(splits, lateness, got.Named, counts.Named))
			for _, name := range []string{"on time", "late"} {
				harness.AnyOrder(t, name, *got[name], want[name])
				harness.AnyOrder(t, "counts "+name, *counts[name], counted(want[name]))
			}
		})
	}
}

func date(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

func TestWhatNobodyReadsStopsTheRun(t *testing.T) {
	site := harness.Locate(t, "Strict", "input(")
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		site.Failed(t, on.Try(Strict([]time.Time{date(2020, 1, 2), date(2020, 1, 1)}, time.Hour)), "2020-01-01", "late", "lateness:")
		for _, outside := range []time.Time{{}, date(1700, 1, 1).Add(-1), date(2201, 1, 1)} {
			site.Failed(t, on.Try(Strict([]time.Time{outside}, 0)), "1700 to 2200")
		}
		site.Failed(t, on.Try(Strict(nil, -1)), "lateness is -1ns")
		on.Run(Strict([]time.Time{date(2201, 1, 1).Add(-1), date(1700, 1, 1)}, flow.Unsorted))
	})
}

func TestDecodeComesBeforeTime(t *testing.T) {
	day := func(year int, month time.Month, day int, records ...string) []fixture.Timed[string] {
		return Stamp(date(year, month, day).Sub(Instant(0)), records...)
	}
	lines := []string{"1700-01-01", "1969-12-31", "junk", "2201-01-01", "1699-12-31", "1969-12-30", "1969-12-29", "2200-12-31"}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[string]{}
		on.Run(Decoded(lines, got.Named))
		harness.Each(t, harness.InOrder, got, map[string][]fixture.Timed[string]{
			"on time": slices.Concat(day(1700, 1, 1, "1 Jan 1700"), day(1969, 12, 30, "30 Dec 1969"),
				day(1969, 12, 31, "31 Dec 1969"), day(2200, 12, 31, "31 Dec 2200")),
			"late":   day(1969, 12, 30, "29 Dec 1969"),
			"failed": day(1969, 12, 30, "junk", "2201-01-01", "1699-12-31"),
		})
	})
}

func TestAFailedTimeGivesTheRawRecord(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[string]{}
		on.Run(Stamped([]string{"first", "3", "junk", "4"}, got.Named))
		harness.Each(t, harness.InOrder, got, map[string][]fixture.Timed[string]{
			"on time": slices.Concat(Stamp(3, "3ns"), Stamp(4, "4ns")),
			"failed":  slices.Concat(fixture.In(0, "first"), Stamp(3, "junk")),
		})
	})
}

func TestDecodeFillsInARecord(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[string]{}
		on.Run(Unmarshalled([][]byte{[]byte("1970-01-01T00:00:00.000000003Z"), []byte("junk")}, got.Named))
		harness.Each(t, harness.InOrder, got, map[string][]fixture.Timed[string]{"on time": Stamp(3, "1970-01-01"), "failed": Stamp(3, "junk")})
	})
}

func TestDecodeWithoutTime(t *testing.T) {
	harness.GivesEach(t, OnlyDecoded, slices.Concat(fixture.In(0, "60s", "x"), fixture.In(3, "y", "1000ms")), harness.AnyOrder,
		map[string][]fixture.Timed[string]{
			"decoded": slices.Concat(fixture.In(0, "1m0s"), fixture.In(3, "1s")),
			"failed":  slices.Concat(fixture.In(0, "x"), fixture.In(3, "y")),
		})
}

// ids is a sink that a test may read while the run goes on.
type ids chan int

func (c ids) add(e Event) { c <- e.ID }

// sinceLastAsked waits for the run to come to rest.
func (c ids) sinceLastAsked() (list []int) {
	for synctest.Wait(); len(c) > 0; {
		list = append(list, <-c)
	}
	slices.Sort(list)
	return list
}

func TestASilentSplitFollowsTheOthersAndThenTheClock(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		busy, silent, out, late := new(flow.Feed[Event]), new(flow.Feed[Event]), make(ids, 9), make(ids, 9)
		run := on.Start(Live([]*flow.Feed[Event]{busy, silent}, 4*time.Second, out.add, late.add))
		send := func(feed *flow.Feed[Event], id int, at time.Duration) {
			harness.Must(t, feed.Send(t.Context(), Event{ID: id, At: at}))
		}
		send(busy, 1, 10)
		time.Sleep(3 * time.Second)
		send(busy, 2, 20)
		harness.Equal(t, "before the split is idle", out.sinceLastAsked(), nil)
		time.Sleep(2500 * time.Millisecond)
		harness.Equal(t, "once it follows the other", out.sinceLastAsked(), []int{1})
		send(silent, 3, 19)
		send(silent, 4, 20)
		harness.Equal(t, "late", late.sinceLastAsked(), []int{3})
		time.Sleep(6 * time.Second)
		harness.Equal(t, "once both follow the clock", out.sinceLastAsked(), []int{2, 4})
		send(busy, 5, time.Since(Instant(0))-2*time.Second)
		send(busy, 6, time.Since(Instant(0)))
		busy.Close()
		silent.Close()
		run.Finish()
		harness.Equal(t, "behind the clock", late.sinceLastAsked(), []int{5})
		harness.Equal(t, "level with the clock", out.sinceLastAsked(), []int{6})
	})
}

func TestASplitWithUnreadRecordsIsNotSilent(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		events, work, late := new(flow.Feed[Event]), new(flow.Feed[time.Duration]), make(ids, 9)
		run := on.Start(Busy(events, work, late.add))
		synctest.Wait()
		harness.Must(t, work.Send(t.Context(), 5*time.Second))
		synctest.Wait()
		harness.Must(t, events.Send(t.Context(), Event{ID: 1}))
		events.Close()
		work.Close()
		run.Finish()
		harness.Equal(t, "late", late.sinceLastAsked(), nil)
	})
}

func TestASortedInputIsNotReadFarAhead(t *testing.T) {
	t.Run("long splits", func(t *testing.T) { readsSorted(t, 20, 100_000, 200_000) })
	t.Run("short splits", func(t *testing.T) { readsSorted(t, 200, 5_000, 100_000) })
}

func readsSorted(t *testing.T, splits, each, mostPerWorker int) {
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		var read atomic.Int64
		var in Splits
		readOf := make([]atomic.Int64, splits)
		beyondSlowest := func() int64 {
			beyond := read.Load()
			for split := range readOf {
				n := readOf[split].Load()
				if beyond -= n; n < int64(each) {
					break
				}
			}
			return beyond
		}
		for split := range splits {
			in = append(in, func(yield func(Event) bool) {
				for i := 0; i < each && yield(Event{At: time.Duration(split*each+i) / 100 * 100}); i++ {
					readOf[split].Add(1)
					if read.Add(1)%1000 != 0 {
						continue
					}
					if beyond, most := beyondSlowest(), int64(on.Workers*mostPerWorker); beyond > most {
						t.Errorf("%d records were read beyond the slowest split, want at most %d", beyond, most)
						return
					}
				}
			})
		}
		var done, lead int64
		on.Run(Sorted(in, func(count int64) {
			done += count
			lead = max(lead, read.Load()-done)
		}))
		harness.Equal(t, "records", done, int64(splits*each))
		// The slowest split never pauses. While the sink's worker is off its core, that can be each other worker's in turn.
		if most := int64(on.Workers*mostPerWorker + (on.Workers+1)*each); lead > most {
			t.Errorf("%d records were read ahead of the sink, want at most %d", lead, most)
		}
	})
}

func TestOneGoroutineMayFillOneFeedBeforeAnother(t *testing.T) {
	events := make([]Event, 300_000)
	for i := range events {
		events[i].At = time.Duration(i / 100 * 100)
	}
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		feeds, total := []*flow.Feed[Event]{{}, {}}, 0
		run := on.Start(Fed(feeds, func(count int64) { total += int(count) }))
		for _, feed := range feeds {
			harness.Must(t, feed.Send(t.Context(), events...))
			feed.Close()
		}
		run.Finish()
		harness.Equal(t, "records", total, 2*len(events))
	})
}

func TestInstantsThatAreIntegers(t *testing.T) {
	first, last := date(1700, 1, 1).Unix(), date(2201, 1, 1).Unix()-1
	at := func(second int64, records ...int64) []fixture.Timed[int64] {
		return Stamp(time.Duration(second)*time.Second, records...)
	}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[int64]{}
		on.Run(Counted([]int64{first - 1, first, -1, 0, last, last + 1, math.MaxInt64}, nil, got.Named))
		harness.Each(t, harness.AnyOrder, got, map[string][]fixture.Timed[int64]{
			"read":        slices.Concat(at(first, first), at(-1, -1), at(0, 0), at(last, last)),
			"failed":      fixture.In(0, first-1, last+1, math.MaxInt64),
			"delayed":     slices.Concat(at(first+60, first), at(59, -1), at(60, 0)),
			"not delayed": at(last, last),
		})
		harness.Says(t, on.Try(Counted(nil, []uint64{math.MaxUint64}, got.Named)), "1700 to 2200", "unit:")
	})
}

func TestManySplitsAreReadSlowestFirst(t *testing.T) {
	const splits = 2000
	var in Splits
	var order []int
	for i := range splits {
		place := i * 7919 % splits
		in = append(in, func(yield func(Event) bool) {
			if at := time.Duration(place); yield(Event{At: at}) {
				order = append(order, place)
			}
		})
	}
	harness.With(t, 1).Run(Sorted(in, func(int64) {}))
	harness.Equal(t, "the order in which they ended", order, fixture.Upto(splits))
}
