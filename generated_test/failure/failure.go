// Package failure tests how a run fails, and what it costs when it is idle,
// blocked, long or wide.
package failure

import (
	"context"
	"iter"
	"sync/atomic"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/runtime/flow"
)

//go:generate go tool dfgen

// Fault makes one piece of user code go wrong.
type Fault struct {
	place  string       // the name that the code passes
	victim int          // the record that it goes wrong on, where it has one
	strike func() error // panics, cancels the run or gives an error
}

// at is called with each record.
func (f *Fault) at(place string, n int) error {
	if n != f.victim {
		return nil
	}
	return f.always(place)
}

// always is called where there is no record to choose by.
func (f *Fault) always(place string) error {
	if place != f.place {
		return nil
	}
	return f.strike()
}

// must is always for code that has no way to give an error, and so is never asked to.
func (f *Fault) must(place string) {
	if err := f.always(place); err != nil {
		panic(err)
	}
}

func (f *Fault) same(place string, n int) (int, error)  { return n, f.at(place, n) }
func (f *Fault) keep(place string, n int) (bool, error) { return true, f.at(place, n) }
func (f *Fault) list(place string, n int) ([]int, error) {
	return []int{n}, f.at(place, n)
}

func (f *Fault) function(place string) func(int) (int, error) {
	return func(n int) (int, error) { return f.same(place, n) }
}

func (f *Fault) blocking(place string) func(context.Context, int) (int, error) {
	return func(_ context.Context, n int) (int, error) { return f.same(place, n) }
}

func (f *Fault) show(place string) func(int) error {
	return func(n int) error { return f.at(place, n) }
}

func (f *Fault) showBlocking(place string) func(context.Context, int) error {
	return func(_ context.Context, n int) error { return f.at(place, n) }
}

func (f *Fault) sequence(place string, n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		if yield(n) {
			f.must(place)
		}
	}
}

func (f *Fault) reducer(place string) func(a, b int) (int, error) {
	return func(a, b int) (int, error) { return a + b, f.always(place) }
}

func (f *Fault) folder(place string) func(*int, int) error {
	return func(_ *int, n int) error { return f.at(place, n) }
}

func (f *Fault) merger(place string) func(*int, int) {
	return func(*int, int) { f.must(place) }
}

func (f *Fault) argument(place string) []int {
	f.must(place)
	return nil
}

// bodies gives splits with no records, of which the victim goes wrong.
func (f *Fault) bodies(place string) (splits []func(*flow.Control) int) {
	for i := range records {
		splits = append(splits, func(c *flow.Control) int {
			if err := f.at(place, i); err != nil {
				c.Fail(err)
			}
			c.Stop()
			return 0
		})
	}
	return splits
}

func (f *Fault) blockingBody(place string) func(context.Context, *flow.Control) (int, error) {
	return func(_ context.Context, c *flow.Control) (int, error) {
		if err := f.always(place); err != nil {
			return 0, err
		}
		c.Stop()
		return 0, nil
	}
}

// records is enough for one on each worker.
const records = 5

// faultySource goes wrong in Splits, or in its split's Close.
type faultySource struct {
	*Fault
	name string
}

func (s faultySource) Splits(context.Context) ([]faultySplit, error) {
	return []faultySplit{faultySplit(s)}, s.always(s.name + ".Splits")
}

type faultySplit faultySource

func (faultySplit) Next(c *flow.Control) int {
	c.Stop()
	return 0
}

func (s faultySplit) Close() error { return s.always(s.name + ".Close") }

// faultyWriter goes wrong in Write or Done.
type faultyWriter faultySource

func (w faultyWriter) Write(context.Context, flow.Time, []int) error {
	return w.always(w.name + ".Write")
}

func (w faultyWriter) Done(flow.Time) { w.must(w.name + ".Done") }

// Faulty is a custom operator that goes wrong in any method, on the victim's worker.
type Faulty struct {
	fault *Fault
	name  string
}

func (f *Fault) operator(name string) *Faulty {
	f.must(name + ".build")
	return &Faulty{f, name}
}

// Start may go wrong.
func (f *Faulty) Start(op *flow.Op) error { return f.fault.at(f.name+".Start", op.Worker()) }

// Data may go wrong.
func (f *Faulty) Data(op *flow.Op, n int) error {
	op.NotifyAt(op.Time())
	return f.fault.at(f.name+".Data", n)
}

// Notify may go wrong.
func (f *Faulty) Notify(op *flow.Op) error { return f.fault.at(f.name+".Notify", op.Worker()) }

// Stuck is a body and a sink that blocks until the run ends.
type Stuck struct{ blocked, closes atomic.Int32 }

func (s *Stuck) block(ctx context.Context) {
	s.blocked.Add(1)
	defer s.blocked.Add(-1)
	<-ctx.Done()
}

// Next blocks.
func (s *Stuck) Next(ctx context.Context, _ *flow.Control) int {
	s.block(ctx)
	return 0
}

// Write blocks.
func (s *Stuck) Write(ctx context.Context, _ flow.Time, _ []int) error {
	s.block(ctx)
	return ctx.Err()
}

// Close counts its calls, which must come after all others.
func (s *Stuck) Close() error {
	if s.closes.Add(1); s.blocked.Load() > 0 {
		panic("Close was called during another call")
	}
	return nil
}

type numbers = fixture.Script[int]
