package durable

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

func numbers(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func TestFlatmapGoesOnFromWhereItPaused(t *testing.T) {
	j := newJob(t)
	for _, workers := range []int{1, 1, 3, 2} {
		j.crash(Endless([]int{0}, j.out), workers, j.committed(len(j.out.committed)+100))
	}
	j.cancel(Endless([]int{0}, j.out), 2, j.committed(len(j.out.committed)+100))
	j.crash(Endless([]int{0}, j.out), 1, j.committed(len(j.out.committed)+1))
	for i, line := range j.out.committed {
		if want := fmt.Sprint("count at 0: ", 1000*i); line != want {
			t.Fatalf("got %q, want %q", line, want)
		}
	}
}

func TestNumberThatAdvancedIsSentAfterARestore(t *testing.T) {
	const last = 1000
	j := newJob(t)
	for _, workers := range []int{1, 2, 1} {
		if j.crash(Stepped(&stepper{last: last}, j.out), workers, j.committed(len(j.out.committed)+10)) {
			t.Fatal("it finished before the crash")
		}
	}
	j.finish(Stepped(&stepper{last: last}, j.out), 2)
	var want []string
	for n := 1; n <= last; n++ {
		want = append(want, fmt.Sprintf("step at %d: %d", n, n))
	}
	j.gave(want...)
}

func TestLoopGoesOnFromItsRound(t *testing.T) {
	const rounds = 3000
	j := newJob(t)
	var latest, first atomic.Int64
	slow := func(round int) {
		if latest.Store(int64(round)); round%10 == 0 {
			time.Sleep(100 * time.Microsecond)
		}
	}
	var passed int64 // when the checkpoint before the last one ended
	if j.crash(Rounds(rounds, slow, j.out), 2, func() bool {
		enough := passed > 100
		if !enough {
			passed = latest.Load()
		}
		return enough
	}) {
		t.Fatal("no checkpoint fell inside the loop")
	}
	first.Store(-1)
	j.finish(Rounds(rounds, func(round int) { first.CompareAndSwap(-1, int64(round)) }, j.out), 3)
	if j.gave(fmt.Sprint("rounds at 0: ", rounds)); first.Load() < passed {
		t.Errorf("the loop went on from round %d, although a checkpoint came after round %d", first.Load(), passed)
	}
}

func TestCheckpointsCompleteWhileASinkIsHeldUp(t *testing.T) {
	const count = 100_000
	for _, how := range []string{"blocked", "slow"} {
		t.Run(how, func(t *testing.T) {
			j := newJob(t)
			quick, blocking := make([]int, count), make([]int, count)
			var heldUp atomic.Bool
			later := after(10)
			j.crash(Plain(numbers(count), func(n int) {
				if quick[n]++; how == "slow" && n >= 500 {
					heldUp.Store(true)
					time.Sleep(2 * time.Millisecond)
				}
			}, func(ctx context.Context, n int) {
				if how == "blocked" && n == 500 {
					heldUp.Store(true)
					<-ctx.Done()
					return
				}
				blocking[n]++
			}, j.out), 2, func() bool { return heldUp.Load() && later() })
			if taken := slices.Index(quick, 0); how == "slow" && taken > 5000 {
				t.Errorf("ten checkpoints waited for %d records, as if each let the sink finish its batch", taken)
			}
			j.finish(Plain(numbers(count), func(n int) { quick[n]++ }, func(_ context.Context, n int) { blocking[n]++ }, j.out), 3)
			if slices.Min(quick) == 0 || slices.Min(blocking) == 0 || len(j.out.committed) != count {
				t.Errorf("records were lost, or the two-phase sink has %d and not %d", len(j.out.committed), count)
			}
			if held := map[string][]int{"slow": quick, "blocked": blocking}[how]; slices.Max(held[:500]) > 1 {
				t.Error("the sink was given records again that it had taken before the checkpoint")
			}
		})
	}
}

func TestCancellingTakesALastCheckpoint(t *testing.T) {
	const count = 100_000
	j, calls := newJob(t), make([]int, count)
	for run, completed := 1, false; !completed; run++ {
		ctx, cancel := context.WithCancel(t.Context())
		err := j.run(ctx, Plain(numbers(count), func(n int) {
			if calls[n]++; n == run*10_000 {
				cancel()
			}
		}, func(context.Context, int) {}, j.out), 1+run%3, flow.CheckpointsIn(j.store, time.Hour))
		if cancel(); run == 1 {
			harness.Wraps(t, err, context.Canceled)
		}
		if completed = err == nil; !completed {
			harness.Wraps(t, err, context.Canceled)
		}
	}
	if slices.Min(calls) != 1 || slices.Max(calls) != 1 || len(j.out.committed) != count {
		t.Errorf("a plain sink got each record from %d to %d times, and a two-phase one %d in all", slices.Min(calls), slices.Max(calls), len(j.out.committed))
	}
}

func TestOpenSectionIsSavedAsOfItsStart(t *testing.T) {
	j, in := newJob(t), []int{1, 2, 3, 4, 5, 6}
	var open atomic.Bool
	later := after(5)
	j.crash(Section(in, func(ctx context.Context, total int) {
		if total == 10 {
			open.Store(true)
			<-ctx.Done()
		}
	}, j.out), 2, func() bool { return open.Load() && j.committed(2)() && later() })
	j.gave("total at 0: 1", "total at 0: 3")
	j.finish(Section(in, func(context.Context, int) {}, j.out), 3)
	j.gave("total at 0: 1", "total at 0: 3", "total at 1: 6", "total at 1: 10", "total at 2: 15", "total at 2: 21")
}

// The worker of the sink may have gone on by the time that another fails to save.
func TestStateThatCannotBeSavedEndsTheRun(t *testing.T) {
	zone := time.FixedZone("east", 3600)
	for key := range 20 {
		j := newJob(t)
		events := make([]event, 200_000)
		in := []*script{{events: events, quota: noQuota}, {events: events[:1]}}
		ended := make(chan error)
		go func() {
			ended <- j.try(Zoned(in, func(event) time.Time { return time.Unix(int64(key), 0).In(zone) }, j.out), 3)
		}()
		select {
		case err := <-ended:
			harness.Locate(t, "Zoned", "sum(").Failed(t, err, "UTC")
		case <-time.After(patience):
			t.Fatal("the run did not return")
		}
	}
}

// announcer is a plain sink that counts its calls.
type announcer struct{ written, done atomic.Int64 }

func (a *announcer) Write(context.Context, flow.Time, []string) error {
	a.written.Add(1)
	return nil
}

func (a *announcer) Done(flow.Time) { a.done.Add(1) }

// onePair gives one line, and then keeps its epoch open until it has a quota of two.
func onePair(quota int, out lines) *flow.Dataflow {
	return Paired(scripts([][]event{{{Key: 1}, {Key: 2}}}, quota, 0), out)
}

func TestDoneIsCalledForWhatWasWrittenBeforeARestore(t *testing.T) {
	j, out := newJob(t), new(announcer)
	j.cancel(onePair(1, out), 2, func() bool { return out.written.Load() > 0 })
	if j.finish(onePair(noQuota, out), 3); out.written.Load() != 1 || out.done.Load() != 1 {
		t.Errorf("Write was called %d times and Done %d, want once each", out.written.Load(), out.done.Load())
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	j := newJob(t)
	harness.Says(t, j.try(Store(nil, filepath.Join(t.TempDir(), "rows")), 1), `"durable dataflow"`)
	harness.Says(t, j.try(Totals(nil, j.out), 1, flow.CheckpointsIn(j.store, 0)), "must be positive")
}

func TestBroadcastRecordsThatWaitKeepTheirWorkers(t *testing.T) {
	j, later := newJob(t), after(2)
	var blocked, steps atomic.Int64
	j.crash(Copied([]int{1}, func(ctx context.Context, _ int) {
		blocked.Add(1)
		<-ctx.Done()
	}), 2, func() bool { return blocked.Load() == 2 && later() })
	step := func(context.Context, int) { steps.Add(1) }
	for _, workers := range []int{1, 3} {
		harness.Says(t, j.try(Copied([]int{1}, step), workers), "copies.inspect has records waiting that were broadcast to 2 workers")
	}
	j.finish(Copied([]int{1}, step), 2)
	j.finish(Copied([]int{1}, step), 3) // now that none waits
	harness.Equal(t, "the steps", steps.Load(), 2)
}
