package engine_test

import (
	"sync/atomic"
	"testing"

	"github.com/dfgen/dfgen/generated_test/simulation"
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/internal/handle"
)

// A seed fixes the simulator's count. Its three workers broadcast after every step, which real ones need not.
func TestProgressMessagesPerEpoch(t *testing.T) {
	const epochs, seeds = 200, 5
	for name, test := range map[string]struct {
		open  int
		empty bool
		most  float64
	}{
		"one epoch at a time": {open: 1, most: 4},
		"overlapping epochs":  {open: epochs, most: 2.5},
		"empty epochs":        {open: 1, empty: true, most: 1.1},
	} {
		var messages atomic.Int64
		for seed := range uint64(seeds) {
			epoch := uint64(0)
			body := func(c *flow.Control) int {
				if epoch++; epoch > epochs {
					c.Stop()
				} else if c.Advance(epoch); test.empty {
					c.Idle(0)
				}
				return int(epoch)
			}
			if err := simulate(t, handle.Cast[engine.Program](simulation.Paced(body, test.open)).Counting(&messages), seed); err != nil {
				t.Fatal(err)
			}
		}
		if got := float64(messages.Load()) / (epochs * seeds); got == 0 || got > test.most {
			t.Errorf("%s: got %.2f progress messages for each epoch, want some and at most %v", name, got, test.most)
		}
	}
}
