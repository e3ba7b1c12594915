package planner

import (
	"go/types"
	"slices"

	"github.com/dfgen/dfgen/planner/code"
)

// A function that may block starts a loop, and is handed each batch whole.

// series is the runtime's value that makes an operator's calls.
type series struct {
	op    *operator
	value *code.Var
}

// callsInSeries reports whether a relay's operator is one whose calls can run ahead of its loop.
func (p *planning) callsInSeries(n *node) bool {
	return n.op.blocks && n.op.lock == nil && !p.isKept(n) && slices.Contains([]string{"map", "filter", "inspect", "sink"}, n.op.kind.name)
}

// beginSeries starts each batch's calls. open gives the steps that find the record in an element of the queue.
func (l *loop) beginSeries(open func(r record, then func(record) steps) steps) {
	op, f, i := l.node.op, l.node.op.function, typed("i", intType)
	forEffect, result := op.sink || op.kind.name == "inspect", types.Type(emptyType)
	if !forEffect {
		result = f.result()
	}
	r := record{value: code.Index{X: l.records, At: i}, moment: &moment{at: l.at}}
	var body steps
	if op.timed {
		r.moment = &moment{at: variable("own")}
		body = steps{let(method(l.node.self, "TimeOf", i), r.at)}
	}
	body = append(body, open(r, func(r record) steps {
		it, first := l.ownRecord(f, r)
		return append(first, l.outcomeOf(op, f, l.expr(f, r.at, op.scope.depth, it), forEffect)...)
	})...)
	l.series = series{op, variable("calls")}
	l.wiring = append(l.wiring, bind(call(l.runtime.engine.name("NewSeries", result), l.node.handle, truth(!op.sink)), l.series.value))
	l.before = append(l.before, code.Do{Call: l.runtime.engine.call("BeginSeries", l.series.value, l.records,
		&code.Func{Params: vars(i), Results: []types.Type{result, errorType}, Body: body})})
}

// resultInSeries is capture for such an operator.
func (l *loop) resultInSeries(f *function, results []*code.Var) steps {
	value, err := variable("result"), variable("err")
	if len(f.results) == 1 {
		value = results[0]
	}
	if f.fallible {
		err = results[len(results)-1]
	}
	return steps{bind(method(l.series.value, "Result", l.index), value, err)}
}
