package planner

import (
	"go/types"
	"slices"

	"github.com/dfgen/dfgen/planner/code"
)

// callOptions make map or inspect a node that makes its calls on other goroutines.
var callOptions = []option{
	{"concurrency: n", "Runs at most `n` calls at once, over all workers. The default is 1."},
	{"retries: n", "Repeats a call that gives an error up to `n` times, before the record goes to `.failed`. `f` must be able to " +
		"give one."},
	{"backoff: d", "Waits `d` before the first retry, and twice as long before each next, up to a minute. Needs `retries:`."},
	{"timeout: d", "Ends each attempt's context after `d`. `f` must use `ctx`."},
}

func (op *operator) makesSlowCalls() bool {
	return slices.ContainsFunc(callOptions, func(o option) bool { return op.options[o.label()] != nil })
}

// checkCalls replaces the lowering of map or inspect.
func (p *planning) checkCalls(op *operator, f *function, forEffect bool) bool {
	policy := p.policy(op, f)
	if policy == nil {
		return false
	}
	value, passes := types.Type(emptyType), "Record"
	if !forEffect {
		value, passes = f.result(), "Value"
	}
	op.blocks, op.outputs[0].key, op.outputs[0].window = false, nil, nil
	op.place = func(n *node) {
		n.addInput(op.inputs[0], false)
		n.addOutput("out", op.scope.depth, n.inputs...)
	}
	op.lower = func(l *loop, _ *input, r record) steps {
		return steps{l.send(op.node, 0, op.record(), local, r, r.value)}
	}
	op.wire = func(n *node) {
		ctx, at, each := typed("ctx", p.runtime.context.typ("Context")), p.timeParam(), typed("record", op.record())
		f.context = ctx
		attempt := &code.Func{
			Params: vars(ctx, at, each), Results: []types.Type{value, errorType},
			Body: p.outcomeOf(op, f, p.expr(f, at, op.scope.depth, each), forEffect),
		}
		n.build = steps{bind(p.runtime.ops.call("NewCalls", n.handle, policy, attempt), n.self)}
		p.keepQueue(n, 0, op.record())
		p.readOutcomes(op, value, passes)
	}
	return true
}

// policy gives nil after a mistake.
func (p *planning) policy(op *operator, f *function) *code.Var {
	switch options := op.options; {
	case options["retries"] != nil && !f.fallible:
		p.errorf(options["retries"].Pos, "there is nothing to retry, since %s cannot give an error", f.subject())
		return nil
	case options["backoff"] != nil && options["retries"] == nil:
		p.errorf(options["backoff"].Pos, "backoff: is the wait before a retry, so it needs retries:")
		return nil
	case options["timeout"] != nil && !f.blocks:
		p.errorf(options["timeout"].Pos, "timeout: ends the call's context, which %s does not take", f.subject()).Note("give it a context.Context parameter, or write f(ctx, it)")
		return nil
	}
	policy, concurrency := variable(op.hint()+"Policy"), number(1)
	var settings steps
	for _, option := range labels(callOptions) {
		var value *code.Var
		switch arg := op.options[option]; {
		case arg == nil:
			continue
		case option == "concurrency":
			value = p.count(op, p.once(op, arg), option, 1)
			concurrency = value
		case option == "retries":
			value = p.count(op, p.once(op, arg), option, 0)
		default:
			value = p.duration(op, arg, option, 1)
		}
		if value == nil {
			return nil
		}
		if option != "concurrency" {
			settings = append(settings, assign(value, field(policy, title(option))))
		}
	}
	op.setup = append(append(op.setup, bind(p.runtime.ops.call("NewPolicy", concurrency), policy)), settings...)
	return policy
}
