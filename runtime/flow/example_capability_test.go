package flow_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/flow/internal/sample"
)

// pairs adds each number to the next one, and sends the sum at the time of the first.
type pairs struct {
	first int
	held  *flow.Capability[int]
}

func (p *pairs) Data(_ *flow.Op, n int, result *flow.Out[int]) {
	if p.held == nil {
		p.first, p.held = n, result.Hold()
		return
	}
	p.held.Emit(p.first + n)
	p.held.Drop()
	p.held = nil
}

func (*pairs) Notify(*flow.Op, *flow.Out[int]) {}

func ExampleCapability() {
	build := func() sample.Stage { return new(pairs) }
	show := func(t flow.Time, n int) { fmt.Println("epoch", t, "gives", n) }

	// The 4 is in epoch 1, but epoch 0 stays open until the 3 has been paired.
	//
	// input(numbers, every: 3) | Step(build) | sort(it) | sink(show)
	if err := sample.Custom([]int{1, 2, 3, 4, 5, 6}, build, show).Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// epoch 0 gives 3
	// epoch 0 gives 7
	// epoch 1 gives 11
}
