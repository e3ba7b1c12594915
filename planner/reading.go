package planner

import (
	"go/token"
	"go/types"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/planner/code"
)

// reading is what an input does to each record before its readers get it.
type reading struct {
	decode, stamps *function
	instants       *instants
}

// checkReading reads decode:, time:, lateness: and idle:, and types the input's outputs.
func (p *planning) checkReading(op *operator, raw types.Type, source *code.Var) *reading {
	r, out := new(reading), op.outputs[0]
	failed := p.runtime.flow.typ("Failed", raw)
	out.record, op.output("failed").record = raw, failed
	if arg := op.options["decode"]; arg != nil {
		if r.decode = p.inputFunction(op, arg, p.decoder); r.decode == nil {
			out.record = nil
			return nil
		}
		out.record = r.decode.result()
	}
	if op.timed = op.options["time"] != nil; !op.timed {
		for _, option := range []string{"unit", "lateness", "idle"} {
			if arg := op.options[option]; arg != nil {
				p.errorf(arg.Pos, "%s: is about event time, so the input needs time: too", option)
				return nil
			}
		}
		return r
	}
	op.output("late").record, r.stamps = out.record, p.inputFunction(op, op.options["time"], p.oneResult)
	op.output("failed").record = failed
	if r.stamps == nil {
		return nil
	}
	if r.instants = p.checkUnit(op, r.stamps); r.instants == nil || !p.checkEventTime(op, r.stamps, source) {
		return nil
	}
	return r
}

// inputFunction types an option against the input's records so far.
func (p *planning) inputFunction(op *operator, arg *dsl.Arg, check func(*operator, *dsl.Arg) *function) *function {
	op.reads = op.outputs[0].record
	f := check(op, arg)
	if op.blocks = false; f != nil && f.blocks {
		p.errorf(f.Pos, "%s: runs as the input is read, so it cannot use ctx", arg.Label.Value).Note("do that part in a map")
		return nil
	}
	return f
}

// decoder is oneResult that also takes a func(*T, R), such as an UnmarshalText method.
// Go copies a wide result through the stack, which stalls; one that is filled in stays where it is.
func (p *planning) decoder(op *operator, arg *dsl.Arg) *function {
	e := p.goExpr(arg.Text, op.record())
	if e == nil {
		return nil
	}
	var filled types.Type
	if signature := signatureOf(e.Type); e.IsValue() && !e.mentions["it"] && signature != nil && signature.Params().Len() >= 2 && !signature.Variadic() {
		filled = accumulatorOf(signature, op.record())
	}
	if filled == nil {
		return p.givingOne(op, p.asFunction(op, e))
	}
	f := p.asCall(op, e, types.NewPointer(filled), op.record())
	if f == nil {
		return nil
	}
	if f.forEffect(); len(f.results) > 0 {
		p.errorf(f.Pos, "decode: would lose what %s returns", f.subject()).Note("fill in the record through its pointer, and return nothing or an error")
		return nil
	}
	f.results, f.fills, f.blocks = []types.Type{filled}, true, f.blocks || e.mentions["ctx"]
	return p.givingOne(op, f)
}

func (p *planning) checkEventTime(op *operator, stamps *function, source *code.Var) bool {
	if op.options["unit"] == nil && !p.runtime.time.names(stamps.result(), "Time") {
		p.errorf(stamps.Pos, "time: needs a time.Time, but %s gives %s", stamps.subject(), stamps.result()).
			Note("for an integer that counts from 1970, add an option such as \"unit: time.Millisecond\"")
		return false
	}
	for _, option := range []string{"every", "ahead"} {
		if arg := op.options[option]; arg != nil {
			p.errorf(arg.Pos, "%s: counts epochs, but with time: the records set them", option)
			return false
		}
	}
	if op.options["lateness"] == nil {
		p.errorf(op.options["time"].Pos, "time: needs lateness:, which says how far out of order records may come").
			Note("add \"lateness: 5*time.Second\", or \"lateness: flow.Unsorted\" to wait for the end of input")
		return false
	}
	lateness, idle := p.optionalDuration(op, "lateness", 0), p.optionalDuration(op, "idle", 1)
	op.setup = append(op.setup, do(source, "EventTime", lateness, idle))
	return lateness != nil && idle != nil
}

func (r *reading) lower(op *operator, b *body) func(*loop, record) steps {
	return func(l *loop, raw record) steps {
		if !b.drawn {
			return r.read(l, op, raw)
		}
		drawing, value := l.draw(op, b, raw.value)
		return append(drawing, r.read(l, op, raw.with(value))...)
	}
}

// settleDrawing has the loop call a body that gives numbers, since its Next method is likely
// to be cheap. Records that go straight into a stable block are quicker copied by the batch.
func (b *body) settleDrawing(op *operator) {
	readers := op.outputs[0].readers
	copied := len(readers) == 1 && readers[0].op.crossing == enters && op.options["decode"] == nil && op.options["time"] == nil
	b.drawn = b.drawn && !copied
}

// draw gives the steps that ask such a body for the record that a batch has room for.
func (l *loop) draw(op *operator, b *body, next code.Expr) (steps, code.Expr) {
	// The copy is never assigned to, so a closure of the user's can capture it for nothing.
	split, c, given, drawn := variable("split"), variable("c"), variable("given"), variable("drawn")
	l.before = append(l.before, bind(call(l.runtime.ops.name("Drawing", b.typ), op.node.self), split, c, given))
	return steps{
		when(binary(l.index, token.GEQ, given), assign(method(split, "Next", c), next),
			when(l.runtime.ops.call("Signalled", c), do(op.node.self, "Interrupt", l.index, next), code.Break{})),
		let(next, drawn),
	}, drawn
}

// read gives the steps that decode and stamp a record of an input's.
func (r *reading) read(l *loop, op *operator, raw record) steps {
	clock, failing := variable("clock"), raw
	var before steps
	if r.stamps != nil {
		l.before = append(l.before, let(method(op.node.self, "Clock"), clock))
		// A record that has no time goes out at the watermark, which does not depend on batching.
		failing.moment = &moment{at: variable("watermark"), summary: raw.summary, perRecord: true}
		before = steps{let(method(clock, "Watermark", raw.at), failing.at)}
	}
	apply := func(f *function, to code.Expr, hint string, then func(code.Expr) steps) steps {
		if f == nil {
			return then(to)
		}
		return l.evaluateFor(op, f, failing.with(to), failing, hint, then)
	}
	return append(before, apply(r.decode, raw.value, "decoded", func(decoded code.Expr) steps {
		if r.stamps == nil {
			return l.emit(op.outputs[0], raw.with(decoded))
		}
		return apply(r.stamps, decoded, "instant", func(instant code.Expr) steps {
			stamped, refused := raw.with(decoded), failing.with(decoded)
			stamped.moment = &moment{at: variable("stamped"), summary: raw.summary, perRecord: true}
			return r.instants.admit(clock, instant, func(epoch code.Expr) steps {
				late := l.emit(op.output("late"), refused)
				if len(op.output("late").readers) == 0 {
					late = steps{do(l.fused.run, "Fail", op.site(), method(clock, "Late", epoch))}
				}
				return steps{code.Branch{
					If: binary(epoch, token.NEQ, l.runtime.ops.name("NoEpoch")), Then: late, Else: l.fail(op, failing, r.instants.outOfRange(instant)),
				}}
			}, func(epoch code.Expr) steps {
				return append(steps{let(method(raw.at, "WithEpoch", epoch), stamped.at)}, l.emit(op.outputs[0], stamped)...)
			})
		})
	})...)
}
