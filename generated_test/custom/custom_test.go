package custom

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
	"github.com/dfgen/dfgen/runtime/flow"
)

type (
	timed  = []fixture.Timed[int]
	wanted = map[string]timed
)

var (
	all    = fixture.Numbers(300)
	script = numbers{Records: all}
)

func sums(records timed) timed { return plain.Map(plain.Gather(records), plain.Sum) }

func lastDigit(n int) int { return n % 10 }

func TestOpenDiagnosticInputDoesNotHoldBackResults(t *testing.T) {
	within, over := plain.Partition(all, func(n int) bool { return n <= 900 })
	wantReports := append(plain.Map(over, func(n int) string { return fmt.Sprint(n, " is too much") }), fixture.In(0, "limit: 900")...)
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		queries, summed, reported := new(flow.Feed[string]), new(flow.Probe), new(flow.Probe)
		var got fixture.Output[int]
		var reports fixture.Output[string]
		run := on.Start(Gated(script, queries, got.Add, reports.Add, summed, reported))
		harness.Must(t, summed.Wait(t.Context(), flow.At(1000)))
		harness.Equal(t, "reports complete at 0", reported.Complete(flow.At(0)), false)
		harness.Must(t, queries.Send(t.Context(), "limit: "))
		queries.Close()
		run.Finish()
		harness.AnyOrder(t, "sums", got, sums(within))
		harness.AnyOrder(t, "reports", reports, wantReports)
	})
}

func TestAllInputsCanBeNamed(t *testing.T) {
	harness.GivesEach(t, NamedInputs, all, harness.AnyOrder, wanted{"sums": sums(all)})
}

func TestHandlersOfSlices(t *testing.T) {
	sizes := plain.Values(plain.Aggregate(all, lastDigit, func(list []int) int { return len(list) }))
	harness.GivesEach(t, Batched, all, harness.AnyOrder, wanted{"records": all, "sizes by key": sizes})
}

func TestOneInstanceForEachWorkerOrKey(t *testing.T) {
	input := fixture.In(0, fixture.Upto(57)...)
	numbered := func(instances int) timed { return plain.Map(input, func(n int) int { return n/instances + 1 }) }
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var built atomic.Int64
		got := fixture.Outputs[int]{}
		on.Run(Instances(numbers{Records: input}, func() *Counter { built.Add(1); return new(Counter) }, got.Named))
		byWorker, byKey := numbered(on.Workers), numbered(10)
		harness.Each(t, harness.AnyOrder, got, wanted{
			"zero value": byWorker, "pointer": byWorker, "value": byWorker, "function": byWorker,
			"zero value by key": byKey, "call by key": byKey,
		})
		harness.Equal(t, "instances built", built.Load(), int64(on.Workers+10))
	})
}

func TestKeyedInputsMeetInOneInstance(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var got fixture.Output[int]
		on.Run(Products([]int{1, 11, 2, 3}, []string{"a", "bc", "de", "fghi"}, got.Add))
		harness.AnyOrder(t, "products, an epoch later", got, fixture.In(1, 12*1, 2*4, 3*0, 0*4))
	})
}

func TestSummaryWithTwoAdvances(t *testing.T) {
	input := slices.Concat(fixture.At(flow.At(0, 0), 1), fixture.At(flow.At(3, 0), 10), fixture.At(flow.At(0, 1), 100))
	want := slices.Concat(fixture.At(flow.At(0, 1), 1), fixture.At(flow.At(3, 0), 1), fixture.At(flow.At(3, 1), 110),
		fixture.At(flow.At(6, 0), 10), fixture.At(flow.At(0, 2), 100))
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var got fixture.Output[int]
		on.Run(Forked(numbers{Records: input}, func(op *flow.Op, n int, moved outlet) {
			moved.EmitAt(op.Time().Add(1), n)
			held := moved.HoldAt(flow.At(op.Time().Epoch()+3, op.Time().Coord(1)))
			held.Emit(n)
			held.Drop()
		}, got.Add))
		harness.AnyOrder(t, "sums", got, want)
	})
}

func TestNotificationsAloneKeepALoopGoing(t *testing.T) {
	const rounds = 30
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var got, want fixture.Output[int64]
		for round := range uint64(rounds) {
			want.Add(flow.At(0, round), int64(on.Workers))
		}
		on.Run(Ticks(rounds, got.Add))
		harness.AnyOrder(t, "ticks", got, want)
	})
}

func TestOperatorWithNoOutput(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var epochs []uint64
		on.Run(Drained(script, func(at flow.Time) { epochs = append(epochs, at.Epoch()) }))
		harness.Equal(t, "epochs notified", epochs, []uint64{0, 1, 4, 9})
	})
}

func TestNotificationsRespectAPartialOrder(t *testing.T) {
	input := plain.Move(all, func(_ flow.Time, n int) flow.Time { return flow.At(uint64(n%4), uint64(n/4%4)) })
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var times []flow.Time
		on.Run(DrainedInTwoCoordinates(numbers{Records: input}, func(at flow.Time) {
			if slices.ContainsFunc(times, at.LessEq) {
				t.Errorf("%v was notified after %v", at, times)
			}
			times = append(times, at)
		}))
		harness.Equal(t, "times notified", len(times), 16)
	})
}

func TestHandlerMayTakeTheNotifyLinesEmitter(t *testing.T) {
	harness.Gives(t, Echoed, fixture.In(3, 1, 2), fixture.In(4, "1", "2", "done"))
}
