package planner

import (
	"go/types"
	"slices"

	"github.com/dfgen/dfgen/planner/code"
)

var sinkKinds = []*kind{
	{
		name: "sink", usage: "sink(x)", doc: "Gives each record to a function, a channel, a writer or a probe.",
		inputs: piped, args: 1, outputs: []string{"", "failed"}, irrevocable: true, check: checkSink,
		entry: entry{
			details: "It ends a chain, and is never called concurrently with itself. [Connectors](connectors.md#sinks) describes what " +
				"it can write to.",
			example: `input([]int{1, 2}) | sink(fmt.Println("got", it))`,
			prints:  "got 1, got 2",
		},
	},
	{
		name: "discard", usage: "discard()", doc: "Drops every record, and says that this is meant.",
		inputs: piped, outputs: []string{""},
		check: func(_ *planning, op *operator) bool {
			op.lower = func(*loop, *input, record) steps { return nil }
			return true
		},
		entry: entry{
			example: `
numbers = input([]string{"1", "two"}) | map(strconv.Atoi)
numbers | discard()
numbers.failed | sink(fmt.Println(it.Record))`,
			prints: "two",
		},
	},
}

func checkSink(p *planning, op *operator) bool {
	op.sink = true
	e := p.recordExpr(op, op.args[0])
	if e == nil {
		return false
	}
	if e.IsValue() && !e.mentions["it"] && !e.mentions["now"] {
		if _, ok := p.runtime.flow.pointsTo(e.Type, "Probe"); ok {
			return p.checkProbe(op, e)
		}
		if methodOf(e.Type, "Write") != nil {
			return p.checkWriter(op, e)
		}
		if channel, ok := e.Type.Underlying().(*types.Chan); ok {
			return p.checkChannel(op, e, channel)
		}
		if _, several := e.Type.(*types.Tuple); !several && signatureOf(e.Type) == nil && len(e.mentions) == 0 {
			d := p.errorf(e.Pos, "sink cannot send records to %s, which has type %s", e.subject(), types.Default(e.Type))
			if pointer := types.NewPointer(e.Type); methodOf(pointer, "Write") != nil || p.runtime.flow.names(e.Type, "Probe") {
				d.Note("its methods need a pointer: write &%s", e.subject())
			} else {
				d.Note("it takes a function, a call that mentions \"it\", a channel, a *flow.Probe or a value with a Write method")
			}
			return false
		}
	}
	f := p.asFunction(op, e)
	op.function, op.gathers = f, true
	op.timeless = f != nil && !f.mentions["now"] && !slices.Contains(f.leads, "now") && len(op.output("failed").readers) == 0
	if f != nil && f.blocks && p.sinksWritten(e.Value()) > 1 {
		// Sinks that do not block take turns anyway.
		op.lock = variable(op.hint() + "Lock")
		op.setup = append(op.setup, bind(p.runtime.ops.call("SinkLock", p.fused.run, code.Text(e.Value())), op.lock))
	}
	op.lower = func(l *loop, _ *input, r record) steps {
		return l.evaluate(op, f, r, "result", func(code.Expr) steps { return nil })
	}
	return p.asEffect(op, f)
}

// placeSinks decides where the functions that do not block are called: on worker zero or, to
// spare it all the calls and their records the journey, on each worker in turn. Such a
// function has the turn for a whole batch, so it must not have to wait for a reader or a checkpoint.
func (p *planning) placeSinks() {
	for _, op := range p.operators {
		if !op.gathers || op.blocks {
			continue
		}
		if p.decl.Durable || len(op.output("failed").readers) > 0 {
			p.sinksRoam = false
			return
		}
		p.sinksRoam = p.sinksRoam || !isOnFirstWorker(op.inputs[0].from)
	}
}

func (p *planning) roams(op *operator) bool { return p.sinksRoam && op.gathers && !op.blocks }

// isOnFirstWorker recognises the results for a whole stream.
func isOnFirstWorker(out *output) bool {
	for len(out.op.inputs) == 1 && slices.Contains([]string{"map", "filter", "flatmap", "inspect", "merge", "stable"}, out.op.kind.name) {
		out = out.op.inputs[0].from
	}
	name := out.op.kind.name
	return (out.op.foldTime != nil || name == "top" || name == "sort") && out.op.key() == nil
}

