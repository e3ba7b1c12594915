package handle

import (
	"errors"
	"fmt"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// Op is the state behind a flow.Op.
type Op struct {
	Node      *engine.Node
	At        lattice.Time
	InCall    bool
	MayNotify bool
	// These are the node's, kept here to spare each call two cache lines.
	Confined bool
	Depth    int

	Requests  *engine.Requests // if set, takes them directly: a lone instance needs no table
	Inputs    []string
	holds     uint64 // capabilities taken so far
	Instances interface {
		NotifyAt(lattice.Time)
		Forget()
	}
}

// Check ends the run if a call named by what went wrong.
func (op *Op) Check(what string, err error) {
	if err != nil {
		op.Node.Fail(fmt.Errorf("%s: %w", what, err))
	}
}

// CheckAdvance reports why the operator, having one time, cannot use another.
func (op *Op) CheckAdvance(from, to lattice.Time) error {
	err := CheckAdvance(from, to, op.Node.Depth)
	if err == nil && op.Node.Confined() {
		return op.Node.CheckSection(to)
	}
	return err
}

// RequireCall guards against an argument that was kept beyond its call. It
// panics, because it may be on a goroutine of the user's.
func (op *Op) RequireCall(what string) {
	if !op.InCall {
		panic(op.Node.Site + ": " + what + " was called outside the operator's own methods")
	}
}

// Emitter is the state behind a flow.Out: one output of a custom operator.
type Emitter[T any] struct {
	engine.Outlet[T]
	// Limit is how many records may be buffered before Emit calls Prepare. It is
	// zero unless the outlet is at the time that Emit sends at.
	Limit int
	// Advances is the summary from the current call to this output, or nil.
	Advances []lattice.Time
	Port
}

// Port is the part of an output that does not depend on its type.
type Port struct {
	Op       *Op
	Location progress.Location
	held     []*Held // its capabilities, and some that were dropped
}

// Name gives the name that the operator's declaration has for the output.
func (p *Port) Name() string { return p.Op.Node.ShortName(p.Location) }

// Check ends the run if a call named by what went wrong.
func (p *Port) Check(what string, err error) {
	if err != nil {
		p.Op.Check(what+" on "+p.Op.Node.PortName(p.Location), err)
	}
}

// Prepare makes room for a record at the time that Emit sends at.
func (e *Emitter[T]) Prepare() {
	e.Begin(e.Earliest("Emit"))
	if len(e.Records) >= e.Size {
		e.Flush()
	}
	e.Limit = e.Size
}

// Earliest gives the call's time plus the summary, which must be a single one.
func (e *Emitter[T]) Earliest(what string) lattice.Time {
	if e.requireAllowed(what); len(e.Advances) > 1 {
		e.Check(what, errors.New("the summary has several advances, so say which time is meant, with "+what+"At"))
	}
	t, ok := e.Op.At.Plus(e.Advances[0])
	if !ok {
		e.Check(what, fmt.Errorf("time %v cannot advance any further", e.Op.At.In(e.Op.Node.Depth)))
	}
	return t
}

// RequireLater checks that the summary allows the current call to send at t.
func (e *Emitter[T]) RequireLater(what string, t lattice.Time) {
	e.requireAllowed(what)
	depth := e.Op.Node.Depth
	for _, advance := range e.Advances {
		if earliest, ok := e.Op.At.Plus(advance); ok && earliest.LessEq(t) {
			e.Check(what, e.Op.CheckAdvance(earliest, t))
			return
		}
	}
	e.Check(what, fmt.Errorf("time %v is earlier than the summary allows from time %v", t.In(depth), e.Op.At.In(depth)))
}

func (e *Emitter[T]) requireAllowed(what string) {
	if e.Op.RequireCall(what); e.Advances == nil {
		e.Check(what, errors.New("this emitter belongs to an earlier call; to send later, keep a capability from Hold"))
	}
}

// SendAt emits at a time that the caller has the right to.
func (e *Emitter[T]) SendAt(t lattice.Time, record T) {
	e.Limit = 0
	e.Begin(t)
	e.Push(record)
}
