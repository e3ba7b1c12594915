package watching

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

func TestHoldsInsideAStableBlock(t *testing.T) {
	eachWidth(t, func(t *testing.T, workers int) {
		var in flow.Feed[int]
		code, call := newGate(4), newGate(8)
		defer code.open()
		defer call.open()
		r := start(t, Retried(&in, 1, time.Hour, code.check, func(_ context.Context, n int) (int, error) {
			if n == 9 {
				return 0, flow.Stabilize(errors.New("not yet"))
			}
			return call.check(n)
		}, func(int) {}), workers)
		wantHold(t, r.Status(), "total", held{flow.HeldBySilence, "input", "0", 0, path("input numbers map map total"), nil})

		r.send(&in, 1, 4)
		time.Sleep(5 * time.Second)
		for name, way := range map[string]string{"total": "map map total", "sink": "map map total sink"} {
			wantHold(t, r.Status(), name, held{flow.HeldByCode, "map", "0", 4 % workers, path(way), nil})
		}
		code.open()
		r.send(&in, 2, 8)
		wantHold(t, r.Status(), "sink", held{flow.HeldByCall, "map", "1", 8 % workers, path("map total sink"), nil})
		call.open()

		r.send(&in, 3, 9)
		time.Sleep(time.Hour / 2)
		if h := operator(r.Status(), "sink").Hold; h.Kind != flow.HeldByRollback || h.Time != flow.At(2) || !strings.HasPrefix(h.Text, "the stable block at watching.df:36:") {
			t.Errorf("the block is waiting to retry: %v", h)
		}
		r.wantLogged(0)
		in.Close()
		s := r.finish()
		if got := s.Blocks[0]; got.Sections != 3 || got.Rollbacks != 2 || got.Failed != 1 || s.Picture.Groups[got.Group].Kind != "stable" {
			t.Errorf("got %+v", got)
		}
	})
}

func TestASectionThatKeepsFailingIsAStall(t *testing.T) {
	busy := errors.New("the ledger\nis busy")
	// The first fails at once and backs off. The second spends its time in the attempts.
	for line, dataflow := range map[string]func(*flow.Feed[int]) *flow.Dataflow{
		"37": func(in *flow.Feed[int]) *flow.Dataflow {
			return Retried(in, 1000, time.Second, func(int) (int, error) { return 0, flow.Stabilize(busy) }, nil, func(int) {})
		},
		"38": func(in *flow.Feed[int]) *flow.Dataflow {
			return Retried(in, 1000, 1, pass, func(context.Context, int) (int, error) {
				time.Sleep(7 * time.Second)
				return 0, flow.Stabilize(busy)
			}, func(int) {})
		},
	} {
		eachWidth(t, func(t *testing.T, workers int) {
			var in flow.Feed[int]
			r := start(t, dataflow(&in), workers)
			r.send(&in, 1, 4)
			time.Sleep(patience * 3 / 4)
			r.wantLogged(0)
			time.Sleep(patience + time.Millisecond)
			r.wantLogged(1, "the stable block at watching.df:36:2 is retrying", "failures (the last: watching.df:"+line, "the ledger is busy); that holds back sink")
			s := r.Status()
			h := operator(s, "sink").Hold
			if h.Kind != flow.HeldByRollback || !strings.HasPrefix(s.Operators[h.Operator].Site, "watching.df:"+line) || h.Worker != 4%workers ||
				len(h.Path) == 0 || h.For < patience || h.Failures != s.Blocks[0].Rollbacks || !errors.Is(h.Err, busy) || s.Stall == nil {
				t.Errorf("after %+v, got %#v", s.Blocks, h)
			}
		})
	}
}

