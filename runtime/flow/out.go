package flow

import (
	"github.com/dfgen/dfgen/runtime/internal/handle"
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
func (o *Out[T]) Hold() *Capability[T] {
	return handle.Cast[Capability[T]](o.state.Hold(o.state.Earliest("Hold")))
}

// HoldAt keeps the right to send at a time that EmitAt would accept.
func (o *Out[T]) HoldAt(t Time) *Capability[T] {
	o.state.RequireLater("HoldAt", t.coords())
	return handle.Cast[Capability[T]](o.state.Hold(t.coords()))
}

// Capability is the right to send from one output at one time, which cannot
// complete downstream meanwhile. Any method of the operator may use it, on the
// worker that took it. It must be dropped before the run can finish.
//
// A checkpoint saves it with the instance that holds it, so keep it in a field of that.
type Capability[T any] struct {
	state handle.Capability[T]
}

// Time gives the time that is held.
func (c *Capability[T]) Time() Time { return Time(c.state.At.In(c.state.Outlet.Op.Node.Depth)) }

// Emit sends a record at the time that is held.
func (c *Capability[T]) Emit(record T) {
	c.state.Require("Emit")
	c.state.Out.SendAt(c.state.At, record)
}

// Clone gives a second capability for the same time, to be dropped by itself.
func (c *Capability[T]) Clone() *Capability[T] {
	c.state.Require("Clone")
	return handle.Cast[Capability[T]](c.state.Out.Hold(c.state.At))
}

// Downgrade moves the capability to a later time.
func (c *Capability[T]) Downgrade(t Time) {
	c.state.Require("Downgrade")
	c.state.Downgrade(t.coords())
}

// Drop gives the capability up. It cannot be used again.
func (c *Capability[T]) Drop() {
	c.state.Require("Drop")
	c.state.Drop()
}
