// Package watching tests what a running dataflow says of itself.
package watching

import (
	"context"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

//go:generate go tool dfgen

// Call is a function that may block.
type Call = func(context.Context, int) (int, error)

// Keeper takes a capability at each record, and drops all that it has at a negative one.
type Keeper struct{ held []*flow.Capability[int] }

// Data is as for the type.
func (k *Keeper) Data(_ *flow.Op, n int, result *flow.Out[int]) {
	if k.held = append(k.held, result.Hold()); n < 0 {
		for _, c := range k.held {
			c.Drop()
		}
		k.held = nil
	}
}

// Side does nothing.
func (k *Keeper) Side(*flow.Op, int, *flow.Out[int]) {}

// slow is a sink that takes so long for each record.
type slow[T any] time.Duration

func (s slow[T]) Write(_ context.Context, _ flow.Time, records []T) error {
	time.Sleep(time.Duration(s) * time.Duration(len(records)))
	return nil
}

// Store is an input with splits and a two-phase sink. It reports each call of a method.
type Store struct{ Called func(method string) }

func (s *Store) call(method string) error {
	s.Called(method)
	return nil
}

// Splits gives one record.
func (s *Store) Splits(context.Context) ([][]int, error) { return [][]int{{1}}, s.call("Splits") }

// Write is as for the type.
func (s *Store) Write(context.Context, flow.Time, []int) error { return s.call("Write") }

// Prepare is as for the type.
func (s *Store) Prepare(context.Context, uint64) ([]byte, error) { return []byte{1}, s.call("Prepare") }

// Commit is as for the type.
func (s *Store) Commit(context.Context, []byte) error { return s.call("Commit") }

// Abort is as for the type.
func (s *Store) Abort(context.Context, uint64) error { return s.call("Abort") }

// Close is as for the type.
func (s *Store) Close() error { return s.call("Close") }
