package simulation

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/flowtest"
)

// This is the sample in flowtest's documentation.
func TestTotals(t *testing.T) {
	flowtest.Run(t, func(t *testing.T, s *flowtest.Schedule) {
		var got []int
		err := s.Run(t.Context(), Totals([]int{1, 2, 3}, func(n int) { got = append(got, n) }))
		if err != nil || !slices.Equal(got, []int{6}) {
			t.Errorf("got %v, %v", got, err)
		}
	})
}

// byEpoch is a sink that keeps each epoch's records.
type byEpoch[T any] map[uint64][]T

func (b byEpoch[T]) add(at flow.Time, record T) { b[at.Epoch()] = append(b[at.Epoch()], record) }

// eachEpoch gives what f makes of each epoch of the counters.
func eachEpoch[T any](f func(numbers []int) T) byEpoch[T] {
	results := byEpoch[T]{}
	for epoch := range epochs {
		var numbers []int
		for i := range splits * perEpoch {
			numbers = append(numbers, epoch*splits*perEpoch+i)
		}
		results.add(flow.At(uint64(epoch)), f(numbers))
	}
	return results
}

func TestAggregatesWaitForEveryWorker(t *testing.T) {
	want := eachEpoch(func(numbers []int) int {
		var sums [3]int
		for _, n := range numbers {
			sums[n%3] += n
		}
		return sums[0]*sums[0] + sums[1]*sums[1] + sums[2]*sums[2]
	})
	flowtest.Run(t, func(t *testing.T, s *flowtest.Schedule) {
		got := byEpoch[int]{}
		harness.Must(t, s.Run(t.Context(), Stages(got.add)))
		harness.Equal(t, "the results", got, want)
	}, flowtest.Schedules(500))
}

func TestNotificationsInALoopComeAfterTheirRecords(t *testing.T) {
	want := eachEpoch(func(numbers []int) (halvings int64) {
		for _, n := range numbers {
			halvings += int64(bits.Len(uint(n)))
		}
		return halvings
	})
	flowtest.Run(t, func(t *testing.T, s *flowtest.Schedule) {
		got := byEpoch[int64]{}
		harness.Must(t, s.Run(t.Context(), Steps(got.add)))
		harness.Equal(t, "the results", got, want)
	}, flowtest.Schedules(500))
}

// history runs a dataflow that three goroutines talk to, and tells which worker
// had each record, in what order and when.
func history(t *testing.T, s *flowtest.Schedule) string {
	const each = 8
	var (
		feed       flow.Feed[int]
		ticks, out = make(chan int), make(chan int)
		got, want  []int
		events     strings.Builder
		others     sync.WaitGroup
	)
	others.Go(func() {
		defer feed.Close()
		for n := range each {
			if err := errors.Join(feed.Advance(uint64(n/2)), feed.Send(t.Context(), n)); err != nil {
				t.Error(err)
			}
		}
	})
	others.Go(func() {
		defer close(ticks)
		for n := range each {
			time.Sleep(300 * time.Microsecond)
			ticks <- each + n
		}
	})
	others.Go(func() {
		for n := range 2 * each {
			got, want = append(got, <-out), append(want, n)
		}
	})
	harness.Must(t, s.Run(t.Context(), Served(&feed, ticks, notesTo(&events), out)))
	others.Wait()
	harness.Equal(t, "the records", slices.Sorted(slices.Values(got)), want)
	return events.String()
}

// drawnHistory is history for a dataflow whose helper goroutine has work to do
// while a worker steps.
func drawnHistory(t *testing.T, s *flowtest.Schedule) string {
	var events strings.Builder
	harness.Must(t, s.Run(t.Context(), Drawn(notesTo(&events))))
	return events.String()
}

func notesTo(events *strings.Builder) func(worker, n int) {
	return func(worker, n int) { fmt.Fprintln(events, worker, n, time.Now().Nanosecond()) }
}

func TestASeedReplaysAndOthersDiffer(t *testing.T) {
	for name, history := range map[string]func(*testing.T, *flowtest.Schedule) string{"served": history, "drawn": drawnHistory} {
		t.Run(name, func(t *testing.T) {
			histories := map[uint64]string{}
			flowtest.Run(t, func(t *testing.T, s *flowtest.Schedule) { histories[s.Seed()] = history(t, s) }, flowtest.Schedules(200))
			t.Setenv("FLOWTEST_SCHEDULES", "") // it would override the option below
			for seed, want := range histories {
				flowtest.Run(t, func(t *testing.T, s *flowtest.Schedule) {
					harness.Equal(t, "the replay", history(t, s), want)
				}, flowtest.Seed(seed), flowtest.Schedules(1))
			}
			if different := len(slices.Compact(slices.Sorted(maps.Values(histories)))); 2*different <= len(histories) {
				t.Errorf("%d schedules gave only %d different histories", len(histories), different)
			}
		})
	}
}

func TestSinksThatShareASlowWriter(t *testing.T) {
	flowtest.Run(t, func(t *testing.T, s *flowtest.Schedule) {
		var writer SlowWriter
		harness.Must(t, s.Run(t.Context(), Shared([]int{1, 2}, &writer)))
		harness.Equal(t, "the records", slices.Sorted(slices.Values(writer.Written)), []int{-2, -1, 1, 2})
	})
}

func TestErrorsAreThoseOfARealRun(t *testing.T) {
	flowtest.Run(t, func(t *testing.T, s *flowtest.Schedule) {
		harness.Says(t, s.Run(t.Context(), Leaky()), "simulation.df:", "Hoarder", "at time 0 was never dropped", "can never finish")
		harness.Says(t, s.Run(t.Context(), Totals([]int{1}, func(int) { panic("on purpose") })), "simulation.df:", "panic: on purpose")
		harness.Says(t, s.Run(t.Context(), Totals([]int{1}, func(int) { runtime.Goexit() })), "Goexit was called")

		busy, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		harness.Wraps(t, s.Run(busy, Endless()), context.DeadlineExceeded)

		idle, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		harness.Wraps(t, s.Run(idle, neverFed()), context.DeadlineExceeded)
	}, flowtest.Schedules(40))
}

// neverFed waits on a feed that nobody closes.
func neverFed() *flow.Dataflow {
	ticks := make(chan int)
	close(ticks)
	return Served(new(flow.Feed[int]), ticks, nil, make(chan int))
}

func TestRunsCannotOverlap(t *testing.T) {
	flowtest.Run(t, func(t *testing.T, s *flowtest.Schedule) {
		var inner error
		harness.Must(t, s.Run(t.Context(), Totals([]int{1}, func(int) { inner = s.Run(t.Context(), Endless()) })))
		harness.Says(t, inner, "one dataflow at a time")
	}, flowtest.Schedules(1))
}

// A step can be suspended while it ends one scope, and the frontier can then pass
// times of the next. About one schedule in 2,000 does that.
func TestScopeEndsOnlyAfterItsLastTime(t *testing.T) {
	flowtest.Run(t, func(t *testing.T, s *flowtest.Schedule) {
		var records uint64
		twoAnEpoch := func(c *flow.Control) int {
			if records == 40 {
				c.Stop()
			}
			c.AdvanceTo(flow.At(records/2, (records+1)/2))
			records++
			return 0
		}
		err := s.Run(t.Context(), RunningCounts(twoAnEpoch, func(at flow.Time, n int64) {
			if want := 1 + at.Coord(1) - at.Coord(0); uint64(n) != want {
				t.Errorf("at %v: got %d, want %d", at, n, want)
			}
		}))
		if err != nil {
			t.Error(err)
		}
	}, flowtest.Schedules(6000))
}
