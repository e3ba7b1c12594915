package planner

import (
	"go/token"
	"go/types"

	"github.com/dfgen/dfgen/planner/code"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// The operators that change a record's time.
var timeKinds = []*kind{
	{
		name: "delay", usage: "delay(f)", doc: "Moves each record to the later epoch, `time.Time` or `flow.Time` that `f` gives.",
		inputs: piped, args: 1, outputs: fallible, check: checkDelay,
		options: []option{
			{"unit: d", "Makes an integer an instant, which counts `d` since 1970 UTC."},
		},
		entry: entry{
			gives:   "T",
			details: "An earlier time is an error, on `.failed`.",
			example: `input([]int{3, 14, 15}) | delay(it / 10) | sum(it) | sink(fmt.Println(now, it))`,
			prints:  "0 3, 1 29",
		},
	},
	{
		name: "feedback", usage: "feedback()", doc: "Adds one to the innermost coordinate of each record's time.",
		inputs: piped, outputs: []string{"out", "rest"},
		summarise: func(_ *planning, op *operator) { op.paths[0].advance = oneRound(op) }, check: checkFeedback,
		options: []option{
			{"limit: n", "Sends a record that would reach round `n` to `.rest` instead, at its old time."},
		},
		entry: entry{
			gives:   "T",
			details: "It closes a [loop](time.md#loops). Outside any, it advances the epoch.",
			example: `
start = input([]int{1})
loop {
	doubled = merge(start, doubled) | map(it * 2) | feedback(limit: 10)
}
doubled.rest | sink(fmt.Println)`,
			prints: "1024",
		},
	},
}

func oneRound(op *operator) lattice.Time { return lattice.Time{}.With(op.scope.depth-1, 1) }

func checkDelay(p *planning, op *operator) bool {
	f := p.oneResult(op, op.args[0])
	if f == nil {
		return false
	}
	instants := p.checkUnit(op, f)
	if instants == nil {
		return false
	}
	var move func(at, to code.Expr) code.Expr
	isInstant := instants.unit != nil || p.runtime.time.names(f.result(), "Time")
	switch ops := p.runtime.ops; {
	case isInstant:
		op.timed = true
		move = func(at, to code.Expr) code.Expr { return ops.call("DelayUntil", at, to) }
	case isBasic(f.result(), types.IsInteger) && !p.runtime.time.names(f.result(), "Duration"):
		move = func(at, to code.Expr) code.Expr { return ops.call("Delay", at, to) }
	case p.runtime.flow.names(f.result(), "Time"):
		move = func(at, to code.Expr) code.Expr { return ops.call("DelayTo", at, number(op.scope.depth), to) }
	default:
		p.errorf(f.Pos, "delay needs an epoch, a time.Time or a flow.Time, but %s gives %s", f.subject(), f.result())
		return false
	}
	op.outputs[0].record = op.record()
	op.output("failed").record = p.runtime.flow.typ("Failed", op.record())
	op.lower = func(l *loop, _ *input, r record) steps {
		return l.evaluate(op, f, r, "until", func(until code.Expr) steps {
			delayed, err := r, variable("err")
			delayed.moment = &moment{at: variable("delayed"), summary: r.summary, perRecord: true}
			moving := steps{bind(move(r.at, until), delayed.at, err)}
			if isInstant {
				epoch := variable("epoch")
				moving = steps{
					bind(instants.epoch(until), epoch), bind(move(r.at, epoch), delayed.at, err),
					when(binary(epoch, token.EQL, p.runtime.ops.name("NoEpoch")), assign(instants.outOfRange(until), err)),
				}
			}
			return append(moving, code.Branch{If: notNil(err), Then: l.fail(op, r, err), Else: l.emit(op.outputs[0], delayed)})
		})
	}
	return true
}

func checkFeedback(p *planning, op *operator) bool {
	var limit *code.Var
	if arg := op.options["limit"]; arg != nil {
		if limit = p.count(op, p.once(op, arg), "limit", 0); limit == nil {
			return false
		}
		op.output("rest").record = op.record()
	}
	op.outputs[0].record = op.record()
	op.lower = func(l *loop, _ *input, r record) steps {
		inner, next := number(op.scope.depth-1), r
		all := l.retime(&next, advancing(oneRound(op)), "next", func(m *moment) code.Step { return let(method(r.at, "Next", inner), m.at, m.moved) })
		onward := append(steps{when(unary(token.NOT, next.moved), l.fail(op, r, p.runtime.ops.name("ErrLastRound"))...)}, l.emit(op.outputs[0], next)...)
		if limit == nil {
			return append(all, onward...)
		}
		last := binary(method(next.at, "Coord", inner), token.GEQ, limit)
		return append(all, code.Branch{If: last, Then: l.emit(op.output("rest"), r), Else: onward})
	}
	return true
}
