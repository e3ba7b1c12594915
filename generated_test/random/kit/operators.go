package kit

import (
	"fmt"
	"slices"

	"github.com/dfgen/dfgen/runtime/flow"
)

// Relay passes each record on after one of its summary's advances.
type Relay struct {
	Advances []Stamp
	Faults   Faults `df:"-"`
}

// Data picks the advance by the record's B.
func (x *Relay) Data(op *flow.Op, r Rec, out *flow.Out[Rec]) error {
	if len(x.Advances) == 1 {
		out.Emit(r)
	} else {
		out.EmitAt(Later(op.Time(), x.Advances[r.B%len(x.Advances)]), r)
	}
	return x.Faults.Draw()
}

// Stash holds a capability for each batch until the batch's time is complete.
type Stash struct {
	// Keyed says that there is an instance for each key, which may be forgotten.
	Keyed  bool
	Faults Faults `df:"-"`
	held   map[flow.Time][]heldBatch
}

type heldBatch struct {
	capability *flow.Capability[Rec]
	records    []Rec
}

// Data keeps a batch.
func (s *Stash) Data(op *flow.Op, records []Rec, out *flow.Out[Rec]) error {
	if s.held == nil {
		s.held = map[flow.Time][]heldBatch{}
	}
	s.held[op.Time()] = append(s.held[op.Time()], heldBatch{out.Hold(), slices.Clone(records)})
	op.NotifyAt(op.Time())
	return s.Faults.Draw()
}

// Notify sends what was kept: a record whose B is odd, a round later than the rest.
func (s *Stash) Notify(op *flow.Op) error {
	for _, batch := range s.held[op.Time()] {
		now, next := batch.capability, batch.capability.Clone()
		next.Downgrade(now.Time().Add(1))
		for _, r := range batch.records {
			if r.B%2 == 0 {
				now.Emit(r)
			} else {
				next.Emit(r)
			}
		}
		now.Drop()
		next.Drop()
	}
	if delete(s.held, op.Time()); s.Keyed && len(s.held) == 0 {
		op.Forget()
	}
	return s.Faults.Draw()
}

// Gate reports a running total for each time that has data, and echoes queries
// on a path of their own. A notification that came early would lower a total.
type Gate struct {
	Faults   Faults `df:"-"`
	seen     History
	notified []flow.Time
}

// Data keeps a record.
func (g *Gate) Data(op *flow.Op, r Rec) error {
	g.seen.add(op, r)
	op.NotifyAt(op.Time())
	return g.Faults.Draw()
}

// Query echoes a record.
func (g *Gate) Query(_ *flow.Op, r Rec, echo *flow.Out[Rec]) { echo.Emit(Swap(r)) }

// Notify sends the total of all data at or before its time. It fails if it is
// called early, twice or out of order.
func (g *Gate) Notify(op *flow.Op, total *flow.Out[Rec]) error {
	now, frontier := op.Time(), op.Frontier("data")
	if slices.ContainsFunc(frontier, func(t flow.Time) bool { return t.LessEq(now) }) || slices.ContainsFunc(g.notified, now.LessEq) {
		return fmt.Errorf("notified at %v, after %v and with the frontier at %v", now, g.notified, frontier)
	}
	g.notified = append(g.notified, now)
	sum := g.seen.SumUpTo(StampOf(now))
	total.Emit(Pack(sum, sum))
	return g.Faults.Draw()
}

// Weigh waits for two inputs, and adds to each left record the total of the
// right ones at or before its time.
type Weigh struct {
	Faults      Faults `df:"-"`
	left, right History
}

// Left keeps a record.
func (w *Weigh) Left(op *flow.Op, r Rec, _ *flow.Out[Rec]) {
	w.left.add(op, r)
	op.NotifyAt(op.Time())
}

// Right keeps a record.
func (w *Weigh) Right(op *flow.Op, r Rec) error {
	w.right.add(op, r)
	return w.Faults.Draw()
}

// Notify sends the left records of its time.
func (w *Weigh) Notify(op *flow.Op, out *flow.Out[Rec]) error {
	now := StampOf(op.Time())
	for _, event := range w.left {
		if event.At == now {
			out.Emit(Pack(event.Rec.A, event.Rec.B+w.right.SumUpTo(now)))
		}
	}
	return w.Faults.Draw()
}

// Ticker reports its worker's running total at time zero and the rounds after
// it, with or without data. Each notification asks for the next.
type Ticker struct {
	Rounds int
	Faults Faults `df:"-"`
	seen   History
}

// Start sends the number of workers from the first of them.
func (t *Ticker) Start(op *flow.Op, out *flow.Out[Rec]) error {
	if op.Worker() == 0 {
		out.Emit(Pack(0, op.Workers()))
	}
	op.NotifyAt(op.Time())
	return t.Faults.Draw()
}

// Data keeps a record.
func (t *Ticker) Data(op *flow.Op, r Rec) { t.seen.add(op, r) }

// Notify sends the total of the worker's data at or before its time.
func (t *Ticker) Notify(op *flow.Op, out *flow.Out[Rec]) error {
	out.Emit(Pack(op.Worker(), t.seen.SumUpTo(StampOf(op.Time()))))
	if next := op.Time().Add(1); next.Round() < uint64(t.Rounds) {
		op.NotifyAt(next)
	}
	return t.Faults.Draw()
}

// Where shows which worker each record reached.
type Where struct{}

// Data puts the worker's number in A.
func (*Where) Data(op *flow.Op, r Rec, out *flow.Out[Rec]) { out.Emit(Pack(op.Worker(), r.Code())) }
