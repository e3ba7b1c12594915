package planner

import (
	"go/types"

	"github.com/dfgen/dfgen/planner/code"
)

// The operators that move records between workers.
var routeKinds = []*kind{
	{
		name: "exchange", usage: "exchange(f)", doc: "Sends each record to worker `f % workers`.",
		inputs: piped, args: 1, outputs: fallible, check: checkExchange,
		entry: entry{
			gives:   "T",
			details: "`f` gives an integer.",
			example: `input([]int{1, 2}) | exchange(it) | sink(fmt.Println)`,
			prints:  "1, 2",
		},
	},
	{
		name: "broadcast", usage: "broadcast()", doc: "Sends each record to every worker.",
		inputs: piped, outputs: plain, check: checkFixedRoute(toAll),
		entry: entry{
			gives:   "T",
			example: `input([]string{"hello"}) | broadcast() | sink(fmt.Println)`,
			prints:  "hello, hello",
		},
	},
	{
		name: "spread", usage: "spread()", doc: "Deals records out evenly among the workers.",
		inputs: piped, outputs: plain, check: checkFixedRoute(inTurn),
		entry: entry{
			gives:   "T",
			details: "Use it when an input with one split feeds costly work.",
			example: `input([]float64{4, 9}) | spread() | map(math.Sqrt) | sink(fmt.Println)`,
			prints:  "2, 3",
		},
	},
}

func checkExchange(p *planning, op *operator) bool {
	f := p.oneResult(op, op.args[0])
	if f == nil {
		return false
	}
	if !isBasic(f.result(), types.IsInteger) {
		p.errorf(f.Pos, "exchange needs an integer, but %s gives %s", f.subject(), f.result()).Note("to group by any other value, use key")
		return false
	}
	send := p.routed(op)
	op.lower = func(l *loop, _ *input, r record) steps {
		return l.evaluate(op, f, r, "target", func(target code.Expr) steps { return send(l, r, modulo(convert(target, f.result(), uint64Type))) })
	}
	return true
}

func checkFixedRoute(via route) func(*planning, *operator) bool {
	return func(p *planning, op *operator) bool {
		send := p.routed(op)
		op.lower = func(l *loop, _ *input, r record) steps { return send(l, r, via) }
		return true
	}
}

// routed gives the function that sends an operator's records on their way. They
// go to a queue of its own, unless their one reader has a queue anyway.
func (p *planning) routed(op *operator) func(*loop, record, route) steps {
	out := op.outputs[0]
	out.record = op.record()
	if len(out.readers) == 1 && out.readers[0].op.kind.custom {
		return func(l *loop, r record, via route) steps {
			r.route = via
			return l.emit(out, r)
		}
	}
	op.place = func(n *node) { n.addInput(op.inputs[0], false) }
	op.wire = func(n *node) { p.addQueue(n, out.record, func(l *loop, r record) steps { return l.emit(out, r) }) }
	return func(l *loop, r record, via route) steps {
		return steps{l.send(op.node, 0, out.record, via, r, r.value)}
	}
}
