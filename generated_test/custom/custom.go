// Package custom tests operators that users declare and write.
package custom

import (
	"fmt"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/runtime/flow"
)

//go:generate go tool dfgen

type (
	numbers = fixture.Script[int]
	results = fixture.Sinks[int]
	outlet  = *flow.Out[int]
)

// Gate sums the readings of each time that are within its limit, and reports the others.
type Gate struct {
	Limit int
	sums  map[flow.Time]int
}

// Data handles a reading.
func (g *Gate) Data(op *flow.Op, n int, _ outlet, report *flow.Out[string]) {
	if n > g.Limit {
		report.Emit(fmt.Sprint(n, " is too much"))
		return
	}
	if g.sums == nil {
		g.sums = map[flow.Time]int{}
	}
	g.sums[op.Time()] += n
	op.NotifyAt(op.Time())
}

// Diag answers a query.
func (g *Gate) Diag(_ *flow.Op, query string, report *flow.Out[string]) {
	report.Emit(fmt.Sprint(query, g.Limit))
}

// Notify emits a time's sum.
func (g *Gate) Notify(op *flow.Op, result outlet) {
	result.Emit(g.sums[op.Time()])
	delete(g.sums, op.Time())
}

// Batches gathers each time's records, of any type, a slice at a time.
type Batches[T any] struct{ held map[flow.Time][]T }

func newBatches[T any]() *Batches[T] { return &Batches[T]{map[flow.Time][]T{}} }

// Data leaves out the output that only the notify line names.
func (b *Batches[T]) Data(op *flow.Op, records []T) error {
	if len(records) == 0 {
		return fmt.Errorf("an empty slice at %v", op.Time())
	}
	b.held[op.Time()] = append(b.held[op.Time()], records...)
	op.NotifyAt(op.Time())
	return nil
}

// Notify emits a time's records as one.
func (b *Batches[T]) Notify(op *flow.Op, batch *flow.Out[[]T]) { batch.Emit(b.held[op.Time()]) }

// Lengths takes one record at a time, although its records are slices.
type Lengths struct{}

// Data emits a record's length.
func (Lengths) Data(_ *flow.Op, record []int, length outlet) { length.Emit(len(record)) }

// Counter numbers the records that one instance is given.
type Counter struct{ seen int }

// Data emits how many there have been.
func (c *Counter) Data(_ *flow.Op, _ int, count outlet) {
	c.seen++
	count.Emit(c.seen)
}

// Pairs adds up each side for its key, and multiplies them when a time is complete.
type Pairs struct{ left, right int }

// Left handles a number.
func (p *Pairs) Left(op *flow.Op, n int) {
	p.left += n
	op.NotifyAt(op.Time())
}

// Right handles a word.
func (p *Pairs) Right(op *flow.Op, word string) {
	p.right += len(word)
	op.NotifyAt(op.Time())
}

// Notify emits the product.
func (p *Pairs) Notify(_ *flow.Op, product outlet) { product.Emit(p.left * p.right) }

// Puppet does what a test says. A method with no instruction does nothing.
type Puppet struct {
	start  func(op *flow.Op, result, later, note outlet)
	data   func(op *flow.Op, n int, result, later outlet)
	side   func(op *flow.Op, n int, note outlet)
	notify func(op *flow.Op, result outlet)
}

// Start follows its instruction.
func (p *Puppet) Start(op *flow.Op, result, later, note outlet) {
	if p.start != nil {
		p.start(op, result, later, note)
	}
}

// Data follows its instruction.
func (p *Puppet) Data(op *flow.Op, n int, result, later outlet) {
	if p.data != nil {
		p.data(op, n, result, later)
	}
}

// Side follows its instruction.
func (p *Puppet) Side(op *flow.Op, n int, note outlet) {
	if p.side != nil {
		p.side(op, n, note)
	}
}

// Notify follows its instruction.
func (p *Puppet) Notify(op *flow.Op, result outlet) {
	if p.notify != nil {
		p.notify(op, result)
	}
}

// Fork may advance either of two coordinates.
type Fork func(op *flow.Op, n int, moved outlet)

// Data follows its instruction.
func (f Fork) Data(op *flow.Op, n int, moved outlet) { f(op, n, moved) }

// Ticker is notified once a round, with no data, until its last round.
type Ticker struct{ Rounds uint64 }

// Start asks for the first notification.
func (*Ticker) Start(op *flow.Op, _ outlet) { op.NotifyAt(op.Time()) }

// Back takes the ticks of the round before.
func (*Ticker) Back(*flow.Op, int) {}

// Notify ticks, and asks again.
func (t *Ticker) Notify(op *flow.Op, tick outlet) {
	tick.Emit(op.Worker())
	if op.Time().Round()+1 < t.Rounds {
		op.NotifyAt(op.Time().Add(1))
	}
}

// Drain has no output.
type Drain struct{ seen func(flow.Time) }

// Data asks to hear when its time is complete.
func (Drain) Data(op *flow.Op, _ int) { op.NotifyAt(op.Time()) }

// Notify reports that.
func (d Drain) Notify(op *flow.Op) { d.seen(op.Time()) }

// Echo takes records of any type, and the emitter that only its notify line names.
type Echo struct{}

// Data emits at once.
func (Echo) Data(op *flow.Op, record any, echo *flow.Out[string]) {
	echo.Emit(fmt.Sprint(record))
	op.NotifyAt(op.Time())
}

// Notify emits when the time is complete.
func (Echo) Notify(_ *flow.Op, echo *flow.Out[string]) { echo.Emit("done") }
