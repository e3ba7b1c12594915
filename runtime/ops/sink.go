package ops

import (
	"context"
	"errors"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/internal/handle"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Writer is a sink that takes batches, and may block.
type Writer[T any] interface {
	Write(ctx context.Context, t flow.Time, records []T) error
}

// Destination is a writer that is in use by a run.
type Destination[T any] struct {
	writer Writer[T]
	open   func(context.Context) error // nil if the writer has no Open, or another sink calls it
	done   func(flow.Time) error       // nil if the writer has no Done
	lock   engine.Lock                 // shared by the sinks that have this writer
}

// OpenWriter readies a writer, and has it closed when the run ends.
func OpenWriter[T any](run *engine.Run, site string, writer Writer[T]) *Destination[T] {
	a := adopt(run, site, writer, identityOf(writer))
	d := &Destination[T]{writer: writer, lock: a.lock}
	if opener, ok := writer.(interface{ Open(context.Context) error }); ok && a.first {
		d.open = opener.Open
	}
	switch w := writer.(type) {
	case interface{ Done(flow.Time) error }:
		d.done = w.Done
	case interface{ Done(flow.Time) }:
		d.done = func(t flow.Time) error { w.Done(t); return nil }
	}
	return d
}

// sink is a node that hands its records to a writer, off the worker.
type sink[T any] struct {
	node *engine.Node

	to      *Destination[T]
	written *engine.Agenda[struct{}] // the times that await Done
	log     *engine.Log[struct{}]    // likewise
	at      flow.Time                // with records, the arguments of the call in progress
	records []T
}

// NewSink makes a node a sink. Its output holds the times that await Done.
func NewSink[T any](n *engine.Node, to *Destination[T]) {
	s := &sink[T]{node: n, to: to}
	write := s.locked(func() error { return to.writer.Write(n.Worker.Context(), s.at, s.records) })
	if to.open != nil && n.Worker.Index() == 0 {
		// On the worker, so that not even a run with no records can end first.
		if open := s.locked(func() error { return to.open(n.Worker.Context()) }); n.Checkpointed() {
			n.OnRestore(open) // which is before Commit and Abort
		} else {
			n.Start = open
		}
	}
	if twoPhase, ok := to.writer.(engine.TwoPhase); ok {
		n.Transact(twoPhase, to.lock)
	} else {
		n.Positioned() // a call that a checkpoint finds in progress is made again after a restore
	}
	q := engine.NewQueue[T](n, 0)
	if _, q.Divisible = to.writer.(channel[T]); q.Divisible {
		n.OnReport(func(r *engine.Report) { r.Sends = true })
	}
	q.Read = func(at lattice.Time, records []T) {
		s.at, s.records = flow.Time(at.In(n.Depth)), records
		n.Await(write)
		if s.written != nil {
			s.expectDone(at)
		}
	}
	if to.done != nil {
		s.written = engine.NewAgenda[struct{}](n, n.Outputs[0])
		done := s.locked(func() error { return to.done(s.at) })
		n.Watch(n.Inputs[0])
		n.Advance = func() {
			eachDue(n, s.written, n.Depth, true, func(at lattice.Time) {
				s.written.Take(at)
				s.at = flow.Time(at.In(n.Depth))
				n.Await(done)
				s.log.Drop(at)
			})
			n.Waiting = !s.written.Empty()
		}
		n.OnRestore(func() {
			s.log = engine.NewLog[struct{}](n, "times that await Done")
			for chunk := range s.log.Inherited(nil) {
				s.expectDone(chunk.At)
			}
		})
	}
}

func (s *sink[T]) expectDone(at lattice.Time) {
	if _, added := s.written.Add(at); added {
		s.log.Append(engine.Chunk{Slot: at, At: at}, nil)
	}
}

func (s *sink[T]) locked(call func() error) func() {
	return s.to.lock.Around(func() {
		if err := call(); err != nil {
			s.node.Fail(err)
		}
	})
}

// channel is a channel as a writer.
type channel[T any] chan<- T

func (c channel[T]) Write(ctx context.Context, _ flow.Time, records []T) error {
	for _, record := range records {
		if err := send(ctx, c, record); err != nil {
			return err
		}
	}
	return nil
}

// OpenChannel readies a channel as a sink. It is not closed.
func OpenChannel[T any](run *engine.Run, site string, c chan<- T) *Destination[T] {
	if c == nil {
		run.Refuse(site, errNilChannel)
	}
	return &Destination[T]{writer: channel[T](c), lock: make(engine.Lock, 1)}
}

// OpenProbe readies a probe, and gives the function that makes a node report to it.
func OpenProbe(run *engine.Run, site string, probe *flow.Probe) func(*engine.Node) {
	if probe == nil {
		run.Refuse(site, errors.New("the probe is nil; make one with new(flow.Probe)"))
		return nil
	}
	state := handle.Cast[handle.Probe](probe)
	sink := state.Attach()
	run.OnEnd(site, func(outcome error) error {
		if run.Rejoins() {
			outcome = nil // so that those who wait go on waiting
		}
		state.Detach(outcome)
		return nil
	})
	return func(n *engine.Node) {
		if first, _ := run.Local(); n.Worker.Index() == first {
			n.Watch(n.Inputs[0])
			n.Waiting, n.Advance = true, func() { state.Publish(sink, n.Frontier(n.Inputs[0])) }
		}
	}
}
