package flow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/internal/handle"
)

// Op is the first argument of a custom operator's methods, and is good for that
// call. Misusing it, or an [Out] or a [Capability], stops the run with an error.
type Op struct {
	state handle.Op
}

// Time gives the time of the record or notification being handled. In Start it is zero.
func (op *Op) Time() Time { return Time(op.state.At.In(op.state.Depth)) }

// Worker gives the number of the worker that this instance is on, from zero.
func (op *Op) Worker() int { return op.state.Node.Worker.Index() }

// Workers gives the number of workers.
func (op *Op) Workers() int { return op.state.Node.Worker.Run().Workers() }

// Context ends when the run does. A method that blocks stalls its worker, and
// should at least give up then.
func (op *Op) Context() context.Context { return op.state.Node.Worker.Context() }

// NotifyAt asks for one call of Notify once no input of the operator's notify
// line can still receive t or earlier, and holds that line's outputs until
// then. Start, Notify and the handlers of those inputs may ask, for Time or
// later. Pending requests for one time merge.
func (op *Op) NotifyAt(t Time) {
	s := &op.state
	if !s.MayNotify {
		s.RequireCall("NotifyAt")
		s.Check("NotifyAt", errors.New("only Start, Notify and the inputs of the operator's notify line may ask"))
	}
	if t.Len() > s.Depth || !s.At.LessEq(t.coords()) || s.Confined {
		s.Check("NotifyAt", s.CheckAdvance(s.At, t.coords()))
	}
	if s.Requests != nil {
		engine.Request(s.Requests, t.coords())
	} else {
		s.Instances.NotifyAt(t.coords())
	}
}

// Frontier gives the least times that the named input can still receive, on any
// worker. It is empty once the input has ended.
func (op *Op) Frontier(input string) []Time {
	s := &op.state
	s.RequireCall("Frontier")
	i := slices.Index(s.Inputs, input)
	if i < 0 {
		s.Check("Frontier", fmt.Errorf("there is no input %q, only %s", input, strings.Join(s.Inputs, ", ")))
	}
	var times []Time
	for _, t := range s.Node.Frontier(s.Node.Inputs[i]) {
		times = append(times, Time(t.In(s.Node.Depth)))
	}
	return times
}

// Forget ends a keyed operator's instance: the key's next record gets a new one.
// Notifications that the instance has asked for still reach it.
func (op *Op) Forget() {
	op.state.RequireCall("Forget")
	op.state.Instances.Forget()
}
