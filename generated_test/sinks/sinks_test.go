package sinks

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
	"github.com/dfgen/dfgen/runtime/flow"
)

var (
	all       = fixture.Numbers(400)
	script    = numbers{Records: all}
	errBroken = errors.New("broken")
)

func allRecord(t *testing.T, dataflow func(numbers, []Recorder) *flow.Dataflow, same harness.Comparison[int], want []fixture.Timed[int]) {
	t.Helper()
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		recorders := make([]Recorder, 8)
		on.Run(dataflow(script, recorders))
		for i := range recorders {
			same(t, fmt.Sprint("sink ", i), recorders[i].records, want)
		}
	})
}

func TestSinksGetEveryRecordOneCallAtATime(t *testing.T) {
	allRecord(t, Untimed, harness.AnyOrder, plain.Move(all, func(flow.Time, int) flow.Time { return flow.At(0) }))
}

func TestSinksSeeOneSplitInOrder(t *testing.T) {
	allRecord(t, Timed, func(t *testing.T, what string, got, want []fixture.Timed[int]) {
		t.Helper()
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %.200s, want %.200s", what, fmt.Sprint(got), fmt.Sprint(want))
		}
	}, all)
}

func TestASinkIsNotCalledAfterItsError(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		const last = 250
		calls := 0
		err := on.Try(Failing(script, func(int) error {
			if calls++; calls == last {
				return errBroken
			}
			return nil
		}))
		if !errors.Is(err, errBroken) || calls != last {
			t.Errorf("got %v after %d calls, want %v after %d", err, calls, errBroken, last)
		}
	})
}

// Time stands still unless the workers that wait for their turn are durably blocked.
func TestASlowSinkLetsAFakeClockRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		err := Failing(script, func(int) error { time.Sleep(time.Second); return nil }).Run(t.Context(), flow.Workers(4))
		if want := time.Duration(len(all)) * time.Second; err != nil || time.Since(start) != want {
			t.Errorf("got %v after %v, want success after %v", err, time.Since(start), want)
		}
	})
}

func TestChannelGetsRecordsInOrderAndStaysOpen(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		records, out := fixture.Upto(1500), make(chan int)
		run := on.Start(ToChannel(records, out))
		for _, want := range records {
			if got := <-out; got != want {
				t.Fatalf("got %d, want %d", got, want)
			}
		}
		run.Finish()
		select {
		case _, open := <-out:
			t.Errorf("the channel is ready after the run (open: %v)", open)
		default:
		}
	})
}

func TestNilSinksAreErrors(t *testing.T) {
	on := harness.With(t, 2)
	harness.Locate(t, "ToChannel", "sink(").Failed(t, on.Try(ToChannel(nil, nil)), "nil")
	harness.Locate(t, "Lockstep", "sink(").Failed(t, on.Try(Lockstep(new(flow.Feed[int]), func(int) {}, nil)), "nil")
}

func TestDoneFollowsEachTimesRecords(t *testing.T) {
	var rounds []fixture.Timed[int]
	for round := range uint64(3) {
		rounds = append(rounds, plain.Move(all, func(at flow.Time, _ int) flow.Time { return flow.At(at.Epoch(), round) })...)
	}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		check := func(dataflow func(numbers, *Journal) *flow.Dataflow, want []fixture.Timed[int]) {
			var journal Journal
			on.Run(dataflow(script, &journal))
			harness.AnyOrder(t, "records", journal.records, want)
			var times []flow.Time
			for _, group := range plain.Gather(want) {
				times = append(times, group.At)
			}
			harness.AnyOrder(t, "times done", fixture.In(0, journal.done...), fixture.In(0, times...))
			for i, at := range journal.done {
				if slices.ContainsFunc(journal.done[:i], at.LessEq) {
					t.Errorf("Done(%v) came late: %v", at, journal.done)
				}
			}
			harness.Equal(t, "calls of Close", journal.closes, 1)
		}
		check(ToJournal, all)
		check(RoundsToJournal, rounds)
	})
}

