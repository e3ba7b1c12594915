package watching

import (
	"context"
	"log"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

func TestAStallIsLoggedOnceByDefault(t *testing.T) {
	defer func(before *slog.Logger, flags int) { slog.SetDefault(before); log.SetFlags(flags) }(slog.Default(), log.Flags())
	defer log.SetOutput(log.Writer())
	eachWidth(t, func(t *testing.T, workers int) {
		var a, b flow.Feed[int]
		g, r := newGate(13), &running{T: t}
		defer g.open()
		slog.SetDefault(slog.New(r))
		r.run(Totals(&a, &b, g.check, make(chan int, 10)), flow.Workers(workers))
		// The run has long been asleep when the record comes.
		time.Sleep(24 * time.Hour)
		r.send(&a, 1, 13)
		time.Sleep(29 * time.Second)
		r.wantLogged(0)
		time.Sleep(20 * time.Second)
		r.wantLogged(1, "checked = map (watching.df:12:23) has not returned, on worker 0, at time 0, for 30", "holds back sink", "(*gate).check")
		time.Sleep(24 * time.Hour)
		r.wantLogged(1)
	})
}

func TestALaterStallIsLoggedAgain(t *testing.T) {
	eachWidth(t, func(t *testing.T, workers int) {
		var a, b flow.Feed[int]
		out := make(chan int)
		r := start(t, Totals(&a, &b, pass, out), workers)
		b.Close()
		// A sink that is slow every time is one stall.
		for epoch := range uint64(3) {
			r.send(&a, epoch+1, 1)
			time.Sleep(2 * patience)
			if r.wantLogged(1, "sink (watching.df:16:32) is waiting for its channel to be read"); r.Status().Stall == nil {
				t.Error("the status lacks the stall")
			}
			<-out
		}
		time.Sleep(time.Hour)
		if stall := r.Status().Stall; stall != nil {
			t.Errorf("it is over, but the status has %v", stall)
		}
		r.send(&a, 9, 1)
		time.Sleep(2 * patience)
		r.wantLogged(2, "at time 3")
	})
}

func TestNoInputIsNoStall(t *testing.T) {
	eachWidth(t, func(t *testing.T, workers int) {
		var a, b flow.Feed[int]
		r := start(t, Totals(&a, &b, pass, make(chan int, 100)), workers)
		// One input is ahead of the other, and counts waits, but nothing comes.
		r.send(&a, 1, 1)
		time.Sleep(time.Hour)
		// Both bring records now and then, and never advance.
		r.send(&b, 1)
		for range 20 {
			r.send(&a, 1, 1)
			time.Sleep(patience / 3)
			r.send(&b, 1, 1)
		}
		// One falls silent, but the other would hold that time in any case.
		for _, feed := range []*flow.Feed[int]{&a, &b} {
			for range 20 {
				r.send(feed, 1, 1)
				time.Sleep(patience / 3)
			}
		}
		r.wantLogged(0)
	})
}

func TestASilentInputIsAStallWhileAnotherGoesOn(t *testing.T) {
	eachWidth(t, func(t *testing.T, workers int) {
		var a, b flow.Feed[int]
		r := start(t, Totals(&a, &b, pass, make(chan int, 100)), workers)
		for epoch := range uint64(30) {
			r.send(&a, epoch+1, 1)
			time.Sleep(patience / 3)
		}
		r.wantLogged(1, "others = input (watching.df:15:11) has no record to give", "holds back counts")
	})
}

func TestASilentSplitThatHoldsAJoinIsAStall(t *testing.T) {
	eachWidth(t, func(t *testing.T, workers int) {
		var left, lively, silent flow.Feed[int]
		r := start(t, Paired(&left, []*flow.Feed[int]{&lively, &silent}, same, func(int) {}), workers)
		send := func(from uint64, right int) {
			for epoch := from; epoch < from+10; epoch++ {
				r.send(&left, epoch+1, 1)
				r.send(&lively, epoch+1, right)
				time.Sleep(patience / 3)
			}
		}
		send(0, 1)
		r.wantLogged(0) // it gives pairs
		send(10, 2)
		r.wantLogged(1, "has not advanced, in split 2 of 2, ", "holds back join")
	})
}

func TestASlowJobIsNoStall(t *testing.T) {
	numbers := make([]int, 1000)
	for i := range numbers {
		numbers[i] = i + 1
	}
	slowly := func(n int) int { time.Sleep(time.Second); return n }
	paired := func(step func(int) int, show func(int)) *flow.Dataflow {
		var left, right flow.Feed[int]
		for _, feed := range []*flow.Feed[int]{&left, &right} {
			if err := feed.Send(context.Background(), numbers...); err != nil {
				t.Error(err)
			}
			feed.Close()
		}
		return Paired(&left, []*flow.Feed[int]{&right}, step, show)
	}
	for name, job := range map[string]func(take func(int)) *flow.Dataflow{
		"after a queue": func(take func(int)) *flow.Dataflow { return paired(slowly, take) },
		"in a sink":     func(take func(int)) *flow.Dataflow { return paired(same, func(n int) { take(slowly(n)) }) },
		"after some state": func(take func(int)) *flow.Dataflow {
			return Rounds(numbers, func(n int) int { take(slowly(n)); return 0 })
		},
		"behind a channel": func(take func(int)) *flow.Dataflow {
			out := make(chan int)
			go func() {
				for range numbers {
					take(<-out)
					time.Sleep(time.Second)
				}
			}()
			return Asked(numbers, func(_ context.Context, n int) (int, error) { return n, nil }, out)
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachWidth(t, func(t *testing.T, workers int) {
				var sum atomic.Int64
				r := start(t, job(func(n int) { sum.Add(int64(n)) }), workers)
				r.finish()
				time.Sleep(time.Minute)
				if r.wantLogged(0); sum.Load() != 500_500 {
					t.Errorf("the sum is %d", sum.Load())
				}
			})
		})
	}
}

