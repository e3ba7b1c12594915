// Package sinks tests every kind of sink, and that calls which block never stall a worker.
package sinks

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"sync/atomic"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/runtime/flow"
)

//go:generate go tool dfgen

type numbers = fixture.Script[int]

// Recorder keeps records, and has a method in the form of each kind of sink function.
type Recorder struct {
	records fixture.Output[int]
	busy    atomic.Bool
}

func (r *Recorder) timed(at flow.Time, n int) {
	if r.busy.Swap(true) {
		panic("the sink was called during another call")
	}
	defer r.busy.Store(false)
	if n%64 == 0 {
		runtime.Gosched() // gives another call the chance to overlap
	}
	r.records.Add(at, n)
}

func (r *Recorder) bare(n int)                                        { r.timed(flow.At(0), n) }
func (r *Recorder) fallible(n int) error                              { r.bare(n); return nil }
func (r *Recorder) timedFallible(at flow.Time, n int) error           { r.timed(at, n); return nil }
func (r *Recorder) blocking(_ context.Context, n int)                 { r.bare(n) }
func (r *Recorder) blockingFallible(ctx context.Context, n int) error { r.bare(n); return ctx.Err() }

func (r *Recorder) blockingTimed(ctx context.Context, at flow.Time, n int) error {
	r.timed(at, n)
	return ctx.Err()
}

// Write makes a recorder a sink with neither Done nor Close.
func (r *Recorder) Write(_ context.Context, at flow.Time, records []int) error {
	for _, n := range records {
		r.timed(at, n)
	}
	return nil
}

type writer interface {
	Write(context.Context, flow.Time, []int) error
}

// Journal is a sink with every optional method, and refuses calls that are out of order.
type Journal struct {
	Recorder
	writeErr, closeErr error

	done   []flow.Time
	closes int
}

// Write keeps records.
func (j *Journal) Write(ctx context.Context, at flow.Time, records []int) error {
	if len(records) == 0 || j.closes > 0 {
		return errors.New("an empty batch, or one after Close")
	}
	for _, done := range j.done {
		if at.LessEq(done) {
			return fmt.Errorf("a batch at %v after Done(%v)", at, done)
		}
	}
	return errors.Join(j.Recorder.Write(ctx, at, records), j.writeErr)
}

// Done keeps a time.
func (j *Journal) Done(at flow.Time) { j.done = append(j.done, at) }

// Close counts its calls.
func (j *Journal) Close() error {
	j.closes++
	return j.closeErr
}

// Shared is a sink whose Close gives nothing.
type Shared struct {
	Recorder
	closes int
}

// Close counts its calls.
func (s *Shared) Close() { s.closes++ }

// Handle is a writer that is not a pointer, although all its copies are the same sink.
type Handle struct{ *Shared }

// Anything is a writer of records of any type.
type Anything func(any)

// Write calls the function.
func (a Anything) Write(_ context.Context, _ flow.Time, records []any) error {
	for _, record := range records {
		a(record)
	}
	return nil
}

// Barrier blocks every call until it is closed.
type Barrier chan struct{}

func (b Barrier) pass(ctx context.Context, n int) int {
	select {
	case <-b:
	case <-ctx.Done():
	}
	return n
}

func (b Barrier) wait(ctx context.Context, n int) { b.pass(ctx, n) }

// sequence blocks only when it is ranged over.
func (b Barrier) sequence(ctx context.Context, n int) iter.Seq[int] {
	return func(yield func(int) bool) { yield(b.pass(ctx, n)) }
}

// Write makes a barrier a sink.
func (b Barrier) Write(ctx context.Context, _ flow.Time, _ []int) error {
	b.wait(ctx, 0)
	return ctx.Err()
}

// Next makes a barrier a body with no records.
func (b Barrier) Next(ctx context.Context, c *flow.Control) int {
	c.Stop()
	return b.pass(ctx, 0)
}

func remoteSame(ctx context.Context, n int) (int, error) { return n, ctx.Err() }
