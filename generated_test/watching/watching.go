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

func nap(context.Context, int64) { time.Sleep(time.Second) }
