package watching

import (
	"log"
	"log/slog"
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
			if r.wantLogged(1, "sink (watching.df:16:32) is waiting for a call"); r.Status().Stall == nil {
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
