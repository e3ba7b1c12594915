package watching

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/dfgen/dfgen/runtime/flow"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestFigures(t *testing.T) {
	eachWidth(t, func(t *testing.T, workers int) {
		var a, b flow.Feed[int]
		r := start(t, Totals(&a, &b, func(n int) (int, error) {
			if n < 0 {
				return 0, errors.New("negative")
			}
			return n, nil
		}, make(chan int, 10)), workers)
		r.send(&a, 1, 0, 1, 2, 3, -4, -5)
		if counts := operator(r.Status(), "counts"); counts.Figures != (flow.Figures{In: 3, State: 3}) {
			t.Errorf("while it waits, counts has %+v", counts.Figures)
		}
		a.Close()
		b.Close()
		s := r.finish()
		for name, want := range map[string]flow.Figures{"input": {Out: 6}, "checked": {Failed: 2}, "counts": {In: 3, Out: 3}, "sink": {In: 3}} {
			if op := operator(s, name); op.Figures != want || op.Hold != nil || op.Waiting || len(op.Frontier) > 0 || len(op.Workers) != workers {
				t.Errorf("%s should be done, with %+v: %+v", name, want, op)
			}
		}
		if !s.Finished || s.Dataflow != "Totals" || !operator(s, "checked").Fused || operator(s, "sink").Workers[0].In != 3 {
			t.Errorf("got %+v", s)
		}
		if _, err := s.Picture.SVG(); err != nil {
			t.Error(err)
		}
	})
}

func TestProgressLateRecordsAndCheckpoints(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		r, reported := &running{T: t}, uint64(0)
		r.run(Stamped([]int64{10, 20, 5, 30, 6}, time.Second), flow.Watch(&r.Monitor), flow.Checkpoints(dir, time.Second), flow.OnCheckpoint(func(flow.Checkpoint) { reported++ }))
		s := r.finish()
		if events := operator(s, "events"); events.Late != 2 || !events.EventTime || events.Progress != (flow.Progress{Done: 5, Total: 5, Unit: flow.Records}) {
			t.Errorf("got %+v", events)
		}
		if s.Checkpoints != reported || reported < 2 || s.LastCheckpoint.ID == 0 || s.Elapsed != 3*time.Second || s.CheckpointedAt.Before(s.Started) {
			t.Errorf("after %d checkpoints in 3s, got %+v", reported, s)
		}
	})
}

func TestObserversStartFirstAndStopLast(t *testing.T) {
	var events []string
	refusal := errors.New("no room")
	observer := func(name string, starting, stopping error) flow.Option {
		return flow.Observe(func(m *flow.Monitor) (func() error, error) {
			events = append(events, name+" starts "+m.Status().Dataflow)
			return func() error {
				if s := m.Status(); s.Finished && errors.Is(s.Err, refusal) == (len(events) == 2 && name == "a") {
					events = append(events, name+" stops")
				}
				return stopping
			}, starting
		})
	}
	step := func(int) int { events = append(events, "step"); return 0 }
	for _, c := range []struct {
		second flow.Option
		want   []string
	}{
		{observer("b", nil, refusal), []string{"a starts Rounds", "b starts Rounds", "step", "b stops", "a stops"}},
		{observer("b", refusal, nil), []string{"a starts Rounds", "b starts Rounds", "a stops"}},
	} {
		events = nil
		if err := Rounds([]int{1}, step).Run(t.Context(), observer("a", nil, nil), c.second); !errors.Is(err, refusal) || !slices.Equal(events, c.want) {
			t.Errorf("got %v after %q, want %q", err, events, c.want)
		}
	}
}

func TestWorkerThatSleptThroughProgressHoldsNothingBack(t *testing.T) {
	eachWidth(t, func(t *testing.T, workers int) {
		var a, b flow.Feed[int]
		r := start(t, Totals(&a, &b, pass, make(chan int)), workers)
		// Whichever worker reads a feed, the others have no need to hear of its empty epochs.
		for _, step := range []struct {
			feed      *flow.Feed[int]
			to, least uint64
		}{{&a, 5, 0}, {&b, 3, 3}, {&b, 9, 5}, {&a, 7, 7}, {&a, 20, 9}, {&b, 12, 12}} {
			r.send(step.feed, step.to)
			if frontier := operator(r.Status(), "counts").Frontier; len(frontier) != 1 || frontier[0].Epoch() != step.least {
				t.Errorf("the frontier is %v, want %d", frontier, step.least)
			}
		}
		a.Close()
		b.Close()
		r.finish()
	})
}
