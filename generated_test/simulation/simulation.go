// Package simulation has the dataflows with which the simulator is tested, here
// and in package engine.
package simulation

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

//go:generate go tool dfgen

const (
	splits   = 3
	epochs   = 3
	perEpoch = 2 // in each split
)

// counters gives bodies that between them count from zero, taking numbers in turn.
func counters() []func(*flow.Control) int {
	bodies := make([]func(*flow.Control) int, splits)
	for i := range bodies {
		n := i - splits
		bodies[i] = func(c *flow.Control) int {
			if n += splits; n >= splits*epochs*perEpoch {
				c.Stop()
			}
			return n
		}
	}
	return bodies
}

func below(_ context.Context, limit int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for n := 0; n < limit && yield(n); n++ {
		}
	}
}

func add(total *int, n int) { *total += n }

// Barrier passes each time's records on when that time is complete. It fails if
// a record, or another notification, then comes at or before that time.
type Barrier struct {
	waiting  map[flow.Time][]int
	notified []flow.Time
}

// Data keeps a record.
func (b *Barrier) Data(op *flow.Op, n int, _ *flow.Out[int]) error {
	if b.waiting == nil {
		b.waiting = map[flow.Time][]int{}
	}
	b.waiting[op.Time()] = append(b.waiting[op.Time()], n)
	op.NotifyAt(op.Time())
	return b.requireOpen(op.Time())
}

// Notify passes on a time's records.
func (b *Barrier) Notify(op *flow.Op, out *flow.Out[int]) error {
	for _, n := range b.waiting[op.Time()] {
		out.Emit(n)
	}
	err := b.requireOpen(op.Time())
	b.notified = append(b.notified, op.Time())
	return err
}

func (b *Barrier) requireOpen(at flow.Time) error {
	if slices.ContainsFunc(b.notified, at.LessEq) {
		return fmt.Errorf("time %v was already complete", at)
	}
	return nil
}

// Witness tells which worker had each record.
type Witness struct{ note func(worker, n int) }

// Data passes a record on.
func (w Witness) Data(op *flow.Op, n int, out *flow.Out[int]) {
	w.note(op.Worker(), n)
	out.Emit(n)
}

// Hoarder takes capabilities and drops none.
type Hoarder struct{}

// Data takes one.
func (Hoarder) Data(_ *flow.Op, _ int, out *flow.Out[int]) { out.Hold() }

// SlowWriter takes a second over each batch.
type SlowWriter struct{ Written []int }

// Write keeps the records.
func (w *SlowWriter) Write(_ context.Context, _ flow.Time, records []int) error {
	time.Sleep(time.Second)
	w.Written = append(w.Written, records...)
	return nil
}
