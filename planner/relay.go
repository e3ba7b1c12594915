package planner

import (
	"go/types"
	"slices"

	"github.com/dfgen/dfgen/planner/code"
)

// A relay is a queue before an operator: it ends the loops that feed it, and starts another.

// relayed is the type of a relay's records, which carry their key if that is still needed.
func (p *planning) relayed(op *operator) types.Type {
	if key := op.inputs[0].from; key.key != nil && key.op.keyUsed && (op.keyUsed || op.place != nil) && op.kind.name != "key" {
		return p.runtime.flow.typ("Keyed", key.key, key.record)
	}
	return op.record()
}

func (l *loop) enterRelay(op *operator, r record) steps {
	via := local
	if l.roams(op) {
		via = leading
	} else if op.gathers {
		via = toFirst
	}
	value, carried := r.value, l.relayed(op)
	if carried != op.record() {
		value = structOf(carried, r.key, r.value)
	} else if c := op.parcel; c != nil {
		value, carried = l.pack(c, r.value), c.typ
	}
	if op.crossing == enters {
		return steps{l.sendToHost(op, r, value)}
	}
	return steps{l.send(op.relay, 0, carried, via, r, value)}
}

func (p *planning) wireRelay(n *node) {
	op, carried, c := n.op, p.relayed(n.op), n.op.parcel
	if c != nil {
		carried = c.typ
	}
	open := func(r record, then func(record) steps) steps {
		if c != nil {
			return p.unpack(c, r.value, func(whole code.Expr) steps { return then(r.with(whole)) })
		}
		if carried != op.record() {
			r.key, r.value = field(r.value, "Key"), field(r.value, "Value")
		}
		return then(r)
	}
	p.addQueue(n, carried, func(l *loop, r record) steps {
		if p.roams(op) {
			l.before, l.after = append(l.before, do(n.handle, "TakeTurn")), append(l.after, do(n.handle, "EndTurn"))
		}
		if p.callsInSeries(n) {
			l.beginSeries(open)
		}
		return open(r, func(r record) steps { return l.apply(op.inputs[0], r) })
	})
}

// addQueue makes a node a queue with a loop behind it.
func (p *planning) addQueue(n *node, element types.Type, body func(*loop, record) steps) {
	n.build = steps{bind(call(p.runtime.engine.name("NewQueue", element), n.handle, number(0)), n.self)}
	p.keepQueue(n, 0, element)
	p.addLoop(n, n.inputs[0], nil, n.self, element, func(l *loop, r record) steps {
		var next steps
		if l.positioned = p.isSaved(n.op); l.positioned {
			n.build, next = append(n.build, do(n.handle, "Positioned")), steps{do(n.handle, "Next")}
		}
		if !n.op.timed {
			return append(next, body(l, r)...)
		}
		n.build = append(n.build, assign(code.True, field(n.self, "Whole")))
		r.moment = &moment{at: variable("own"), summary: r.summary, perRecord: true}
		return slices.Concat(next, steps{let(method(n.self, "TimeOf", l.index), r.at)}, body(l, r))
	})
}
