package sinks

import (
	"context"
	"math"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestProbeDrivesEpochsInLockstep(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		feed, probe := new(flow.Feed[int]), new(flow.Probe)
		var last atomic.Int64
		run := on.Start(Lockstep(feed, func(sum int) { last.Store(int64(sum)) }, probe))
		for epoch := range uint64(40) {
			harness.Must(t, feed.Send(t.Context(), int(epoch), 1, 2))
			harness.Equal(t, "complete before the advance", probe.Complete(flow.At(epoch)), false)
			harness.Must(t, feed.Advance(epoch+1))
			harness.Must(t, probe.Wait(t.Context(), flow.At(epoch)))
			harness.Equal(t, "the sum when Wait returned", last.Load(), int64(epoch)+3)
		}
		feed.Close()
		run.Finish()
		harness.Must(t, probe.Wait(t.Context(), flow.At(math.MaxUint64)))
	})
}

func TestProbeWaitsForRecordsInFlightAndForAllItsSinks(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		feed, other, barrier, probe := new(flow.Feed[int]), new(flow.Feed[int]), make(Barrier), new(flow.Probe)
		complete := func() []bool {
			synctest.Wait()
			return []bool{probe.Complete(flow.At(0)), probe.Complete(flow.At(1)), probe.Complete(flow.At(2))}
		}
		harness.Equal(t, "before the run", complete(), []bool{false, false, false})
		run := on.Start(Probed(feed, other, barrier, probe))
		harness.Must(t, feed.Advance(1))
		harness.Must(t, feed.Send(t.Context(), 7))
		feed.Close()
		harness.Must(t, other.Advance(2))
		harness.Equal(t, "with a record blocked at 1", complete(), []bool{true, false, false})
		close(barrier)
		harness.Equal(t, "with the other feed at 2", complete(), []bool{true, true, false})

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		harness.Wraps(t, probe.Wait(ctx, flow.At(2)), context.DeadlineExceeded)
		other.Close()
		run.Finish()
	})
}

func TestProbeReportsAFailedRunAndThenStartsAfresh(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		feed, probe := new(flow.Feed[int]), new(flow.Probe)
		harness.Must(t, feed.Send(t.Context(), 1))
		feed.Close()
		run := on.Start(Lockstep(feed, func(int) { panic(errBroken) }, probe))
		harness.Wraps(t, probe.Wait(t.Context(), flow.At(0)), errBroken)
		harness.Wraps(t, run.Wait(), errBroken)

		feed = new(flow.Feed[int])
		run = on.Start(Lockstep(feed, func(int) {}, probe))
		synctest.Wait()
		harness.Equal(t, "complete in the next run", probe.Complete(flow.At(0)), false)
		feed.Close()
		harness.Must(t, probe.Wait(t.Context(), flow.At(0)))
		run.Finish()
	})
}
