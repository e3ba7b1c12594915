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
