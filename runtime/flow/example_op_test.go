package flow_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/flow/internal/sample"
)

// product multiplies the numbers of each epoch. Epochs can overlap, so it keeps them apart.
type product map[flow.Time]int

func (p product) Data(op *flow.Op, n int, _ *flow.Out[int]) {
	if _, open := p[op.Time()]; !open {
		p[op.Time()] = 1
		op.NotifyAt(op.Time())
	}
	p[op.Time()] *= n
}

func (p product) Notify(op *flow.Op, result *flow.Out[int]) {
	result.Emit(p[op.Time()])
	delete(p, op.Time())
}

func ExampleOp() {
	build := func() sample.Stage { return product{} }
	show := func(t flow.Time, n int) { fmt.Println("epoch", t, "gives", n) }

	// operator Step {
	//	data -> result
	//	notify data -> result
	// }
	// input(numbers, every: 3) | Step(build) | sort(it) | sink(show)
	if err := sample.Custom([]int{1, 2, 3, 4, 5}, build, show).Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// epoch 0 gives 6
	// epoch 1 gives 20
}