func TestASlowJobStopsSoon(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var left, right flow.Feed[int]
		r := start(t, Paired(&left, []*flow.Feed[int]{&right}, func(n int) int { time.Sleep(time.Second); return n }, nil), 1)
		r.send(&left, 1, make([]int, 1000)...)
		time.Sleep(5 * time.Minute)
		r.cancel()
		if <-r.done; r.Status().Elapsed > 5*time.Minute+2*time.Second {
			t.Errorf("it took until %v", r.Status().Elapsed)
		}
	})
}

func TestACallThatNoWorkerMakesCanStall(t *testing.T) {
	for _, method := range []string{"Splits", "Abort", "Prepare", "Commit", "Close"} {
		for _, checkpointed := range []bool{true, method == "Abort"} { // only checkpoints call that
			var checkpoints flow.Option
			if checkpointed {
				checkpoints = flow.Checkpoints(t.TempDir(), time.Hour)
			}
			synctest.Test(t, func(t *testing.T) {
				r := &running{T: t}
				r.run(Stored(&Store{func(called string) {
					if called == method {
						time.Sleep(2 * patience)
					}
				}}), flow.Workers(2), flow.Stalls(slog.New(r), patience), checkpoints)
				r.finish()
				r.wantLogged(1, "is waiting for "+method+" to return", "(*Store)."+method)
			})
		}
	}
}

func TestAForgottenCapabilityIsAStall(t *testing.T) {
	eachWidth(t, func(t *testing.T, workers int) {
		var data, side flow.Feed[int]
		r := start(t, Kept(&data, &side, new(flow.Probe)), workers)
		r.send(&data, 0, 3)
		time.Sleep(time.Hour)
		r.wantLogged(0) // the input could still bring what the operator is waiting for
		r.send(&data, 1)
		time.Sleep(2 * patience)
		r.wantLogged(1, "kept = Keeper (watching.df:27:19) holds a capability")
	})
}

func TestNoPatienceTurnsTheLogOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a, b flow.Feed[int]
		r := &running{T: t}
		r.run(Totals(&a, &b, pass, make(chan int)), flow.Stalls(slog.New(r), 0), flow.Watch(&r.Monitor))
		b.Close()
		r.send(&a, 1, 1)
		time.Sleep(time.Hour)
		r.wantLogged(0)
	})
}

// A timer that ran on would keep a fake clock going for ever, and hide a deadlock from synctest.
func TestAnIdleRunSetsNoTimer(t *testing.T) {
	eachWidth(t, func(t *testing.T, workers int) {
		var a, b flow.Feed[int]
		r := &running{T: t}
		r.run(Totals(&a, &b, pass, make(chan int)), flow.Workers(workers), flow.Stalls(slog.New(r), time.Millisecond))
		b.Close()
		r.send(&a, 1, 1)
		time.Sleep(100 * 365 * 24 * time.Hour)
		r.wantLogged(1)
	})
}
