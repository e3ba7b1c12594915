package ops

import (
	"context"
	"errors"
	"io"
	"reflect"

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
	done   func(flow.Time) error // nil if the writer has no Done
	lock   engine.Lock           // shared by the sinks that have this writer
}

// OpenWriter readies a writer, and has it closed when the run ends.
func OpenWriter[T any](run *engine.Run, site string, writer Writer[T]) *Destination[T] {
	d := &Destination[T]{writer: writer, lock: adopt(run, site, writer).lock}
	switch w := writer.(type) {
	case interface{ Done(flow.Time) error }:
		d.done = w.Done
	case interface{ Done(flow.Time) }:
		d.done = func(t flow.Time) error { w.Done(t); return nil }
	}
	return d
}

// adopted is a user's value that a run will close.
type adopted struct {
	lock  engine.Lock
	close func() error // nil if there is nothing to do; only the first call counts
}

// adopt has a value closed once, however the run ends and however many
// operators were given it.
func adopt[V any](run *engine.Run, site string, value V) adopted {
	a, first := adopted{lock: make(engine.Lock, 1)}, true
	if reflect.ValueOf(value).Kind() == reflect.Pointer && reflect.TypeOf(value).Elem().Size() > 0 {
		a.lock, first = run.Claim(value)
	}
	var closeValue func() error
	switch closer := any(value).(type) {
	case io.Closer:
		closeValue = closer.Close
	case interface{ Close() }:
		closeValue = func() error { closer.Close(); return nil }
	}
	if first && closeValue != nil {
		closed := false
		a.close = func() error {
			if closed {
				return nil
			}
			closed = true
			return closeValue()
		}
		run.OnEnd(site, func(error) error { return a.close() })
	}
	return a
}

// sink is a node that hands its records to a writer, off the worker.
type sink[T any] struct {
	*engine.Node

	to      *Destination[T]
	written *engine.Agenda[struct{}] // the times that await Done
	at      flow.Time                // with records, the arguments of the call in progress
	records []T
}

// NewSink makes a node a sink. Its output holds the times that await Done.
func NewSink[T any](n *engine.Node, to *Destination[T]) {
	s := &sink[T]{Node: n, to: to}
	write := s.locked(func() error { return to.writer.Write(n.Worker.Context(), s.at, s.records) })
	engine.NewQueue[T](n, 0).Read = func(at lattice.Time, records []T) {
		s.at, s.records = flow.Time(at.In(n.Depth)), records
		n.Await(write)
		if s.written != nil {
			s.written.Add(at)
		}
	}
	if to.done != nil {
		s.written = engine.NewAgenda[struct{}](n, n.Outputs[0])
		done := s.locked(func() error { return to.done(s.at) })
		n.Watch(n.Inputs[0])
		n.Advance = func() {
			eachDue(n, s.written, n.Depth, true, func(at lattice.Time, _ struct{}) {
				s.at = flow.Time(at.In(n.Depth))
				n.Await(done)
			})
			n.Waiting = !s.written.Empty()
		}
	}
}

func (s *sink[T]) locked(call func() error) func() {
	return func() {
		s.to.lock <- struct{}{}
		defer func() { <-s.to.lock }()
		if err := call(); err != nil {
			s.Fail(err)
		}
	}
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
		run.Fail(site, errNilChannel)
	}
	return OpenWriter(run, site, channel[T](c))
}

// OpenProbe readies a probe, and gives the function that makes a node report to it.
func OpenProbe(run *engine.Run, site string, probe *flow.Probe) func(*engine.Node) {
	if probe == nil {
		run.Fail(site, errors.New("the probe is nil; make one with new(flow.Probe)"))
	}
	state := handle.Cast[handle.Probe](probe)
	sink := state.Attach()
	run.OnEnd(site, func(outcome error) error { state.Detach(outcome); return nil })
	return func(n *engine.Node) {
		if n.Worker.Index() == 0 {
			n.Watch(n.Inputs[0])
			n.Waiting, n.Advance = true, func() { state.Publish(sink, n.Frontier(n.Inputs[0])) }
		}
	}
}
