// Package wide is the workload with a thousand operators in a row. Its dataflow
// is too large to check in: run go generate before building it.
package wide

//go:generate go run ./writedf
//go:generate go tool dfgen

import (
	"context"
	"slices"

	"github.com/dfgen/dfgen/bench/internal/workload"
	"github.com/dfgen/dfgen/runtime/flow"
)

// Run gives the fewest complete epochs that an operator on worker 0 was told of.
func Run(args workload.Args) (uint64, error) {
	clocks := make([]*clock, args.Workers)
	for i := range clocks {
		clocks[i] = new(clock)
	}
	seen := make([]uint64, workload.WideOperators)
	err := row(clocks, seen).Run(context.Background(), flow.Workers(args.Workers))
	return slices.Min(seen), err
}

// clock is an input body that has epochs but no records.
type clock struct{ epoch uint64 }

func (k *clock) Next(c *flow.Control) uint64 {
	if k.epoch == workload.WideEpochs {
		c.Stop()
		return 0
	}
	k.epoch++
	c.Advance(k.epoch)
	c.Idle(0)
	return 0
}

// Observe is an operator that passes records on and counts the epochs that
// complete at its input. Like the peer's, it holds no capability on its output.
type Observe struct{ seen *uint64 }

// Start asks for the first epoch.
func (*Observe) Start(op *flow.Op, _ *flow.Out[uint64]) { op.NotifyAt(op.Time()) }

// Records passes a record on.
func (*Observe) Records(_ *flow.Op, record uint64, passed *flow.Out[uint64]) { passed.Emit(record) }

// Notify counts an epoch and asks for the next.
func (o *Observe) Notify(op *flow.Op) {
	if op.Worker() == 0 {
		*o.seen++
	}
	if next := op.Time().Add(1); next.Epoch() < workload.WideEpochs {
		op.NotifyAt(next)
	}
}
