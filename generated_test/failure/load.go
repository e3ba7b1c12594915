package failure

import (
	"iter"

	"github.com/dfgen/dfgen/runtime/flow"
)

type source = func(*flow.Control) int

// upto gives a body with the numbers below n.
func upto(n int) source {
	next := -1
	return func(c *flow.Control) int {
		if next++; next == n {
			c.Stop()
		}
		return next
	}
}

// emptyEpochs gives a body that passes through n epochs with no record, and calls visit in each.
func emptyEpochs(n int, visit func(epoch int)) source {
	epoch := 0
	return func(c *flow.Control) int {
		if epoch == n {
			c.Stop()
			return 0
		}
		visit(epoch)
		epoch++
		c.Advance(uint64(epoch))
		c.Idle(0)
		return 0
	}
}

// scramble permutes the numbers below n, which must be a power of ten.
func scramble(i, n int) int { return int(int64(i) * 7919 % int64(n)) }

// Flood emits a sequence for each record, from one call.
type Flood struct{ records iter.Seq[int] }

// Data emits them.
func (f Flood) Data(_ *flow.Op, _ int, flood *flow.Out[int]) {
	for n := range f.records {
		flood.Emit(n)
	}
}

// Alarm asks for a notification at the epoch that each record names.
type Alarm struct{}

// Data asks.
func (Alarm) Data(op *flow.Op, epoch int) { op.NotifyAt(flow.At(uint64(epoch))) }

// Notify emits the epoch.
func (Alarm) Notify(op *flow.Op, rung *flow.Out[int]) { rung.Emit(int(op.Time().Epoch())) }

// Relay passes its records on.
type Relay struct{}

// Data emits the record.
func (Relay) Data(_ *flow.Op, n int, passed *flow.Out[int]) { passed.Emit(n) }

// Keeper has an instance for each key, for ever.
type Keeper struct{}

// Data does nothing.
func (Keeper) Data(*flow.Op, string, *flow.Out[int]) {}

// Forgetter has an instance for each key, for one record.
type Forgetter struct{}

// Data emits the record's key.
func (Forgetter) Data(op *flow.Op, pair flow.Joined[int, int, int], passed *flow.Out[int]) {
	passed.Emit(pair.Key)
	op.Forget()
}
