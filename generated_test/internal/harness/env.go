// Package harness runs test dataflows at several worker counts and under the
// simulator, and compares what they give with what they should.
package harness

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/flowtest"
)

// patience turns a run that hangs into a failure. It is far longer than any run takes.
const patience = time.Minute

// Env is one way to run a test's dataflows.
type Env struct {
	Workers int

	t   *testing.T
	run func(context.Context, *flow.Dataflow) error
}

// Test is a test that is run in several ways.
type Test = func(t *testing.T, on Env)

// With gives real runs with one number of workers.
func With(t *testing.T, workers int) Env {
	return Env{workers, t, func(ctx context.Context, d *flow.Dataflow) error { return d.Run(ctx, flow.Workers(workers)) }}
}

// OnWorkers runs a test at 1, 2 and 5 workers, and checks that it leaves no goroutine.
func OnWorkers(t *testing.T, test Test) {
	t.Helper()
	for _, workers := range []int{1, 2, 5} {
		t.Run(fmt.Sprintf("workers=%d", workers), func(t *testing.T) {
			defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
			test(t, With(t, workers))
		})
	}
}

// OnFakeClock is OnWorkers in a [synctest] bubble, where [synctest.Wait] returns
// exactly when a run has come to rest.
func OnFakeClock(t *testing.T, test Test) {
	t.Helper()
	OnWorkers(t, func(t *testing.T, on Env) {
		synctest.Test(t, func(t *testing.T) { test(t, With(t, on.Workers)) })
	})
}

// Everywhere is OnWorkers, and then a few of the simulator's schedules.
func Everywhere(t *testing.T, test Test) {
	t.Helper()
	OnWorkers(t, test)
	t.Run("simulated", func(t *testing.T) {
		flowtest.Run(t, func(t *testing.T, s *flowtest.Schedule) {
			test(t, Env{s.Workers(), t, s.Run})
		}, flowtest.Schedules(4))
	})
}

// Try runs a dataflow and gives its error.
func (e Env) Try(d *flow.Dataflow) error { return e.TryWith(e.t.Context(), d) }

// TryWith is Try with a context of the test's own.
func (e Env) TryWith(ctx context.Context, d *flow.Dataflow) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return e.run(ctx, d)
}

// Run runs a dataflow that must succeed.
func (e Env) Run(d *flow.Dataflow) {
	e.t.Helper()
	Must(e.t, e.Try(d))
}

// Running is a run in the background. It is cancelled when the test ends.
type Running struct {
	t      *testing.T
	cancel func()
	ended  chan struct{}
	err    error
}

// Start runs a dataflow in the background.
func (e Env) Start(d *flow.Dataflow) *Running {
	ctx, cancel := context.WithCancel(e.t.Context())
	r := &Running{t: e.t, cancel: cancel, ended: make(chan struct{})}
	go func() {
		defer close(r.ended)
		r.err = e.TryWith(ctx, d)
	}()
	e.t.Cleanup(func() { <-r.ended })
	return r
}

// Wait gives the run's error, once it has ended.
func (r *Running) Wait() error {
	<-r.ended
	return r.err
}

// Finish waits for a run that must succeed.
func (r *Running) Finish() {
	r.t.Helper()
	Must(r.t, r.Wait())
}

// Cancel ends a run that must have been going until now.
func (r *Running) Cancel() {
	r.t.Helper()
	r.cancel()
	Wraps(r.t, r.Wait(), context.Canceled)
}
