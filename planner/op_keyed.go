package planner

import (
	"go/types"

	"github.com/dfgen/dfgen/planner/code"
)

// The stateful operators that give records rather than totals.
var keyedKinds = []*kind{
	{
		name: "distinct", usage: "distinct()", doc: "Passes one record for each key, or for each value if there is no key.",
		inputs: piped, outputs: plain, check: checkDistinct,
		options: []option{
			{"over: epoch", "Passes only each key's first record, [across times](time.md#state-across-times). Also `over: all`."},
			{"ttl: d", "Forgets a key `d` after the last record that passed. Its next one then passes. Needs `over: all` and [event " +
				"time](time.md#event-time)."},
		},
		entry: entry{
			gives:   "T",
			details: "It emits as early as it can.",
			example: `input([]string{"a", "b", "a"}) | distinct() | sink(fmt.Println)`,
			prints:  "a, b",
		},
	},
	{
		name: "top", usage: "top(n, f)", doc: "Gives the `n` records with the greatest `f`, greatest first.",
		inputs: piped, args: 2, outputs: fallible, check: checkTop,
		options: []option{
			{"ties: true", "Adds the records whose `f` equals that of the last."},
		},
		entry: entry{
			gives: "T",
			details: "It waits until the time is complete. After `key`, it works on each key separately. Records are [ordered](#sort) " +
				"as for `sort`.",
			example: `input([]string{"to", "question", "that"}) | top(2, len(it)) | sink(fmt.Println)`,
			prints:  "question, that",
		},
	},
	{
		name: "sort", usage: "sort(f)", doc: "Gives all the records, in ascending order of `f`.",
		inputs: piped, args: 1, outputs: fallible, check: func(p *planning, op *operator) bool { return p.checkRank(op) },
		entry: entry{
			gives: "T",
			details: "It waits until the time is complete. After `key`, it works on each key separately.\n\n" +
				"`f` gives a number, a string, a bool, a `time.Time`, or a struct or array of those, compared field by field. " +
				"Records with equal `f` are ordered by their own fields, ascending, skipping any that have no order.",
			example: `input([]string{"to", "not", "be"}) | sort(len(it)) | sink(fmt.Println)`,
			prints:  "be, to, not",
		},
	},
	{
		name: "join", usage: "join(other)", doc: "Pairs the records of two streams that have the same key.",
		inputs: []string{"left", "right"}, outputs: []string{"out", "left", "right"}, check: checkJoin,
		options: []option{
			{"over: epoch", "Pairs records [across times](time.md#state-across-times): each pair once, at the least time that is at or after " +
				"both records'. Also `over: all`."},
			{"ttl: d", "Forgets a key `d` after its last record on either side. If its records were all of one side, they go to `.left` or " +
				"`.right`, at that record's time plus `d` minus 1ns. Needs `over: all` and [event time](time.md#event-time)."},
			{"within: d", "Pairs records that are at most `d` of event time apart, at the later one's time. One with no partner leaves at " +
				"its time plus `d`. Not with a window or `over:`."},
		},
		entry: entry{
			gives: "flow.Joined[K, T, U]{Key, Left, Right}",
			details: "Both streams must be keyed, and each record meets every one of `other` that has its key. " +
				"Pairs come as early as they can, and records with no partner go to `.left` and " +
				"`.right`.\n\n" +
				"Such a record keeps its time, or comes once for each window that it has no partner in, at that window's time. It " +
				"comes out once no partner can arrive: at the latest when that time is complete or, with `over:`, when all the times " +
				"that share the state are. So with `over:` these ports cannot lead back to the join, and with `over: all` an input " +
				"with `ahead:` can get stuck behind them. If both ports are read, a join keeps both streams until then. If only " +
				"`.left` is, it keeps no record that comes after `other` has ended, so an endless stream can be joined to a table. " +
				"The same goes for `.right`, but not with sessions, `ttl:` or `within:`. Unread, they cost nothing.",
			example: `
lengths = input([]int{2, 4}) | key(it)
pairs = input([]string{"to", "not"}) | key(len(it)) | join(lengths)
pairs | sink(fmt.Println(it.Left, it.Right))
pairs.left | sink(fmt.Println(it, "alone"))`,
			prints: "to 2, not alone",
		},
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
	to, element := in.op.node, l.runtime.keyed.typ("Entry", keyType, valueType)
	return append(h.steps, pushEntry(l.sender(to, in.index, element, h.via, r), to, element, h, r, value)...)
}

// buildKeyed makes a node whose state is a table of some key.
func (p *planning) buildKeyed(n *node, key types.Type, constructor code.Expr, args ...code.Expr) {
	n.build = steps{bind(call(constructor, append([]code.Expr{n.handle}, args...)...), n.self)}
	if own := p.owner(key); own != nil {
		n.build = append(n.build, assign(own, field(n.self, "Own")))
	}
	n.build = append(n.build, p.keyedState(n, key)...)
	p.keepKeyed(n, constructor.(code.Symbol).Name)
}

func checkDistinct(p *planning, op *operator) bool {
	scope, ok := p.stateScope(op)
	key, keyed := p.grouping(op.inputs[0])
	w, fits := p.windowOf(op.inputs[0])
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
		return l.spread(w, r, false, func(r record) steps { return l.sift(op, key, scope, r, l.sendKeyed(in, key, value, r, carried)) })
	}
	op.wire = func(n *node) {
		p.buildKeyed(n, key, p.runtime.ops.name("NewDistinct", key, value), number(scope))
		p.readOutput(op.outputs[0], n.outputs[0], field(n.self, "Out"), p.runtime.keyed.typ("Entry", key, value), holder)
	}
	if w.isSessions() {
		p.wireTimedDistinct(op, "NewSessionDistinct", key, value, holder, w.value)
	}
	if op.options["ttl"] != nil {
		return ok && fits && p.expireDistinct(op, key, value, holder)
	}
	return ok && fits
}

