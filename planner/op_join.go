package planner

import (
	"go/types"
	"slices"
	"strings"
	"sync"

	"github.com/dfgen/dfgen/planner/code"
)

func checkJoin(p *planning, op *operator) bool {
	if op.options["within"] != nil {
		return checkWithin(p, op)
	}
	scope, ok := p.stateScope(op)
	if ok && op.options["ttl"] != nil {
		return checkExpiringJoin(p, op)
	}
	left, leftFits := p.windowOf(op.inputs[0])
	right, rightFits := useWindow(op.inputs[1]), true
	if leftFits && ((left == nil) != (right == nil) || left != nil && left.op.written() != right.op.written()) {
		d := p.errorf(op.inputs[1].pos, "join needs both streams windowed alike, or neither")
		for _, w := range []*window{left, right} {
			if w != nil {
				d.Note("%s: %s", w.op.pos(), w.op.quote())
			}
		}
		d.Note("write the same window(...) on each, word for word")
		rightFits = false
	}
	if !p.pairUp(op, left) || !ok || !leftFits || !rightFits {
		return false
	}
	if left.isSessions() {
		p.wireTimedJoin(op, "NewSessionJoin", left.value)
		return true
	}
	unmatched := op.outputs[1:]
	op.place = func(n *node) {
		if placeStateful(n); len(unmatched[0].readers)+len(unmatched[1].readers) > 0 {
			n.addOutput("unmatched", op.scope.depth, n.inputs...)
		}
	}
	op.wire = func(n *node) {
		p.buildPairing(n, "NewJoin", number(scope))
		for _, in := range op.inputs {
			if holdsAccumulators(in.from) {
				n.build = append(n.build, assign(code.True, field(n.self, "Pack"+title(in.name))))
			}
		}
		p.readPairs(n, false)
		for _, out := range unmatched {
			p.readOutput(out, n.outputs[len(n.outputs)-1], field(n.self, title(out.name)), out.record)
		}
	}
	for side, out := range unmatched {
		if out.record = op.inputs[side].from.record; scope < op.scope.depth && leadsBack(out, scope) {
			p.errorf(out.readers[0].pos, "%s leads back to its join, which cannot tell what never matched until nothing more can reach it", out.subject()).
				Note("leave out over:, so that each time is matched by itself")
			ok = false
		}
	}
	return ok
}

// holdsAccumulators reports whether a stream's records are the results of a fold. Their slices
// may be copied. Those of other records may be parts of the user's arrays, and must stay so.
func holdsAccumulators(out *output) bool {
	for out.name != "failed" && slices.Contains([]string{"key", "filter", "window"}, out.op.kind.name) {
		out = out.op.inputs[0].from
	}
	return out.op.kind.name == "fold" && out.name != "failed"
}

// assemblePair gives a pair its declared type, from its parts as they are stored.
func (p *planning) assemblePair(op *operator, key, left, right code.Expr, then func(pair code.Expr) steps) steps {
	out, sides := op.outputs[0], op.stores()
	whole := structOf(out.record, key, sides[0].unpack(left, key), sides[1].unpack(right, key))
	return p.assemble(whole, "pair", then)
}

// readPairs adds the loop for a join's pairs. timed says that each has a time of its own.
func (p *planning) readPairs(n *node, timed bool) {
	out, sides := n.op.outputs[0], n.op.stores()
	stored := p.runtime.flow.typ("Joined", n.op.key(), sides[0].stored, sides[1].stored)
	body := func(l *loop, r record) steps {
		if types.Identical(stored, out.record) {
			return l.emit(out, r)
		}
		return p.assemblePair(n.op, field(r.value, "Key"), field(r.value, "Left"), field(r.value, "Right"), func(pair code.Expr) steps {
			return l.emit(out, r.with(pair))
		})
	}
	if !timed {
		p.readWith(out, n.outputs[0], field(n.self, "Out"), stored, body)
		return
	}
	p.readWith(out, n.outputs[0], field(n.self, "Out"), p.runtime.ops.typ("Timed", stored), func(l *loop, r record) steps {
		return ownTime(r, func(r record) steps { return body(l, r) })
	})
}

// leadsBack reports whether an output can reach its own operator with the first
// coordinates of its time unchanged.
func leadsBack(out *output, coordinates int) bool {
	seen := map[*operator]bool{}
	for queue := slices.Clone(out.readers); len(queue) > 0; queue = queue[1:] {
		if op := queue[0].op; !seen[op] && (op.kind.name != "feedback" || op.scope.depth > coordinates) {
			seen[op], queue = true, append(queue, op.readers()...)
		} else if rest := op.output("rest"); !seen[op] && rest != nil {
			seen[op], queue = true, append(queue, rest.readers...)
		}
	}
	return seen[out.op]
}

// written gives an operator's arguments with no spaces, for comparing.
func (op *operator) written() string {
	var text strings.Builder
	for _, arg := range op.call.Args {
		text.WriteString(arg.Label.Value + ":" + strings.Join(strings.Fields(arg.Text.Value), "") + ",")
	}
	return text.String()
}

// pairUp types an operator that pairs the records of two keyed streams, and sends it both.
func (p *planning) pairUp(op *operator, w *window) bool {
	ok := true
	for _, in := range op.inputs {
		if useKey(in) == nil {
			p.errorf(in.pos, "%s needs both streams keyed, but %s has no key", op.kind.name, in.from.subject()).
				Note("end it with \"| key(...)\": a key lasts only through filter, inspect and merge")
			ok = false
		}
	}
	left, right := op.inputs[0].from, op.inputs[1].from
	if ok && !types.Identical(left.key, right.key) {
		p.errorf(op.inputs[1].pos, "%s needs one key type, but its left is keyed by %s and %s by %s", op.kind.name, left.key, right.subject(), right.key).
			Note("convert one of the keys")
		return false
	}
	if !ok {
		return false
	}
	op.outputs[0].record, op.place = p.runtime.flow.typ("Joined", left.key, left.record, right.record), placeStateful
	// What is read from the pairs is known only when every operator is typed.
	op.stores = sync.OnceValue(func() [2]narrowing { return [2]narrowing{p.narrow(op.inputs[0]), p.narrow(op.inputs[1])} })
	op.lower = func(l *loop, in *input, r record) steps {
		side := op.stores()[in.index]
		return l.spread(w, r, false, func(r record) steps { return l.sendKeyed(in, left.key, side.stored, r, side.pack(r.value)) })
	}
	return true
}

func (p *planning) buildPairing(n *node, constructor string, arg code.Expr) {
	key, sides := n.op.key(), n.op.stores()
	p.buildKeyed(n, key, p.runtime.ops.name(constructor, key, sides[0].stored, sides[1].stored), arg)
}