func TestALongAttemptAfterFailuresIsNoStall(t *testing.T) {
	eachWidth(t, func(t *testing.T, workers int) {
		var in flow.Feed[int]
		var calls atomic.Int32
		r := start(t, Retried(&in, 2, time.Second, pass, func(_ context.Context, n int) (int, error) {
			if n == 0 && calls.Add(1) <= 2 {
				return 0, flow.Stabilize(errors.New("not yet"))
			}
			time.Sleep(time.Duration(n) * time.Second)
			return n, nil
		}, func(int) {}), workers)
		r.send(&in, 1, append([]int{0}, slices.Repeat([]int{3}, 200)...)...)
		time.Sleep(3*patience + time.Millisecond)
		if h := operator(r.Status(), "sink").Hold; h.Kind != flow.HeldByCall || h.Failures > 0 {
			t.Errorf("got %v", h)
		}
		in.Close()
		if s := r.finish(); s.Blocks[0].Rollbacks != 2 {
			t.Errorf("got %+v", s.Blocks)
		}
		r.wantLogged(0)
	})
}

// This one is for the race detector, and for an inspection that disturbs the run.
func TestAskingWithoutRest(t *testing.T) {
	const epochs = 200
	for _, workers := range []int{1, 2, 5} {
		var m flow.Monitor
		var in flow.Feed[int]
		var others sync.WaitGroup
		var tried sync.Map
		ctx, stop := context.WithCancel(t.Context())
		others.Go(func() {
			for last := uint64(0); ctx.Err() == nil; runtime.Gosched() {
				if s := m.Status(); s.Dataflow != "" {
					if taken := operator(s, "sink").In; taken < last {
						t.Errorf("a count went back from %d to %d", last, taken)
					} else {
						last = taken
					}
				}
			}
		})
		others.Go(func() {
			defer in.Close()
			for epoch := range uint64(epochs) {
				if err := errors.Join(in.Send(ctx, 1, 2, 3, int(epoch)+4), in.Advance(epoch+1)); err != nil {
					t.Error(err)
				}
			}
		})
		total := 0
		err := Retried(&in, 1, 1, func(n int) (int, error) {
			if _, again := tried.LoadOrStore(n, true); !again && n%7 == 0 {
				return 0, flow.Stabilize(errors.New("once"))
			}
			return n, nil
		}, func(_ context.Context, n int) (int, error) { return n, nil }, func(n int) { total += n }).Run(ctx, flow.Workers(workers), flow.Watch(&m))
		stop()
		others.Wait()
		if s := m.Status(); err != nil || total != 10*epochs+epochs*(epochs-1)/2 || s.Blocks[0].Rollbacks != (epochs+3)/7 || operator(s, "map").Queued != 0 {
			t.Errorf("got %d, %v, %+v, %+v", total, err, s.Blocks, operator(s, "map").Figures)
		}
	}
}

func TestSizesOfStateFollowRollbacks(t *testing.T) {
	eachWidth(t, func(t *testing.T, workers int) {
		var in flow.Feed[int]
		var failed sync.Map
		r := start(t, Sized(&in, func(n int) (int, error) {
			if _, again := failed.LoadOrStore(n/10, true); !again {
				return 0, flow.Stabilize(errors.New("not yet"))
			}
			return n, nil
		}), workers)
		for epoch := 1; epoch <= 2; epoch++ {
			r.send(&in, uint64(epoch), 10*epoch, 10*epoch+2, 10*epoch+4, 10*epoch+6, 10*epoch+1)
			time.Sleep(time.Minute)
			for name, want := range map[string]int{"best": 0, "pairs": 9 * epoch, "rows": 5 * epoch} {
				if got := operator(r.Status(), name).State; got != uint64(want) {
					t.Errorf("after %d epochs %s keeps %d, want %d", epoch, name, got, want)
				}
			}
		}
		in.Close()
		if s := r.finish(); s.Blocks[0].Rollbacks != 2 {
			t.Errorf("got %+v", s.Blocks[0])
		}
	})
}

func TestHoldAmongManyCapabilities(t *testing.T) {
	eachWidth(t, func(t *testing.T, workers int) {
		var data, side flow.Feed[int]
		r := start(t, Kept(&data, &side, new(flow.Probe)), workers)
		r.send(&data, 1, make([]int, 5000)...)
		if h := operator(r.Status(), "sink").Hold; h == nil || h.Kind != flow.HeldByCapability || h.Time != flow.At(0) {
			t.Errorf("got %v", h)
		}
	})
}
