package watching

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

func TestASilentInputHoldsBackAllThatItReaches(t *testing.T) {
	eachWidth(t, func(t *testing.T, workers int) {
		var a, b flow.Feed[int]
		r := start(t, Totals(&a, &b, pass, make(chan int, 10)), workers)
		r.send(&b, 2)
		r.send(&a, 4)
		r.send(&a, 5, 1, 2)
		time.Sleep(10 * time.Second)
		s := r.Status()
		h := wantHold(t, s, "sink", held{flow.HeldBySilence, "others", "2", 1 % workers, path("others merge key counts map sink"), nil})
		if h.For < 9*time.Second || h.For > 10*time.Second {
			t.Errorf("it has been silent for 10s, not %v", h.For)
		}
		if counts := operator(s, "counts"); !counts.Waiting || !slices.Equal(counts.Frontier, []flow.Time{flow.At(2)}) {
			t.Errorf("counts should be waiting at 2: %+v", counts)
		}
		const want = "others = input (watching.df:15:11) has no record to give and has not advanced, on worker 0, at time 2, for 9s; that holds back " +
			"sink (watching.df:16:32), through merge (watching.df:14:11), key (watching.df:14:36), counts = count (watching.df:14:51), map (watching.df:16:11)"
		if workers == 1 && (h.Text != want || !strings.HasSuffix(h.Brief, "that holds back sink (watching.df:16:32)")) {
			t.Errorf("got  %s\nwant %s", h, want)
		}
	})
}

func TestCodeThatDoesNotReturnIsFound(t *testing.T) {
	eachWidth(t, func(t *testing.T, workers int) {
		var a, b flow.Feed[int]
		g := newGate(13)
		defer g.open()
		r := start(t, Totals(&a, &b, g.check, make(chan int, 10)), workers)
		r.send(&b, 9)
		r.send(&a, 7)
		r.send(&a, 8, 13)
		time.Sleep(5 * time.Second)
		s := r.Status()
		h := wantHold(t, s, "sink", held{flow.HeldByCode, "checked", "7", 0, path("checked merge key counts map sink"), nil})
		if len(h.Stack) != 2 || !strings.HasPrefix(h.Stack[0], "watching.(*gate).check (kit_test.go:") || !strings.HasSuffix(h.Stack[1], "(watching.df:12)") {
			t.Errorf("the stack should lead from the .df line to the gate: %q", h.Stack)
		}
		if s.Workers[0].Busy == nil || workers > 1 && s.Workers[1].Busy != nil {
			t.Errorf("only worker 0 is busy: %v", s.Workers)
		}
	})
}

func TestABlockedSinkIsTheCauseOfBackpressure(t *testing.T) {
	eachWidth(t, func(t *testing.T, workers int) {
		var a, b flow.Feed[int]
		r := start(t, Totals(&a, &b, pass, make(chan int)), workers)
		b.Close()
		go func() {
			for epoch := uint64(1); a.Send(t.Context(), 1) == nil && a.Advance(epoch) == nil; epoch++ {
			}
		}()
		synctest.Wait()
		s := r.Status()
		call := held{flow.HeldByCall, "sink", "0", 0, path("sink"), nil}
		wantHold(t, s, "sink", call)
		if cause := operator(s, "input").Hold.Cause; cause == nil || cause.Kind != flow.HeldByCall || nameOf(s.Operators[cause.Operator]) != "sink" {
			t.Errorf("the input should wait for the sink: %v", operator(s, "input").Hold)
		}
		if sink, counts := operator(s, "sink"), operator(s, "counts"); sink.In != 1 || sink.Queued == 0 || sink.In+sink.Queued != counts.Out {
			t.Errorf("the sink has %+v, after %+v", sink.Figures, counts.Figures)
		}
	})
}

func TestWorkersThatWaitForASinkBlameTheOneInIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var left, right flow.Feed[int]
		g := newGate(0)
		defer g.open()
		r := start(t, Paired(&left, []*flow.Feed[int]{&right}, same, func(int) { <-g.shut }), 4)
		numbers := []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}
		r.send(&left, 1, numbers...)
		r.send(&right, 1, numbers...)
		time.Sleep(2 * patience)
		r.wantLogged(1, "sink (watching.df:", "BlameTheOneInIt")
		s, kept := r.Status(), 0
		for i, w := range s.Workers {
			if w.Busy == nil {
				continue
			}
			if kept++; w.Busy.Worker != s.Stall.Worker || len(w.Busy.Stack) == 0 {
				t.Errorf("worker %d is kept by %v, and the run by %v", i, w.Busy, s.Stall)
			}
		}
		if kept < 2 {
			t.Errorf("%d workers are kept", kept)
		}
	})
}

func TestACallThatIsRetriedGivesItsError(t *testing.T) {
	eachWidth(t, func(t *testing.T, workers int) {
		refused := errors.New("refused")
		r := start(t, Asked([]int{1, 2}, func(context.Context, int) (int, error) { return 0, refused }, make(chan int, 2)), workers)
		time.Sleep(10 * time.Second)
		if h := operator(r.Status(), "map").Hold; h.Failures != 4 || !errors.Is(h.Err, refused) || !strings.HasSuffix(h.Text, "after 4 failures (the last: refused)") {
			t.Errorf("got %v", h)
		}
	})
}

func TestACapabilityIsFoundOnItsWorker(t *testing.T) {
	eachWidth(t, func(t *testing.T, workers int) {
		var data, side flow.Feed[int]
		r := start(t, Kept(&data, &side, new(flow.Probe)), workers)
		r.send(&data, 1)
		// The side input is still at 0, but cannot reach the result.
		wantHold(t, r.Status(), "sink", held{flow.HeldBySilence, "input", "1", 0, path("input numbers kept sink"), nil})
		r.send(&data, 2, 5)
		r.send(&data, 3, 4)
		h := wantHold(t, r.Status(), "sink", held{flow.HeldByCapability, "kept", "1", 5 % workers, path("kept sink"), nil})
		if !strings.Contains(h.Text, "holds a capability on .result") {
			t.Errorf("the port is missing from %q", h)
		}
	})
}

func TestAHoldInALoopHasItsRound(t *testing.T) {
	eachWidth(t, func(t *testing.T, workers int) {
		g := newGate(2)
		defer g.open()
		r := start(t, Rounds([]int{5}, func(n int) int { n, _ = g.check(n); return n - 1 }), workers)
		time.Sleep(5 * time.Second)
		h := operator(r.Status(), "sort").Hold
		if h.Cause != nil {
			h = h.Cause
		}
		if h.Kind != flow.HeldByCode || !strings.HasPrefix(h.Text, "map (watching.df:49:") || !h.Untimed && h.Time != flow.At(0, 3) {
			t.Errorf("got %v", h)
		}
	})
}
