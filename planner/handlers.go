package planner

import (
	"go/types"
	"slices"

	"github.com/dfgen/dfgen/planner/code"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// customWiring writes the node of a custom operator: its queues and outputs, and
// the capability accounting around each call of a method.
type customWiring struct {
	*planning
	*custom
	key     types.Type
	keyed   bool
	outlets map[*output]*code.Var
}

func (c *custom) lower(p *planning) {
	op := c.op
	w := &customWiring{planning: p, custom: c, outlets: map[*output]*code.Var{}}
	w.key, w.keyed = p.grouping(op.inputs[0])
	op.place, op.wire, op.keeps = c.place, w.wire, []kept{{typ: c.typ, what: "the state", changes: true}}
	op.lower = func(l *loop, in *input, r record) steps {
		return l.spread(in.from.window, r, false, func(r record) steps {
			if w.keyed {
				return l.sendKeyed(in, w.key, in.from.record, r, r.value)
			}
			if r.route.about == "" {
				r.route = local
			}
			return steps{l.send(op.node, in.index, in.from.record, r.route, r, r.value)}
		})
	}
}

func (c *custom) place(n *node) {
	op := c.op
	var awaited []int
	for _, in := range op.inputs {
		if n.addInput(in, true); c.handlers[in.index].mayNotify {
			awaited = append(awaited, n.inputs[in.index])
		}
	}
	for _, out := range op.outputs {
		n.addOutput(out.name, op.scope.depth)
	}
	requests := n.addOutput("notify", op.scope.depth, awaited...)
	for _, at := range n.outputs {
		n.locations[at].Initial = c.start != nil
	}
	for i, out := range op.outputs {
		for _, in := range op.inputs {
			for _, advance := range c.handlers[in.index].advances[out] {
				n.graph.addArc(n.inputs[in.index], n.outputs[i], advancing(advance))
			}
		}
		if c.notify != nil {
			for _, advance := range c.notify.advances[out] {
				n.graph.addArc(requests, n.outputs[i], advancing(advance))
			}
		}
	}
}

func (w *customWiring) wire(n *node) {
	op, ops := w.op, w.runtime.ops
	args := []code.Expr{n.handle, w.builder}
	var awaited []code.Expr
	for _, in := range op.inputs {
		if args = append(args, code.Text(in.name)); w.handlers[in.index].mayNotify {
			awaited = append(awaited, number(in.index))
		}
	}
	n.build = steps{bind(call(ops.name("NewOperator", w.key), args...), n.self)}
	if own := w.owner(w.key); own != nil {
		n.build = append(n.build, do(n.self, "PerKey", own))
	} else if w.keyed {
		n.build = append(n.build, do(n.self, "PerKey", code.Nil))
	}
	n.build = append(n.build, w.keyedState(n, w.key)...)
	w.keep(n, ops.call("KeepOperator", n.self))
	if len(awaited) > 0 {
		n.build = append(n.build, do(n.self, "NotifyAfter", awaited...))
	}
	if w.notify != nil && len(w.notify.advances) == 0 {
		n.build = append(n.build, do(n.self, "NotifiesNoOutput"))
	}
	for i, out := range op.outputs {
		w.outlets[out] = variable(out.name + "Port")
		n.build = append(n.build, bind(call(ops.name("NewOutput", out.record), n.self, number(i)), w.outlets[out]))
	}
	for _, in := range op.inputs {
		w.wireInput(n, in)
	}
	own := field(n.self, "Own")
	if w.notify != nil {
		at, instance := w.timeParam(), typed("instance", ops.pointer("Instance", w.key, w.typ))
		body := w.calls(n, w.notify, at, func(invoke invoker) steps { return invoke(instance) })
		n.build = append(n.build, assign(lambda(vars(at, instance), nil, body...), field(n.self, "Notify")))
	}
	if w.start != nil {
		body := w.calls(n, w.start, structOf(w.runtime.lattice.typ("Time")), func(invoke invoker) steps { return invoke(own) })
		n.build = append(n.build, assign(lambda(nil, nil, body...), field(n.self, "Start")))
	}
	for i, out := range op.outputs {
		w.readOutput(out, n.outputs[i], w.outlets[out], out.record)
	}
}

func (w *customWiring) wireInput(n *node, in *input) {
	h, element := w.handlers[in.index], in.from.record
	if w.keyed {
		element = w.runtime.keyed.typ("Entry", w.key, element)
	}
	at, records, each := w.timeParam(), typed("records", types.NewSlice(element)), variable("record")
	one := typed(w.op.hint()+"Batch", types.NewArray(in.from.record, 1))
	queue := variable(in.name + "Queue")
	n.build = append(n.build, bind(call(w.runtime.engine.name("NewQueue", element), n.handle, number(in.index)), queue), code.Declare{Var: one})
	if w.keyed {
		w.keep(n, call(w.runtime.ops.name("KeepEntries", w.key, in.from.record), n.handle, number(in.index)))
	} else {
		w.keepQueue(n, in.index, element)
	}
	body := w.calls(n, h, at, func(invoke invoker) steps {
		instance, value := field(n.self, "Own"), code.Expr(each)
		var prepare steps
		if w.keyed {
			instance, value = method(n.self, "For", field(each, "Hash"), field(each, "Key")), field(each, "Value")
		}
		if h.batched && !w.keyed {
			return invoke(instance, records)
		}
		if h.batched { // consecutive records seldom share a key
			prepare, value = steps{assign(value, code.Index{X: one, At: number(0)})}, code.Index{X: one}
		}
		return steps{code.Range{Value: each, Over: records, Body: append(prepare, invoke(instance, value)...)}}
	})
	if w.keyed {
		body = append(steps{code.Do{Call: w.runtime.ops.call("Prefetch", n.self, records)}}, body...)
	}
	n.build = append(n.build, assign(lambda(vars(at, records), nil, body...), field(queue, "Read")))
}

// invoker gives the steps that call a handler's method on an instance.
type invoker func(instance code.Expr, record ...code.Expr) steps

// calls wraps calls of a handler at one time: it lends the handler an emitter for
// each output that its summary allows, and takes them back afterwards.
func (w *customWiring) calls(n *node, h *handler, at code.Expr, body func(invoker) steps) steps {
	op := variable("op")
	before, after := steps{bind(method(n.self, "Enter", at, truth(h.mayNotify)), op)}, steps(nil)
	var emitters []code.Expr
	for _, out := range h.emitters {
		emitter := variable(out.name)
		emitters = append(emitters, emitter)
		before = append(before, bind(method(w.outlets[out], "Allow", w.advances(n, h, out)), emitter))
		after = append(after, do(w.outlets[out], "Forbid"))
	}
	return slices.Concat(before, body(func(instance code.Expr, record ...code.Expr) steps {
		invocation := method(field(instance, "State"), h.method, slices.Concat([]code.Expr{op}, record, emitters)...)
		if !h.fallible {
			return steps{code.Do{Call: invocation}}
		}
		err := variable("err")
		return steps{code.Branch{Init: bind(invocation, err), If: notNil(err), Then: stabilizing(w.op, n, err, steps{do(w.fused.run, "Fail", w.op.site(), err)})}}
	}), after, steps{do(n.self, "Leave")})
}

// advances gives a handler's summary to an output, as a value that is made once.
func (w *customWiring) advances(n *node, h *handler, out *output) code.Expr {
	if slices.Equal(h.advances[out], lattice.Antichain{{}}) {
		return w.runtime.ops.name("SameTime")
	}
	list := code.Composite{Type: types.NewSlice(w.runtime.lattice.typ("Time"))}
	for _, advance := range h.advances[out] {
		var coords []code.Expr
		for _, c := range advance.Coords(w.op.scope.depth) {
			coords = append(coords, code.Number(c))
		}
		list.Fields = append(list.Fields, code.Field{Value: w.runtime.lattice.call("Of", coords...)})
	}
	v := variable(untitle(h.method) + "To" + title(out.name))
	n.build = append(n.build, bind(list, v))
	return v
}