// sift skips the steps that send a record to a distinct, if the loop has sent its key already.
func (l *loop) sift(op *operator, key types.Type, scope int, r record, send steps) steps {
	// A time to live or a rollback makes a distinct forget keys.
	if !isBasic(key, types.IsInteger) || r.perRecord || op.options["ttl"] != nil || op.block != nil {
		return send
	}
	id := senderKey{op.node.inputs[0], r.moment, "sieve"}
	if l.senders[id] == nil {
		l.senders[id] = typed(op.hint()+"Sieve", l.runtime.ops.typ("Sieve"))
		l.wiring = append(l.wiring, code.Declare{Var: l.senders[id]})
		l.before = append(l.before, do(l.senders[id], "Begin", r.at, number(scope)))
	}
	// Unlike most conditions this one has an effect, but it is wanted only with the steps.
	return steps{when(method(l.senders[id], "Passes", convert(r.key, key, uint64Type)), send...)}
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
	key, keyed := p.grouping(op.inputs[0])
	w, fits := p.windowOf(op.inputs[0])
	op.outputs[0].record, op.place = op.record(), placeStateful
	op.lower = func(l *loop, in *input, r record) steps {
		return l.evaluate(op, f, r, "by", func(by code.Expr) steps {
			send := func(r record) steps {
				return l.sendKeyed(in, key, p.runtime.ops.typ("Ranked", f.result(), op.record()), r, p.runtime.ops.call("RankBy", by, r.value))
			}
			if len(top) > 0 && !keyed && op.scope.depth == 1 && !w.isSessions() {
				return l.shortlisted(w, r, top[0], by, f.result(), send)
			}
			return l.spread(w, r, false, send)
		})
	}
	op.wire = func(n *node) {
		by, tieBreak := p.comparer(f.result()), p.comparer(op.record())
		if w.isSessions() {
			p.buildKeyed(n, key, p.runtime.ops.name("NewSessionRank", key), w.value, by, tieBreak)
			p.readTimed(op.outputs[0], field(n.self, "Out"))
		} else {
			p.buildKeyed(n, key, p.runtime.ops.name("NewRank", key), by, tieBreak)
			p.readOutput(op.outputs[0], n.outputs[0], field(n.self, "Out"), op.record())
		}
		if len(top) > 0 {
			n.build = append(n.build, do(n.self, "Top", top...))
		} else {
			n.build = append(n.build, p.lead(n.self, f.result())...)
		}
	}
	return fits
}

// ordered types the operator's last argument, whose result must have an order.
func (p *planning) ordered(op *operator) *function {
	f := p.oneResult(op, op.args[len(op.args)-1])
	if f == nil || !p.checkOrder(op, f) {
		return nil
	}
	return f
}

func (p *planning) checkOrder(op *operator, f *function) bool {
	if !p.hasOrder(f.result()) {
		p.errorf(f.Pos, "%s needs values that have an order, but %s gives %s", op.kind.name, f.subject(), f.result()).
			Note("use a number, a string, a time.Time, or a struct of those")
		return false
	}
	return true
}
