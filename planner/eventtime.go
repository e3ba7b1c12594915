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