// sinksWritten counts the sinks whose argument is some text.
func (p *planning) sinksWritten(text string) (count int) {
	for _, op := range p.operators {
		if op.kind.name == "sink" && len(op.args) > 0 && op.args[0].Text.Value == text {
			count++
		}
	}
	return count
}

func (p *planning) checkProbe(op *operator, e *goExpr) bool {
	attach := variable(op.hint() + "Probe")
	op.setup = steps{bind(p.runtime.ops.call("OpenProbe", p.fused.run, op.site(), p.pasteOnce(e)), attach)}
	op.place = func(n *node) { n.addInput(op.inputs[0], true) }
	op.wire = func(n *node) { n.build = steps{code.Do{Call: call(attach, n.handle)}} }
	op.lower = func(l *loop, _ *input, r record) steps {
		l.reach(op.node.inputs[0], r, progressOnly)
		return nil
	}
	return true
}

func (p *planning) checkChannel(op *operator, e *goExpr, channel *types.Chan) bool {
	switch {
	case channel.Dir() == types.RecvOnly:
		p.errorf(e.Pos, "sink cannot send on %s, which has type %s", e.subject(), e.Type)
	case !types.AssignableTo(op.record(), channel.Elem()):
		p.errorf(e.Pos, "sink has records of type %s, but %s has type %s", op.record(), e.subject(), e.Type)
	default:
		p.lowerWriter(op, e, "OpenChannel", channel.Elem())
		return true
	}
	return false
}

func (p *planning) checkWriter(op *operator, e *goExpr) bool {
	write := methodOf(e.Type, "Write")
	var element types.Type
	if write.Params().Len() == 3 {
		element = sliceElement(write.Params().At(2).Type())
	}
	if element == nil || !types.AssignableTo(op.record(), element) || !types.AssignableTo(e.Type, p.runtime.ops.typ("Writer", element)) {
		p.errorf(e.Pos, "the Write method of %s is a %s", e.Type, write).
			Note("this sink needs Write(context.Context, flow.Time, []%s) error", p.describe(op.record()))
		return false
	}
	if done := methodOf(e.Type, "Done"); done != nil {
		params, results := typesOf(done.Params()), typesOf(done.Results())
		if len(params) != 1 || !p.runtime.flow.names(params[0], "Time") || len(results) > 1 || len(results) == 1 && !isError(results[0]) {
			p.errorf(e.Pos, "the Done method of %s is a %s, so it would never be called", e.Type, done).Note("a sink's is Done(flow.Time), and may return an error")
			return false
		}
	}
	p.lowerWriter(op, e, "OpenWriter", element)
	return p.checkClose(e, e.Type) && p.checkTwoPhase(e)
}

func (p *planning) lowerWriter(op *operator, e *goExpr, open string, element types.Type) {
	destination := variable(op.hint() + "Writer")
	op.setup = steps{bind(call(p.runtime.ops.name(open, element), p.fused.run, op.site(), p.pasteOnce(e)), destination)}
	op.place = placeStateful
	op.wire = func(n *node) {
		n.build = steps{code.Do{Call: p.runtime.ops.call("NewSink", n.handle, destination)}}
		p.keepQueue(n, 0, element)
	}
	op.lower = func(l *loop, _ *input, r record) steps {
		return steps{l.send(op.node, 0, element, toFirst, r, r.value)}
	}
}

// checkClose refuses a Close method that the runtime would not recognise.
func (p *planning) checkClose(e *goExpr, t types.Type) bool {
	method := methodOf(t, "Close")
	if method == nil {
		return true
	}
	if results := typesOf(method.Results()); method.Params().Len() == 0 && (len(results) == 0 || len(results) == 1 && isError(results[0])) {
		return true
	}
	p.errorf(e.Pos, "the Close method of %s is a %s, so it would never be called", t, method).Note("it must be Close() error")
	return false
}
