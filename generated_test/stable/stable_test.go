package stable

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

var errGlitch = errors.New("glitch")

// failing has some calls of a step stabilize. Each first lets all else come to rest.
func failing(step string, calls ...int) *Stage {
	return &Stage{Direct: func(_ context.Context, name string, n int) error {
		if name != step || !slices.Contains(calls, n) {
			return nil
		}
		time.Sleep(time.Second)
		return flow.Stabilize(errGlitch)
	}}
}

func TestThePapersFigures(t *testing.T) {
	both := map[string]int{"S1": 2, "S2": 2, "S2 ends": 2, "S3": 4}
	for name, c := range map[string]struct {
		figure  func(*Stage) *flow.Dataflow
		failing string
		calls   map[string]int
	}{
		"1a":         {Figure1a, "S2 ends", both},
		"1b":         {Figure1b, "S2 ends", both},
		"1a, unsent": {Figure1a, "S2", map[string]int{"S1": 1, "S2": 2, "S2 ends": 1, "S3": 2}},
		"8, in g":    {Figure8, "g ends", map[string]int{"f": 1, "h": 2, "h ends": 2, "g": 4, "g ends": 2}},
		"8, in h":    {Figure8, "h ends", map[string]int{"f": 1, "h": 2, "h ends": 2, "g": 4, "g ends": 2}},
	} {
		t.Run(name, func(t *testing.T) {
			// On one worker, each operator has one instance, as each thread has in the paper.
			synctest.Test(t, func(t *testing.T) {
				s := failing(c.failing, 1)
				harness.With(t, 1).Run(c.figure(s))
				harness.Equal(t, "calls", s.Calls, c.calls)
			})
			harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
				s := failing(c.failing, 1)
				on.Run(c.figure(s))
				harness.Equal(t, "output", slices.Sorted(slices.Values(s.Shown)), []int{1, 2})
				if s.Calls["f"] > 1 {
					t.Error("f was run again")
				}
			})
		})
	}
}

func TestStateIsRestoredAndCompensationsRunNewestFirst(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		s := failing("total", 2)
		on.Run(Retried([]int{1, 10, 100}, s, 1, 1, time.Hour))
		harness.Equal(t, "totals", s.Shown, []int{1, 11, 111})
		harness.Equal(t, "compensations", s.Undone, []string{"total 2", "read 2"})
	})
}

func TestASectionThatGivesUpLeavesNoTrace(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		s := failing("total", 2, 3)
		on.Run(Retried([]int{1, 10, 100}, s, 1, 1, time.Hour))
		harness.Equal(t, "totals", s.Shown, []int{1, 101})
		if len(s.Givings) != 1 || s.Givings[0].Record.Epoch() != 1 {
			t.Fatalf("gave up %v", s.Givings)
		}
		harness.Wraps(t, s.Givings[0].Err, errGlitch)
	})
}

func TestBackoffDoubles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		harness.With(t, 2).Run(Retried([]int{1}, failing("total", 1, 2, 3), 3, 2*time.Second, time.Hour))
		harness.Equal(t, "time taken", time.Since(start), (3+2+4+8)*time.Second)
	})
}

func TestATimeoutEndsTheCallAndRedoesTheSection(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		s := &Stage{Direct: func(ctx context.Context, step string, n int) error {
			if step == "total" && n%2 == 1 {
				<-ctx.Done()
			}
			return ctx.Err()
		}}
		start := time.Now()
		on.Run(Retried([]int{1, 10}, s, 1, 1, time.Second))
		harness.Equal(t, "totals", s.Shown, []int{1, 11})
		harness.Equal(t, "time taken", time.Since(start), 2*(time.Second+1))
	})
}

func TestGivingUpUnreadStopsTheRun(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		s := failing("step", 1, 2)
		err := on.Try(Unread(s))
		harness.Wraps(t, err, errGlitch)
		harness.Says(t, err, "options.df:", "gave up after 1 retries")
		harness.Equal(t, "compensations", s.Undone, []string{"step 1", "step 2"})
	})
}

func TestOutsideABlockStabilizeIsAnOrdinaryError(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		s := failing("step", 1)
		harness.Wraps(t, on.Try(Outside(s)), errGlitch)
		harness.Equal(t, "compensations", s.Undone, nil)
	})
}

func TestASectionThatIsOpenWhenTheRunEndsIsCompensated(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		s := &Stage{Direct: func(ctx context.Context, step string, n int) error {
			if step == "total" && n == 2 {
				<-ctx.Done()
			}
			return nil
		}}
		run := on.Start(Retried([]int{1, 10}, s, 1, 1, time.Hour))
		synctest.Wait()
		run.Cancel()
		harness.Equal(t, "totals", s.Shown, []int{1})
		harness.Equal(t, "compensations", s.Undone, []string{"total 2", "read 2"})
	})
}

func TestEachRoundOfAnInnerBlockIsASection(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		s := failing("double", 2, 4)
		on.Run(Rounds(s))
		harness.Equal(t, "output", s.Shown, []int{2, 4, 8, 16})
		harness.Equal(t, "compensations", s.Undone, []string{"double 2", "double 4"})
	})
}
