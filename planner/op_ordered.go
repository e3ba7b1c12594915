package planner

import (
	"go/token"
	"go/types"

	"github.com/dfgen/dfgen/planner/code"
)

// The operators that keep state for each key, and take records in time order.
var orderedKinds = []*kind{
	{
		name: "scan", usage: "scan(func(*S, T) U)", doc: "Feeds each key's records to its state in time order, and gives each result.",
		inputs: piped, args: 1, outputs: fallible, check: checkScan,
		options: []option{
			{"by: f", "Has the records of one time wait until it is complete, and then go in the order of `sort(f)`. Use it when " +
				"timestamps repeat and order matters. `f` cannot give an error or use `now` or `ctx`."},
			{"ttl: d", "Forgets a key `d` after its last record. Its state is then zero again. Needs [event time](time.md#event-time)."},
		},
		entry: entry{
			gives: "U",
			details: "The state is zero at first, and without a key there is one. Each `U` comes at its record's time, as soon as no " +
				"earlier record can. The function may take a context or a time first, and may return `(U, error)`.",
			example: `input([]int{5, 2, 4}, every: 1) | scan(func(total *int, n int) int { *total += n; return *total }) | sink(fmt.Println)`,
			prints:  "5, 7, 11",
		},
	},
	{
		name: "lookup", usage: "lookup(table)", doc: "Pairs each record with the table's latest for its key. Misses are on `.rest`.",
		inputs: []string{"left", "right"}, outputs: []string{"out", "rest"}, check: checkLookup,
		summarise: func(_ *planning, op *operator) { op.output("rest").optional = false },
		options: []option{
			{"ttl: d", "Forgets a row after `d`. One with no event time lasts until it is replaced. Needs [event time](time.md#event-time)."},
		},
		entry: entry{
			gives: "flow.Joined[K, T, U]{Key, Left, Right}",
			details: "The latest is that at or before the record's time. `.rest` must be read. Records wait until their time is " +
				"complete in the table, so a silent table holds them back.",
			example: `
table = input([]string{"apple", "avocado"}, every: 1) | key(it[:1])
found = input([]string{"a", "a", "b"}, every: 1) | key(it) | lookup(table)
found | sink(fmt.Println(now, it.Right))
found.rest | sink(fmt.Println(now, "no", it))`,
			prints: "0 apple, 1 avocado, 2 no b",
		},
	},
}

func checkScan(p *planning, op *operator) bool {
	key, _ := p.grouping(op.inputs[0])
	f, state := p.accumulating(op, "func(*S, "+p.describe(op.record())+") U")
	ttl := p.ttl(op, op.inputs...)
	if f == nil || ttl == nil {
		return false
	}
	if len(f.results) != 1 {
		p.errorf(f.Pos, "scan needs one value for each record, but %s gives %s", f.subject(), howMany(len(f.results)))
		return false
	}
	order, ok := p.scanOrder(op)
	p.mayFail(op, f)
	op.keeps = []kept{{typ: state, what: "the state", changes: true}}
	op.outputs[0].record, op.place = f.result(), placeStateful
	op.lower = func(l *loop, in *input, r record) steps { return l.sendKeyed(in, key, op.record(), r, r.value) }
	op.wire = func(n *node) {
		p.buildKeyed(n, key, p.runtime.ops.name("NewScan", key, op.record(), state, f.result()), ttl)
		at, pointer, each := p.timeParam(), typed("state", types.NewPointer(state)), typed("record", op.record())
		step := &code.Func{
			Params: vars(at, pointer, each), Results: []types.Type{f.result(), errorType},
			Body: p.outcomeOf(op, f, p.expr(f, at, op.scope.depth, pointer, each), false),
		}
		if f.blocks { // so that earlier results do not wait for this one
			step.Body = append(steps{do(field(n.self, "Out"), "Flush")}, step.Body...)
		}
		n.build = append(n.build, assign(step, field(n.self, "Step")))
		if order != nil {
			n.build = append(n.build, do(n.self, "Order", order))
		}
		p.readOutcomes(op, f.result(), "Value")
	}
	return ok
}

