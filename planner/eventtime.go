package planner

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"time"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/planner/code"
)

// duration gives a variable that holds a time.Duration, checked against its least value.
func (p *planning) duration(op *operator, arg *dsl.Arg, what string, least time.Duration) *code.Var {
	e := p.once(op, arg)
	if e == nil {
		return nil
	}
	known := e.TypeAndValue.Value
	isZero := known != nil && known.Kind() == constant.Int && constant.Sign(known) == 0 && isBasic(e.Type, types.IsUntyped)
	if !isZero && !p.runtime.time.names(e.Type, "Duration") {
		p.errorf(e.Pos, "%s must be a time.Duration, but %s has type %s", what, e.subject(), types.Default(e.Type)).Note("write it as 5*time.Second")
		return nil
	}
	if known != nil && constant.Compare(known, token.LSS, constant.MakeInt64(int64(least))) {
		p.errorf(e.Pos, "%s must be at least %v", what, least)
		return nil
	}
	v := variable(op.hint() + title(what))
	op.setup = append(op.setup, bind(p.runtime.ops.call("Span", p.fused.run, op.site(), code.Text(what), p.pasteOnce(e), code.Number(least)), v))
	return v
}

// optionalDuration gives zero for an option that is absent, and nil after a mistake.
func (p *planning) optionalDuration(op *operator, option string, least time.Duration) code.Expr {
	if op.options[option] == nil {
		return number(0)
	}
	if v := p.duration(op, op.options[option], option, least); v != nil {
		return v
	}
	return nil
}

// hasEventTime looks past operators that are yet to be checked, because a custom
// operator's readers can be typed before it is.
func (in *input) hasEventTime() bool {
	seen := map[*operator]bool{}
	var search func(*input) bool
	search = func(in *input) bool {
		if in.from == nil || seen[in.from.op] {
			return false
		}
		op := in.from.op
		if seen[op] = true; op.checked {
			return op.timed
		}
		return op.options["time"] != nil || op.kind.name == "delay" || slices.ContainsFunc(op.timeSources(), search)
	}
	return search(in)
}

// needEventTime reports it unless an operator's epochs are instants.
func (p *planning) needEventTime(op *operator, pos dsl.Pos, what string) bool {
	if !op.timed {
		p.errorf(pos, "%s needs event time on all that it reads", what).Note("give each input the options time: and lateness:")
	}
	return op.timed
}

// needInstantAlone is needEventTime for what ends at an instant that later records decide.
// Rounds have no order in event time, so nothing could say which of them ends it.
func (p *planning) needInstantAlone(op *operator, pos dsl.Pos, what string) bool {
	if op.timed && op.scope.depth > 1 {
		p.errorf(pos, "%s needs time to be an instant alone, but here it has %d coordinates", what, op.scope.depth).
			Note("it cannot be in a loop, or in a dataflow that declares several coordinates")
		return false
	}
	return p.needEventTime(op, pos, what)
}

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

func (r *reading) lower(op *operator) func(*loop, record) steps {
	return func(l *loop, raw record) steps { return r.read(l, op, raw) }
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
			epoch, admitted, admitting := r.instants.admit(l, clock, instant)
			late := l.emit(op.output("late"), refused)
			if len(op.output("late").readers) == 0 {
				late = steps{do(l.fused.run, "Fail", op.site(), method(clock, "Late", epoch))}
			}
			return append(admitting,
				code.Branch{
					If: unary(token.NOT, admitted),
					Then: steps{code.Branch{
						If: binary(epoch, token.NEQ, l.runtime.ops.name("NoEpoch")), Then: late, Else: l.fail(op, failing, r.instants.outOfRange(instant)),
					}},
					Else: append(steps{let(method(raw.at, "WithEpoch", epoch), stamped.at)}, l.emit(op.outputs[0], stamped)...),
				},
			)
		})
	})...)
}

// readTimed is readOutput for an outlet whose records have times of their own.
func (p *planning) readTimed(out *output, outlet code.Expr) {
	p.readTimedPart(out, outlet, out.record)
}

// readTimedPart is readTimed where unwrap names the field of an element that is the record.
func (p *planning) readTimedPart(out *output, outlet code.Expr, element types.Type, unwrap ...string) {
	p.readWith(out, out.op.node.outputs[0], outlet, p.runtime.ops.typ("Timed", element), func(l *loop, r record) steps {
		return ownTime(r, func(r record) steps { return l.emit(out, r.with(field(r.value, unwrap...))) })
	})
}

// ownTime takes an ops.Timed apart.
func ownTime(r record, then func(record) steps) steps {
	own := r.with(field(r.value, "Record"))
	own.moment = &moment{at: variable("own"), summary: r.summary, perRecord: true}
	return append(steps{let(field(r.value, "At"), own.at)}, then(own)...)
}

// readOutcomes adds the loop that sends each ops.Outcome to the main output or
// to .failed. passes names the field that the main output gets.
func (p *planning) readOutcomes(op *operator, value types.Type, passes string) {
	n, element := op.node, p.runtime.ops.typ("Timed", p.runtime.ops.typ("Outcome", op.record(), value))
	p.readWith(op.outputs[0], n.outputs[0], field(n.self, "Out"), element, func(l *loop, r record) steps {
		return ownTime(r, func(r record) steps {
			err := field(r.value, "Err")
			return steps{code.Branch{
				If: notNil(err), Then: l.fail(op, r.with(field(r.value, "Record")), err), Else: l.emit(op.outputs[0], r.with(field(r.value, passes))),
			}}
		})
	})
}

// outcomeOf gives the steps of a function that returns what f gives and an error, perhaps nil.
// A function that is called for its effect returns an empty struct.
func (p *planning) outcomeOf(op *operator, f *function, applied code.Expr, forEffect bool) steps {
	results, value, err := f.resultVars("result"), structOf(emptyType), code.Expr(code.Nil)
	if !forEffect {
		value = results[0]
	}
	if f.fallible {
		err = results[len(results)-1]
	}
	return append(capture(op, op.node, applied, results, f.blocks && op.kind.name == "scan"), code.Return{Value: value, Err: err})
}