func TestDoneComesAsSoonAsItsTimeIsComplete(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		feed, journal := new(flow.Feed[int]), new(Journal)
		run := on.Start(FeedToJournal(feed, journal))
		harness.Must(t, feed.Send(t.Context(), 1))
		synctest.Wait()
		harness.Equal(t, "records and times done", []int{len(journal.records), len(journal.done)}, []int{1, 0})
		harness.Must(t, feed.Advance(5))
		harness.Must(t, feed.Send(t.Context(), 2))
		synctest.Wait()
		harness.Equal(t, "times done", fmt.Sprint(journal.done), "[0]")
		run.Cancel()
		harness.Equal(t, "times done after cancelling", fmt.Sprint(journal.done), "[0]")
		harness.Equal(t, "calls of Close", journal.closes, 1)
	})
}

func TestWriterWithNoRecordsIsStillClosed(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var journal Journal
		on.Run(ToJournal(numbers{}, &journal))
		harness.Equal(t, "calls of Done and Close", []int{len(journal.done), journal.closes}, []int{0, 1})
	})
}

func TestErrorsFromAWriter(t *testing.T) {
	errFull := errors.New("the disk is full")
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		for _, journal := range []*Journal{{writeErr: errBroken}, {closeErr: errFull}, {writeErr: errBroken, closeErr: errFull}} {
			err := on.Try(ToJournal(script, journal))
			harness.Locate(t, "ToJournal", "sink(").Failed(t, err)
			harness.Equal(t, "has Write's error", errors.Is(err, errBroken), journal.writeErr != nil)
			harness.Equal(t, "has Close's error", errors.Is(err, errFull), journal.closeErr != nil)
			harness.Equal(t, "called Done", len(journal.done) > 0, journal.writeErr == nil)
			harness.Equal(t, "calls of Close", journal.closes, 1)
		}
	})
}

func TestOneValueAsTwoSinks(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var pointer, value Shared
		var function, blocking Recorder
		on.Run(Twice(script, &pointer, Handle{&value}, function.timed, blocking.blockingTimed))
		twice := slices.Repeat(all, 2)
		harness.AnyOrder(t, "pointer", pointer.records, twice)
		harness.AnyOrder(t, "value", value.records, twice)
		harness.AnyOrder(t, "function", function.records, twice)
		harness.AnyOrder(t, "blocking function", blocking.records, twice)
		harness.Equal(t, "calls of Close", []int{pointer.closes, value.closes}, []int{1, 1})
	})
}

func TestSinksOfAWiderType(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := make(chan any, 4)
		send := func(record any) { got <- record }
		on.Run(Wider(send, got, send))
		close(got)
		harness.Equal(t, "records", []any{<-got, <-got, <-got, <-got}, []any{1, 1, 1, nil})
	})
}

func TestBlockedCallsStallNoWorker(t *testing.T) {
	want := map[string][]fixture.Timed[int]{}
	for _, name := range []string{"map", "inspect", "filter", "flatmap", "sequence", "literal", "key", "sum", "fold"} {
		want[name] = fixture.In(0, 45)
	}
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		barrier, free, freeSums, got := make(Barrier), new(flow.Feed[int]), make(chan int), fixture.Outputs[int]{}
		run := on.Start(Blocked(barrier, free, freeSums, got.Named))
		synctest.Wait()
		harness.Must(t, free.Send(t.Context(), fixture.Upto(100)...))
		free.Close()
		harness.Equal(t, "the free chain's sum", <-freeSums, 4950)
		close(barrier)
		run.Finish()
		harness.Each(t, harness.AnyOrder, got, want)
	})
}

func TestBlockedSinkDoesNotHoldUpItsNeighbour(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		var got fixture.Output[int]
		run := on.Start(Beside(make(Barrier), got.Add))
		synctest.Wait()
		harness.InOrder(t, "the plain sink", got, fixture.In(0, 0, 1, 2))
		run.Cancel()
	})
}
