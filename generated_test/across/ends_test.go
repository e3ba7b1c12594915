package across

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/flowtest"
)

func TestAFailureEndsEveryProcessWithItsCause(t *testing.T) {
	refused := errors.New("refused")
	errs := overGRPC(t, 3, func(int) *flow.Dataflow {
		return Paced([]*Counter{{Last: 1 << 60}}, func(int) error { return refused })
	})
	harness.Wraps(t, errs[1], refused)
	allSay(t, []error{errs[0], errs[2]}, "process 1: "+errs[1].Error())
}

func TestWithoutCheckpointsALostProcessEndsTheRun(t *testing.T) {
	l := reserve(t, 2)
	stopped, stop := context.WithCancel(t.Context())
	errs := l.each(func(index int) error {
		return l.run([]context.Context{t.Context(), stopped}[index], index, Paced([]*Counter{{Last: 1 << 60}}, func(int) error { stop(); return nil }))
	})
	harness.Says(t, errs[0], "process 1 was stopped", "only a run with checkpoints can go on")
	harness.Wraps(t, errs[1], context.Canceled)
}

func TestARunThatCanNeverFinishSaysSo(t *testing.T) {
	simulate(t, 12, func(t *testing.T, s *flowtest.Schedule) {
		_, err := s.RunAcross(t.Context(), func() *flow.Dataflow { return Hoarded([]int{1}) })
		harness.Says(t, err, "Hoarder", "capability", "can never finish")
	})
}

// Its body and its probe outlive the runs that a loss ends, even before the first checkpoint.
func TestFaultsLoseAndRepeatNoInput(t *testing.T) {
	const last = 400
	kinds := map[string]bool{}
	simulate(t, 150, func(t *testing.T, s *flowtest.Schedule) {
		var total atomic.Int64
		faults, err := s.RunAcross(t.Context(), func() *flow.Dataflow {
			return Total(&Counter{Last: last, Idles: 100}, func(sum int) { total.Store(int64(sum)) }, new(flow.Probe))
		})
		if err != nil || total.Load() != last*(last+1)/2 {
			t.Fatalf("got %d and %v, after %q", total.Load(), err, faults)
		}
		for _, fault := range faults {
			_, kind, _ := strings.Cut(fault, " was ")
			kinds[kind] = true
		}
	})
	harness.Equal(t, "the kinds of fault", len(kinds), 7)
}

// The call outruns all the credit that it may overdraw, so its reader must not stop before it.
func TestACheckpointWaitsForACallWhoseReaderIsInAnotherProcess(t *testing.T) {
	const last = 1 << 23
	l, dir, total := reserve(t, 2), t.TempDir(), 0
	harness.Must(t, errors.Join(l.each(func(index int) error {
		return l.run(t.Context(), index, Poured(last, func(sum int) { total = sum }), flow.Checkpoints(dir, time.Millisecond))
	})...))
	harness.Equal(t, "the total", int64(total), last*(last+1)/2)
}

func TestSurvivorsGoOnWithAReplacementFromItsLastCheckpoint(t *testing.T) {
	const last = 2000
	l, dir := reserve(t, 2), t.TempDir()
	var given, total, observed atomic.Int64
	var held atomic.Bool
	held.Store(true)
	var monitor flow.Monitor
	probe, waited := new(flow.Probe), make(chan error)
	go func() { waited <- probe.Wait(t.Context(), flow.At(0)) }()
	start := func(probe *flow.Probe) *flow.Dataflow {
		return Total(&Counter{Last: last, Idles: 20, Given: &given, Held: &held}, func(sum int) { total.Add(int64(sum)) }, probe)
	}
	stopped, stop := context.WithCancel(t.Context())
	errs := l.each(func(index int) error {
		if index == 0 {
			return l.run(t.Context(), 0, start(probe), flow.Checkpoints(dir, time.Millisecond), flow.Watch(&monitor),
				flow.Observe(func(*flow.Monitor) (func() error, error) { observed.Add(1); return nil, nil }),
				flow.OnCheckpoint(func(flow.Checkpoint) { stop() }))
		}
		if err := l.run(stopped, 1, start(new(flow.Probe)), flow.Checkpoints(dir, time.Millisecond)); !errors.Is(err, context.Canceled) {
			return errors.Join(err, errors.New("it was not stopped"))
		}
		held.Store(false)
		return l.run(t.Context(), 1, start(new(flow.Probe)), flow.Checkpoints(dir, time.Millisecond), flow.Workers(2))
	})
	harness.Must(t, errors.Join(append(errs, <-waited)...))
	harness.Equal(t, "the total, the records read and the observers started", []int64{total.Load(), given.Load(), observed.Load()}, []int64{last * (last + 1) / 2, last, 1})
	harness.Equal(t, "the workers in the last status", len(monitor.Status().Workers), 3)
}

func TestAProbeIsToldIfItsProcessIsStoppedAsItGoesBackToACheckpoint(t *testing.T) {
	l, dir, probes := reserve(t, 2), t.TempDir(), make([]flow.Probe, 2)
	leading, stopLeader := context.WithCancel(t.Context())
	following, stopFollower := context.WithCancel(t.Context())
	for _, err := range l.each(func(index int) error {
		body := &Counter{Last: 1 << 60, Idles: 1, Closed: []func(){stopLeader, nil}[index]}
		return l.run([]context.Context{leading, following}[index], index, Total(body, func(int) {}, &probes[index]),
			flow.Checkpoints(dir, time.Millisecond), flow.OnCheckpoint(func(flow.Checkpoint) { stopFollower() }))
	}) {
		harness.Wraps(t, err, context.Canceled)
	}
	harness.Says(t, probes[0].Wait(leading, flow.At(0)), "the dataflow has stopped")
}

func TestAHoldInAnotherProcessIsSaidToBeThere(t *testing.T) {
	l := reserve(t, 2)
	feeds := []*flow.Feed[int]{{}, {}}
	feeds[0].Close()
	var monitor flow.Monitor
	errs := l.each(func(index int) error {
		if index == 1 {
			return l.run(t.Context(), 1, Fed(feeds[1], func(int) {}, new(flow.Probe)))
		}
		go func() {
			defer feeds[1].Close()
			elsewhere := func(op flow.OperatorStatus) bool {
				return op.Hold != nil && strings.Contains(op.Hold.Text, "input (across.df:") && strings.Contains(op.Hold.Text, "in another process")
			}
			for t.Context().Err() == nil && !slices.ContainsFunc(monitor.Status().Operators, elsewhere) {
				time.Sleep(time.Millisecond)
			}
		}()
		return l.run(t.Context(), 0, Fed(feeds[0], func(int) {}, new(flow.Probe)), flow.Watch(&monitor))
	})
	harness.Must(t, errors.Join(errs...))
}