// scanOrder gives the function that compares two records of one time, if the scan has by:.
func (p *planning) scanOrder(op *operator) (code.Expr, bool) {
	if op.options["by"] == nil {
		return nil, true
	}
	f := p.oneResult(op, op.options["by"])
	if f == nil || !p.checkOrder(op, f) {
		return nil, false
	}
	if f.fallible || f.blocks || len(f.leads) > 0 || f.mentions["now"] {
		p.errorf(f.Pos, "by: only compares records, so it cannot give an error or use now or ctx").Note("do that part in a map")
		return nil, false
	}
	a, b, order := typed("a", op.record()), typed("b", op.record()), variable("order")
	return lambda(vars(a, b), intType,
		bind(call(p.comparer(f.result()), p.expr(f, nil, op.scope.depth, a), p.expr(f, nil, op.scope.depth, b)), order),
		when(binary(order, token.NEQ, number(0)), code.Return{Value: order}),
		code.Return{Value: call(p.comparer(op.record()), a, b)},
	), true
}

func checkLookup(p *planning, op *operator) bool {
	ttl := p.ttl(op, op.inputs[0])
	if !p.pairUp(op, nil) || ttl == nil {
		return false
	}
	op.output("rest").record = op.record()
	op.wire = func(n *node) {
		p.buildPairing(n, "NewLookup", ttl)
		if p.readMatches(n); !isDiscardedRest(op.output("rest")) {
			p.readTimed(op.output("rest"), field(n.self, "Rest"))
		}
	}
	return true
}

// readMatches adds the loop for a lookup's pairs.
func (p *planning) readMatches(n *node) {
	op, sides := n.op, n.op.stores()
	match := p.runtime.ops.typ("Match", op.key(), sides[0].stored, sides[1].stored)
	pairOf := func(match code.Expr, then func(code.Expr) steps) steps {
		return p.assemblePair(op, field(match, "Left", "Key"), field(match, "Left", "Value"), deref(field(match, "Right")), then)
	}
	p.readWith(op.outputs[0], n.outputs[0], field(n.self, "Out"), match, func(l *loop, r record) steps {
		out, own := op.outputs[0], r
		if filter := earlyFilter(out); filter != nil {
			l.filterFirst(filter, pairOf)
			out = filter.outputs[0]
		}
		own.moment = &moment{at: variable("own"), summary: r.summary, perRecord: true}
		return append(steps{let(method(r.at, "WithEpoch", field(r.value, "Epoch")), own.at)},
			pairOf(r.value, func(pair code.Expr) steps { return l.emit(out, own.with(pair)) })...)
	})
}

// checkWithin serves join(within: d).
func checkWithin(p *planning, op *operator) bool {
	arg := op.options["within"]
	op.timed = op.inputs[0].hasEventTime() && op.inputs[1].hasEventTime()
	span := p.duration(op, arg, "within", 0)
	if !p.pairUp(op, nil) || span == nil || !p.needInstantAlone(op, arg.Pos, "within:") {
		return false
	}
	if op.options["over"] != nil || op.options["ttl"] != nil || useWindow(op.inputs[0]) != nil || useWindow(op.inputs[1]) != nil {
		p.errorf(arg.Pos, "within: says which records pair, so join cannot have a window, over: or ttl: as well")
		return false
	}
	p.wireTimedJoin(op, "NewWithin", span)
	return true
}

// wireTimedJoin serves a join that takes its records in time order.
func (p *planning) wireTimedJoin(op *operator, constructor string, span code.Expr) {
	op.output("left").record, op.output("right").record = op.record(), op.inputs[1].from.record
	op.wire = func(n *node) {
		p.buildPairing(n, constructor, span)
		p.readPairs(n, true)
		for _, out := range op.outputs[1:] {
			p.readTimed(out, field(n.self, title(out.name)))
		}
	}
}
