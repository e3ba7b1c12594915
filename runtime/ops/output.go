package ops

import (
	"unsafe"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/internal/handle"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Output is one output of a custom operator.
type Output[T any] struct {
	*engine.Outlet[T]
	emitter handle.Emitter[T]
}

// NewOutput makes an operator's output with an index.
func NewOutput[T any, K comparable, S any](o *Operator[K, S], index int) *Output[T] {
	out := &Output[T]{emitter: handle.Emitter[T]{Port: handle.Port{Op: &o.op, Location: o.node.Outputs[index]}}}
	if o.node.Checkpointed() {
		o.outputs[out.emitter.Name()] = out.revive
	}
	if o.node.InStable() {
		o.node.OnRevert(out.Forbid)
	}
	out.Outlet = &out.emitter.Outlet
	out.Init(o.node)
	return out
}

// Allow gives an emitter that may send at the current time plus one of a summary's advances.
func (o *Output[T]) Allow(advances []lattice.Time) *flow.Out[T] {
	o.emitter.Advances = advances
	return handle.Cast[flow.Out[T]](&o.emitter)
}

// Forbid ends what Allow began.
func (o *Output[T]) Forbid() { o.emitter.Advances, o.emitter.Limit = nil, 0 }

func (o *Output[T]) revive(at lattice.Time, dropped bool) unsafe.Pointer {
	c := o.emitter.Hold(at)
	if dropped {
		c.Drop()
	}
	return unsafe.Pointer(c)
}
