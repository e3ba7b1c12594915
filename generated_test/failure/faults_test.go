package failure

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

var errBroken = errors.New("broken")

// places lists the user code in Faults: the name that it passes, how its
// operator starts, and whether it can give an error.
var places = []struct {
	name, operator string
	fallible       bool
}{
	{"argument", `input(f.argument`, false},
	{"body", `input(f.bodies`, true},
	{"blocking body", `input(f.blockingBody`, true},
	{"sequence", `input(f.sequence`, false},
	{"source.Splits", `input(faultySource`, true},
	{"source.Close", `input(faultySource`, true},
	{"map", `map(f.same`, true},
	{"function value", `map(f.function`, true},
	{"literal", `map(func`, true},
	{"blocking map", `map(f.blocking`, true},
	{"inspect", `inspect(`, true},
	{"filter", `filter(`, true},
	{"flatmap", `flatmap(f.list`, true},
	{"flatmap's sequence", `flatmap(f.sequence`, false},
	{"delay", `delay(f.same`, true},
	{"exchange", `exchange(f.same`, true},
	{"key", `key(`, true},
	{"sum", `sum(`, true},
	{"min", `min(`, true},
	{"top", `top(`, true},
	{"sort", `sort(`, true},
	{"reduce", `reduce(`, true},
	{"fold", `fold(f.folder`, true},
	{"merge", `fold(func`, false},
	{"operator.build", `Faulty(`, false},
	{"operator.Start", `Faulty(`, true},
	{"operator.Data", `Faulty(`, true},
	{"operator.Notify", `Faulty(`, true},
	{"sink", `sink(f.show(`, true},
	{"sink expression", `sink(f.at`, true},
	{"blocking sink", `sink(f.showBlocking`, true},
	{"writer.Write", `sink(faultyWriter`, true},
	{"writer.Done", `sink(faultyWriter`, false},
}

// strikeEachWorker runs Faults once for each worker, going wrong there, and
// checks that what was blocked woke and was closed once.
func strikeEachWorker(t *testing.T, place string, strike func(cancel context.CancelCauseFunc) error, check func(*testing.T, error)) {
	t.Helper()
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		for victim := range on.Workers {
			ctx, cancel := context.WithCancelCause(t.Context())
			var body, writer Stuck
			err := on.TryWith(ctx, Faults(&Fault{place, victim, func() error { return strike(cancel) }}, &body, &writer))
			cancel(nil)
			check(t, err)
			harness.Equal(t, "calls still blocked", body.blocked.Load()+writer.blocked.Load(), 0)
			harness.Equal(t, "calls of the body's and the sink's Close", []int32{body.closes.Load(), writer.closes.Load()}, []int32{1, 1})
		}
	})
}

func TestPanicInAnyUserCode(t *testing.T) {
	for _, place := range places {
		t.Run(place.name, func(t *testing.T) {
			site := harness.Locate(t, "Faults", place.operator)
			strikeEachWorker(t, place.name, func(context.CancelCauseFunc) error { panic(errBroken) }, func(t *testing.T, err error) {
				site.Panicked(t, err, "goroutine ", "faults_test.go")
				harness.Wraps(t, err, errBroken)
			})
		})
	}
}

func TestErrorInAnyUserCode(t *testing.T) {
	for _, place := range places {
		if !place.fallible {
			continue
		}
		t.Run(place.name, func(t *testing.T) {
			site := harness.Locate(t, "Faults", place.operator)
			strikeEachWorker(t, place.name, func(context.CancelCauseFunc) error { return errBroken }, func(t *testing.T, err error) {
				site.Failed(t, err)
				harness.Wraps(t, err, errBroken)
			})
		})
	}
}

func TestCancellationDuringAnyUserCode(t *testing.T) {
	for _, place := range places {
		t.Run(place.name, func(t *testing.T) {
			strikeEachWorker(t, place.name, func(cancel context.CancelCauseFunc) error { cancel(errBroken); return nil }, func(t *testing.T, err error) {
				harness.Wraps(t, err, context.Canceled)
				harness.Wraps(t, err, errBroken)
			})
		})
	}
}

// A test's t.Fatal, called from a function of the dataflow, ends its goroutine in this way.
func TestGoexitInUserCode(t *testing.T) {
	for _, place := range []string{"body", "blocking body", "sequence", "map", "blocking map", "operator.Notify", "sink", "writer.Write"} {
		t.Run(place, func(t *testing.T) {
			strikeEachWorker(t, place, func(context.CancelCauseFunc) error { runtime.Goexit(); return nil }, func(t *testing.T, err error) {
				harness.Says(t, err, "faults.df:", "Goexit")
			})
		})
	}
}

func TestDeadlineEndsABlockedRun(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		var body, writer Stuck
		harness.Wraps(t, on.TryWith(ctx, Faults(new(Fault), &body, &writer)), context.DeadlineExceeded)
		harness.Equal(t, "calls of the body's and the sink's Close", []int32{body.closes.Load(), writer.closes.Load()}, []int32{1, 1})
	})
}

func TestRuntimePanicNamesItsOwnLine(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		err := on.Try(Divides([]int{3, 2, 1}))
		harness.Locate(t, "Divides", "map(100").Panicked(t, err, "divide by zero")
		if _, found := errors.AsType[runtime.Error](err); !found {
			t.Errorf("the error %v does not wrap a runtime.Error", err)
		}
	})
}

func TestRunThatFailsToStartClosesWhatItWasGiven(t *testing.T) {
	var body, writer Stuck
	fault := &Fault{place: "source.Splits", strike: func() error { return errBroken }}
	harness.Wraps(t, harness.With(t, 2).Try(FailsToStart(fault, &body, &writer)), errBroken)
	harness.Equal(t, "calls of the body's and the sink's Close", []int32{body.closes.Load(), writer.closes.Load()}, []int32{1, 1})
}

func TestBadWorkerCountStillCloses(t *testing.T) {
	var body, writer Stuck
	if FailsToStart(new(Fault), &body, &writer).Run(t.Context(), flow.Workers(0)) == nil {
		t.Error("a run with no workers gave no error")
	}
	harness.Equal(t, "calls of the body's and the sink's Close", []int32{body.closes.Load(), writer.closes.Load()}, []int32{1, 1})
}

// A program's init functions run on such a goroutine, as does the main function of many with a GUI.
func TestFailureOnAGoroutineLockedToItsThread(t *testing.T) {
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		m := newMeter(t, on)
		harness.Wraps(t, on.Try(SlowKey(m.records, func(*int, int) { panic(errBroken) })), errBroken)
		harness.Equal(t, "times that the sequence returned", m.ended.Load(), 1)
	})
}
