package main

import (
	"github.com/dfgen/dfgen/bench/internal/workload"
	"github.com/dfgen/dfgen/runtime/flow"
)

// Rounds is an operator that asks to be notified of each round in turn.
type Rounds struct {
	report   func(notified uint64)
	notified uint64
}

// Start asks for the first round.
func (*Rounds) Start(op *flow.Op, _ *flow.Out[struct{}]) { op.NotifyAt(op.Time()) }

// Back would take the loop's records, but there are none.
func (*Rounds) Back(*flow.Op, struct{}, *flow.Out[struct{}]) {}

// Notify asks for the next round. After the last, worker 0 reports its count.
func (r *Rounds) Notify(op *flow.Op, _ *flow.Out[struct{}]) {
	r.notified++
	if next := op.Time().Add(1); next.Round() < workload.BarrierRounds {
		op.NotifyAt(next)
	} else if op.Worker() == 0 {
		r.report(r.notified)
	}
}

func oneIf(condition bool) uint64 {
	if condition {
		return 1
	}
	return 0
}
