package stable

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/flowtest"
)

func TestARollbackFindsAStepThatIsAboutToCarryOn(t *testing.T) {
	numbers := []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}
	flowtest.Run(t, func(t *testing.T, schedule *flowtest.Schedule) {
		s := &Stage{Direct: func(_ context.Context, step string, n int) error {
			if step == "second" && n%4 == 0 && n < 60 {
				return flow.Stabilize(errGlitch)
			}
			return nil
		}}
		harness.Must(t, schedule.Run(t.Context(), Crowded(numbers, s)))
		harness.Equal(t, "output", slices.Sorted(slices.Values(s.Shown)), numbers)
	}, flowtest.Workers(2, 3), flowtest.Schedules(60))
}

func TestAnInnerTimeoutOutlastsARollbackThatDoesNotReachIt(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		s := failing("outer", 1)
		fail := s.Direct
		s.Direct = func(ctx context.Context, step string, n int) error {
			if step == "inner" && n == 1 {
				<-ctx.Done()
			}
			return fail(ctx, step, n)
		}
		on.Run(Apart(s))
		harness.Equal(t, "calls", s.Calls, map[string]int{"outer": 2, "inner": 2})
	})
}

func TestASlowSinkDoesNotTimeOtherSectionsOut(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		const each = 100_000
		s := &Stage{Direct: func(_ context.Context, _ string, n int) error {
			time.Sleep(time.Duration(n) * time.Second)
			return nil
		}}
		out := make(chan int, 2*each)
		for range cap(out) {
			out <- 0
		}
		run := on.Start(Stalled([]int{each, each}, s, out))
		time.Sleep(20 * time.Second)
		for range cap(out) {
			<-out
		}
		run.Finish()
		harness.Equal(t, "records", len(out), 2*each)
	})
}

func TestSectionsThatGiveUpHaveEventTime(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		s := failing("step", 1, 3, 4)
		on.Run(Tallied([]int{1, 2, 3, 61}, s))
		harness.Equal(t, "counts", s.Shown, []int{2, 1})
	})
}

func TestNotificationsWithoutEndTimeOut(t *testing.T) {
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		s := new(Stage)
		on.Run(Endless(s))
		if len(s.Givings) != 1 {
			t.Fatalf("gave up %v", s.Givings)
		}
		harness.Wraps(t, s.Givings[0].Err, context.DeadlineExceeded)
	})
}

func TestWhatActedOnAFrontierRevertsWithWhatIsUpstream(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		s := failing("later", 1)
		on.Run(Fickle(s))
		harness.Equal(t, "counts", s.Shown, []int{2})
	})
}

func TestAMapInAnOpenWindowIsRestored(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		s := failing("step", 2)
		on.Run(Windowed([]int{2, 4, 6}, s))
		harness.Equal(t, "counts", s.Shown, []int{3})
	})
}

func TestSectionsAtOnceKeepToTheirOwnTimes(t *testing.T) {
	for name, use := range map[string]func(*flow.Op, *flow.Out[int], flow.Time){
		"EmitAt":   func(_ *flow.Op, out *flow.Out[int], at flow.Time) { out.EmitAt(at, 0) },
		"NotifyAt": func(op *flow.Op, _ *flow.Out[int], at flow.Time) { op.NotifyAt(at) },
		"HoldAt": func(_ *flow.Op, out *flow.Out[int], at flow.Time) {
			held := out.HoldAt(at)
			held.Emit(0)
			held.Drop()
		},
		"Downgrade": func(_ *flow.Op, out *flow.Out[int], at flow.Time) {
			held := out.Hold()
			held.Downgrade(at)
			held.Emit(0)
			held.Drop()
		},
	} {
		s, on := new(Stage), harness.With(t, 2)
		on.Run(Straying(func(op *flow.Op, out *flow.Out[int]) { use(op, out, op.Time()) }, s))
		harness.Equal(t, "counts", s.Shown, []int{1, 1})
		err := on.Try(Straying(func(op *flow.Op, out *flow.Out[int]) { use(op, out, flow.At(1)) }, s))
		harness.Locate(t, "Straying", "Acting(").Failed(t, err, name, "time 1 is after the section at 0", "concurrency:")
	}
}
