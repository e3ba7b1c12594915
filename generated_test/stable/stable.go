// Package stable tests stable blocks.
package stable

//go:generate go tool dfgen

import (
	"context"
	"fmt"
	"sync"

	"github.com/dfgen/dfgen/runtime/flow"
)

// Stage records the steps that a dataflow takes, and has some go wrong.
type Stage struct {
	// Direct gives the error, if any, for the nth call of a step.
	Direct func(ctx context.Context, step string, n int) error

	mutex   sync.Mutex
	Calls   map[string]int
	Undone  []string // the calls that were compensated, in order
	Shown   []int
	Givings []flow.Failed[flow.Time]
}

// Step gives its value back, unless it is directed to fail.
func (s *Stage) Step(ctx context.Context, step string, value int) (int, error) {
	s.mutex.Lock()
	if s.Calls == nil {
		s.Calls = map[string]int{}
	}
	s.Calls[step]++
	n := s.Calls[step]
	s.mutex.Unlock()
	flow.OnRollback(ctx, func() { s.Undone = append(s.Undone, fmt.Sprint(step, " ", n)) })
	return value, s.Direct(ctx, step, n)
}

// Called gives how often a step has been taken.
func (s *Stage) Called(step string) int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.Calls[step]
}

// Show is a sink.
func (s *Stage) Show(value int) { s.Shown = append(s.Shown, value) }

// GaveUp is a sink for a block's .failed.
func (s *Stage) GaveUp(section flow.Failed[flow.Time]) { s.Givings = append(s.Givings, section) }

// Restless answers each notification by asking for the next.
type Restless struct{}

// Data asks for the first.
func (*Restless) Data(op *flow.Op, _ int, _ *flow.Out[int]) { op.NotifyAt(op.Time()) }

// Notify asks again.
func (*Restless) Notify(op *flow.Op, _ *flow.Out[int]) { op.NotifyAt(op.Time().Add(1)) }

// Acting does as it is told with each record.
type Acting struct {
	act func(*flow.Op, *flow.Out[int]) `df:"-"`
}

// Data does that.
func (a *Acting) Data(op *flow.Op, _ int, out *flow.Out[int]) { a.act(op, out) }

// Notify emits a record.
func (*Acting) Notify(_ *flow.Op, out *flow.Out[int]) { out.Emit(0) }

// Tally counts numbers by whether they are odd.
func Tally(counts *map[int]int, n int) {
	if *counts == nil {
		*counts = map[int]int{}
	}
	(*counts)[n%2]++
}
