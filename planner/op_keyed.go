package planner

import (
	"go/types"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/planner/code"
)

// The stateful operators that give records rather than totals.
var keyedKinds = []*kind{
	{
		name: "distinct", usage: "distinct()", doc: "Passes one record for each key, or for each value if there is no key.",
		inputs: piped, options: []string{"over"}, outputs: plain, check: checkDistinct,
	},
	{
		name: "top", usage: "top(n, f)", doc: "Gives the n records with the greatest f, greatest first.",
		inputs: piped, args: 2, options: []string{"ties"}, outputs: fallible, check: checkTop,
	},
	{
		name: "sort", usage: "sort(f)", doc: "Gives all the records, in ascending order of f.",
		inputs: piped, args: 1, outputs: fallible, check: func(p *planning, op *operator) bool { return p.checkRank(op) },
	},
	{
		name: "join", usage: "join(other)", doc: "Pairs the records of two streams that have the same key.",
		inputs: []string{"left", "right"}, options: []string{"over", "within"}, outputs: []string{"out", "left", "right"}, check: checkJoin,
	},
}

// grouping gives the type of the key that an input is grouped by, and reports
// whether that is the user's.
func (p *planning) grouping(in *input) (types.Type, bool) {
	if key := useKey(in); key != nil {
		return key, true
	}
	return p.runtime.ops.typ("Whole"), false
}

// hashing is how a value reaches the owner of a key.
type hashing struct {
	steps            steps
	hash, key, entry code.Expr
	via              route
}

// hashed pairs a value with a key. A nil key is that of the whole stream.
func (p *planning) hashed(key code.Expr, keyType types.Type, value code.Expr) hashing {
	if ops := p.runtime.ops; key == nil {
		return hashing{nil, ops.name("WholeHash"), structOf(keyType), ops.call("Ungrouped", value), toFirst}
	}
	hash := variable("hash")
	return hashing{steps{let(p.hash(key, keyType), hash)}, hash, key, p.runtime.keyed.call("Pair", hash, key, value), toOwner(hash)}
}

// sendKeyed sends a value to the owner of a record's key.
func (l *loop) sendKeyed(in *input, keyType, valueType types.Type, r record, value code.Expr) steps {
	h := l.hashed(r.key, keyType, value)
	return append(h.steps, l.send(in.op.node, in.index, l.runtime.keyed.typ("Entry", keyType, valueType), h.via, r, h.entry))
}

// buildKeyed makes a node whose state is a table of some key.
func (p *planning) buildKeyed(n *node, key types.Type, constructor code.Expr, args ...code.Expr) {
	n.build = steps{bind(call(constructor, append([]code.Expr{n.handle}, args...)...), n.self)}
	if own := p.owner(key); own != nil {
		n.build = append(n.build, assign(own, field(n.self, "Own")))
	}
}

func checkDistinct(p *planning, op *operator) bool {
	scope, ok := p.stateScope(op)
	key, keyed := p.grouping(op.inputs[0])
	w, fits := p.fixedWindow(op.inputs[0])
	value, holder := op.record(), "Value"
	if !keyed {
		key, value, holder = op.record(), emptyType, "Key"
	}
	if !types.Comparable(key) {
		p.errorf(op.pos(), "distinct cannot compare records of type %s", key).Note("put \"key(...)\" before it, to say which records are the same")
		return false
	}
	op.outputs[0].record, op.place = op.record(), placeStateful
	op.lower = func(l *loop, in *input, r record) steps {
		carried := r.value
		if !keyed {
			r.key, carried = r.value, structOf(emptyType)
		}
		return w.spread(r, false, func(r record) steps { return l.sendKeyed(in, key, value, r, carried) })
	}
	op.wire = func(n *node) {
		p.buildKeyed(n, key, p.runtime.ops.name("NewDistinct", key, value), number(scope))
		p.readOutput(op.outputs[0], n.outputs[0], field(n.self, "Out"), p.runtime.keyed.typ("Entry", key, value), holder)
	}
	return ok && fits
}

func checkTop(p *planning, op *operator) bool {
	n, ties := p.count(op, p.once(op, op.args[0]), "n", 0), code.Expr(code.False)
	if arg := op.options["ties"]; arg != nil {
		e := p.once(op, arg)
		if e == nil {
			return false
		}
		if !types.Identical(types.Default(e.Type), boolType) {
			p.errorf(e.Pos, "ties: must be true or false, but %s has type %s", e.subject(), types.Default(e.Type))
			return false
		}
		ties = p.value(op, e, op.hint()+"Ties")
	}
	return n != nil && p.checkRank(op, n, ties)
}

// checkRank serves sort, and top if it has that one's arguments.
func (p *planning) checkRank(op *operator, top ...code.Expr) bool {
	f := p.ordered(op)
	if f == nil {
		return false
	}
	key, _ := p.grouping(op.inputs[0])
	w, fits := p.fixedWindow(op.inputs[0])
	op.outputs[0].record, op.place = op.record(), placeStateful
	op.lower = func(l *loop, in *input, r record) steps {
		return l.evaluate(op, f, r, "by", func(by code.Expr) steps {
			return w.spread(r, false, func(r record) steps {
				return l.sendKeyed(in, key, p.runtime.ops.typ("Ranked", f.result(), op.record()), r, p.runtime.ops.call("RankBy", by, r.value))
			})
		})
	}
	op.wire = func(n *node) {
		p.buildKeyed(n, key, p.runtime.ops.name("NewRank", key), p.comparer(f.result()), p.comparer(op.record()))
		if len(top) > 0 {
			n.build = append(n.build, do(n.self, "Top", top...))
		}
		p.readOutput(op.outputs[0], n.outputs[0], field(n.self, "Out"), op.record())
	}
	return fits
}

// ordered types the operator's last argument, whose result must have an order.
func (p *planning) ordered(op *operator) *function {
	f := p.oneResult(op, op.args[len(op.args)-1])
	if f != nil && !p.hasOrder(f.result()) {
		p.errorf(f.Pos, "%s needs values that have an order, but %s gives %s", op.kind.name, f.subject(), f.result()).
			Note("use a number, a string, a time.Time, or a struct of those")
		return nil
	}
	return f
}

func checkJoin(p *planning, op *operator) bool {
	if op.options["within"] != nil {
		return checkWithin(p, op)
	}
	scope, ok := p.stateScope(op)
	left, leftFits := p.fixedWindow(op.inputs[0])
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
	unmatched := op.outputs[1:]
	op.place = func(n *node) {
		if placeStateful(n); len(unmatched[0].readers)+len(unmatched[1].readers) > 0 {
			n.addOutput("unmatched", op.scope.depth, n.inputs...)
		}
	}
	op.wire = func(n *node) {
		p.buildPairing(n, "NewJoin", number(scope))
		p.readOutput(op.outputs[0], n.outputs[0], field(n.self, "Out"), op.outputs[0].record)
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
	op.lower = func(l *loop, in *input, r record) steps {
		return w.spread(r, false, func(r record) steps { return l.sendKeyed(in, left.key, in.from.record, r, r.value) })
	}
	return true
}

func (p *planning) buildPairing(n *node, constructor string, arg code.Expr) {
	left, right := n.op.inputs[0].from, n.op.inputs[1].from
	p.buildKeyed(n, left.key, p.runtime.ops.name(constructor, left.key, left.record, right.record), arg)
}
