package flow

import (
	"errors"

	"github.com/dfgen/dfgen/runtime/internal/handle"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Out sends records from one output of a custom operator. A method gets one for
// each output that its summary allows, good for that call.
type Out[T any] struct {
	state handle.Emitter[T]
}

// Emit sends a record at the call's time plus the summary. Where the summary has
// several advances, only EmitAt will do.
//
// It may wait for readers to catch up while the worker runs other operators, so
// do not hold a lock across it.
func (o *Out[T]) Emit(record T) {
	if len(o.state.Records) >= o.state.Limit {
		o.state.Prepare()
	}
	o.state.Records = append(o.state.Records, record)
}

// EmitAt sends a record at a time that is no earlier than the summary allows.
func (o *Out[T]) EmitAt(t Time, record T) {
	o.state.RequireLater("EmitAt", t.coords())
	o.state.SendAt(t.coords(), record)
}

// Hold keeps the right to send at the time that Emit would, beyond this call.
func (o *Out[T]) Hold() *Capability[T] { return hold(&o.state, o.state.Earliest("Hold")) }

// HoldAt keeps the right to send at a time that EmitAt would accept.
func (o *Out[T]) HoldAt(t Time) *Capability[T] {
	o.state.RequireLater("HoldAt", t.coords())
	return hold(&o.state, t.coords())
}

// Capability is the right to send from one output at one time, which cannot
// complete downstream meanwhile. Any method of the operator may use it, on the
// worker that took it. It must be dropped before the run can finish.
type Capability[T any] struct {
	out     *handle.Emitter[T]
	at      lattice.Time
	dropped bool
}

func hold[T any](out *handle.Emitter[T], at lattice.Time) *Capability[T] {
	out.Op.Node.Hold(out.Location, at)
	return &Capability[T]{out: out, at: at}
}

// Time gives the time that is held.
func (c *Capability[T]) Time() Time { return Time(c.at.In(c.out.Op.Node.Depth)) }

// Emit sends a record at the time that is held.
func (c *Capability[T]) Emit(record T) {
	c.require("Emit")
	c.out.SendAt(c.at, record)
}

// Clone gives a second capability for the same time, to be dropped by itself.
func (c *Capability[T]) Clone() *Capability[T] {
	c.require("Clone")
	return hold(c.out, c.at)
}

// Downgrade moves the capability to a later time.
func (c *Capability[T]) Downgrade(t Time) {
	c.require("Downgrade")
	node := c.out.Op.Node
	c.out.Check("Downgrade", handle.CheckAdvance(c.at, t.coords(), node.Depth))
	node.Hold(c.out.Location, t.coords())
	node.Release(c.out.Location, c.at)
	c.at = t.coords()
}

// Drop gives the capability up. It cannot be used again.
func (c *Capability[T]) Drop() {
	c.require("Drop")
	c.dropped = true
	c.out.Op.Node.Release(c.out.Location, c.at)
}

func (c *Capability[T]) require(what string) {
	if c.out.Op.RequireCall(what); c.dropped {
		c.out.Check(what, errors.New("the capability for time "+c.Time().String()+" was already dropped"))
	}
}
