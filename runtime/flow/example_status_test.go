package flow_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/flow/internal/sample"
)

func ExampleMonitor() {
	var monitor flow.Monitor
	count := sample.Count([]string{"to", "be", "or", "not", "to", "be"}, func(flow.Keyed[string, int64]) {})
	if err := count.Run(context.Background(), flow.Watch(&monitor)); err != nil {
		log.Fatal(err)
	}
	for _, op := range monitor.Status().Operators {
		if !op.Fused {
			fmt.Println(op.Role, "gave", op.Out)
		}
	}
	// Output:
	// input gave 6
	// stateful gave 4
	// stateful gave 4
	// sink gave 0
}

func ExampleObserve() {
	announce := flow.Observe(func(m *flow.Monitor) (stop func() error, err error) {
		fmt.Println(m.Status().Dataflow, "starts")
		return func() error {
			fmt.Println("it has ended, with the error", m.Status().Err)
			return nil
		}, nil
	})
	if err := sample.Count(nil, nil).Run(context.Background(), announce); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Count starts
	// it has ended, with the error <nil>
}
