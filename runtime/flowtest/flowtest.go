// Package flowtest runs a dataflow under many simulated schedules from go test.
//
// A schedule runs the real generated code on the real runtime, but its workers
// take turns a step at a time. A seed picks the worker for each step, the size
// of batches, and how long data and progress each take between workers. A test
// that passes under many schedules does not depend on one lucky order.
//
//	func TestTotals(t *testing.T) {
//		flowtest.Run(t, func(t *testing.T, s *flowtest.Schedule) {
//			var got []int
//			err := s.Run(t.Context(), Totals([]int{1, 2, 3}, func(n int) { got = append(got, n) }))
//			if err != nil || !slices.Equal(got, []int{6}) {
//				t.Errorf("got %v, %v", got, err)
//			}
//		})
//	}
//
// After every step the simulator checks that no frontier has gone back or is
// ahead of the true one, that no record arrives behind a frontier, and that no
// notification comes early. At the end it checks that every count is zero and
// every frontier is empty.
//
// # Replay
//
// The first schedule that fails ends the test and logs its seed. Two
// environment variables override a test's options:
//
//	FLOWTEST_SEED=17 go test -run '^TestTotals$'   # only that schedule
//	FLOWTEST_SCHEDULES=100000 go test -cpu 1       # a longer search
//
// A seed replays exactly, unless the test has chance of its own: goroutines
// that race one another, the order of a Go map, or keys that are pointers.
//
// # Time and goroutines
//
// Each schedule runs in a [testing/synctest] bubble, whose rules apply. Make the
// dataflow, and its channels and feeds, inside the test function. The clock is
// virtual: it skips ahead when everything waits, and moves by up to a
// millisecond now and then while workers are busy.
package flowtest

import (
	"context"
	"errors"
	"runtime/debug"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/internal/handle"
)

// Run calls test once for each schedule, until one fails. The T that it passes
// is that of [synctest.Test], so it has no subtests.
func Run(t *testing.T, test func(t *testing.T, s *Schedule), options ...Option) {
	t.Helper()
	c, err := configure(options)
	if err != nil {
		t.Fatalf("flowtest: %v", err)
	}
	for i := range uint64(c.schedules) {
		c.schedule(c.seed+i).try(t, test)
	}
}

// Schedule is one order of events, good for the call that it was passed to.
type Schedule struct {
	t       *testing.T
	plan    engine.Simulation
	running atomic.Bool
}

func (s *Schedule) try(t *testing.T, test func(*testing.T, *Schedule)) {
	t.Helper()
	passed := false
	// Deferred, because a bubble that fails or deadlocks does not return.
	defer func() {
		if !passed {
			t.Logf("flowtest: the schedule with seed %d failed (workers: %d); to replay it, run this test with %s=%[1]d",
				s.Seed(), s.Workers(), seedVariable)
		}
	}()
	synctest.Test(t, func(t *testing.T) {
		// A panic would end the process from inside the bubble, with the seed untold.
		defer func() {
			if value := recover(); value != nil {
				t.Errorf("panic: %v\n\n%s", value, debug.Stack())
			}
		}()
		s.t = t
		test(t, s)
	})
	passed = true
}

// Seed gives the seed that makes the schedule. A test may draw its input from it too.
func (s *Schedule) Seed() uint64 { return s.plan.Seed }

// Workers gives the number of workers in the schedule.
func (s *Schedule) Workers() int { return s.plan.Workers }

// Run is [flow.Dataflow.Run] under the schedule, and gives the same errors. If a
// check fails, or the run would never end, it also fails the test.
//
// Calls may follow one another but not overlap, nor may one overlap [synctest.Wait].
func (s *Schedule) Run(ctx context.Context, d *flow.Dataflow) error {
	if s.running.Swap(true) {
		return errors.New("flowtest: a schedule runs one dataflow at a time")
	}
	defer s.running.Store(false)
	err := handle.Cast[engine.Program](d).Simulate(ctx, s.plan)
	if violation, found := errors.AsType[*engine.Violation](err); found {
		s.t.Helper()
		s.t.Errorf("flowtest: %v", violation)
	}
	return err
}
