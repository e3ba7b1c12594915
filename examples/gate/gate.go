package main

import (
	"fmt"

	"github.com/dfgen/dfgen/runtime/flow"
)

// Reading is a sensor's value, or a total of them.
type Reading struct {
	Sensor string
	Value  int
}

// Gate is the operator's state. It follows a key, so each sensor has its own.
type Gate struct {
	limit           int
	totals          map[flow.Time]Reading // of the epochs that are still open
	passed, refused int
}

func newGate(limit int) *Gate { return &Gate{limit: limit, totals: map[flow.Time]Reading{}} }

// Data adds a reading to its epoch's total, or reports that it is over the limit.
func (g *Gate) Data(op *flow.Op, r Reading, _ *flow.Out[Reading], report *flow.Out[string]) {
	if r.Value > g.limit {
		g.refused++
		report.Emit(fmt.Sprintf("%s: %d is over the limit", r.Sensor, r.Value))
		return
	}
	g.passed++
	g.totals[op.Time()] = Reading{r.Sensor, g.totals[op.Time()].Value + r.Value}
	op.NotifyAt(op.Time())
}

// Diag answers a query. It is given no emitter for result.
func (g *Gate) Diag(_ *flow.Op, sensor string, report *flow.Out[string]) {
	report.Emit(fmt.Sprintf("%s: %d passed, %d refused", sensor, g.passed, g.refused))
}

// Notify emits the total of an epoch whose readings have all arrived.
func (g *Gate) Notify(op *flow.Op, result *flow.Out[Reading]) {
	result.Emit(g.totals[op.Time()])
	delete(g.totals, op.Time())
}
