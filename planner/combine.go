package planner

import (
	"go/token"
	"go/types"

	"github.com/dfgen/dfgen/planner/code"
)

// How a loop gets its values to an aggregate, and pre-aggregates them on the way.

// contribute gives the steps that get a value into its total: folded on the
// spot if totals can merge, and otherwise sent to the key's owner.
func (l *loop) contribute(in *input, f *folding, r record, value code.Expr) steps {
	fold := in.op.node
	if f.merge == nil || r.perRecord && in.op.scope.depth > 1 {
		return l.sendKeyed(in, f.key, f.value, r, value)
	}
	if !f.keyed && !f.inPlace && !r.perRecord && !l.positioned {
		return l.contributeWhole(fold, f, r, value)
	}
	h := l.hashed(r.key, f.key, value)
	early := l.groupEarly(f, h, value)
	combiner, isNew := l.connection(fold, 1, r, "combiner"+early.name, "pre-aggregated, then "+h.via.about)
	constructor, begin := "NewCombiner", do(combiner, "Begin", r.at)
	if r.perRecord {
		constructor, begin = "NewPaneCombiner", do(combiner, "Open")
	}
	if isNew {
		own := l.owner(f.key)
		if own == nil {
			own = code.Nil
		}
		l.wiring = append(l.wiring, bind(call(l.runtime.ops.name(constructor, f.key, f.value, f.total),
			l.node.handle, number(fold.inputs[0]), number(fold.inputs[1]), own), combiner))
		l.wiring = append(l.wiring, early.wire(combiner)...)
		l.before = append(l.before, begin)
	}
	hit := code.Assign{Targets: []code.Expr{field(combiner, "Hits")}, Op: token.INC}
	hashing, choice := early.steps, code.Branch{
		If:   unary(token.NOT, field(combiner, "On")),
		Then: append(early.raw.steps, pushEntry(field(combiner, "Raw"), fold, l.runtime.keyed.typ("Entry", f.key, f.value), early.raw, r, value)...),
		Else: f.upsert(field(combiner, "Groups"), combiner, early.hash, early.key, value, hit),
	}
	// An accumulator that is changed in place may cost too much to start for one record.
	if r.perRecord && hasManyTimes(in.op) && !f.inPlace && early.rekey == nil {
		hashing, choice.Then, choice.Else = nil, l.combineRecent(f, combiner, r, value), append(hashing, choice.Else...)
	}
	folding := f.indexFirst(field(combiner, "Groups"), h.key, value, append(hashing, choice))
	if r.perRecord {
		return append(steps{do(combiner, "At", method(r.at, "Epoch"))}, folding...)
	}
	return l.postponing(f, combiner, isNew, h.key, value, folding)
}

// combineRecent gives the steps for a combiner that is off, where records have instants of their own.
func (l *loop) combineRecent(f *folding, combiner code.Expr, r record, value code.Expr) steps {
	h, recent, first, epoch := l.hashed(r.key, f.key, value), variable("recent"), variable("first"), method(r.at, "Epoch")
	differs := binary(binary(field(recent, "Hash"), token.EQL, number(0)), token.LOR, binary(field(recent, "Epoch"), token.NEQ, epoch))
	if f.keyed {
		differs = binary(differs, token.LOR, binary(field(recent, "Key"), token.NEQ, h.key))
	}
	return steps{
		bind(method(combiner, "Recent", epoch), recent), bind(differs, first),
		when(first, append(h.steps, do(combiner, "Replace", recent, epoch, h.hash, h.key))...),
		f.addOrStart(field(recent, "Value"), first, value),
	}
}

// postponing lets a combiner of sums by integer key add in batches, once its array outgrows the cache.
func (l *loop) postponing(f *folding, combiner code.Expr, isNew bool, key, value code.Expr, otherwise steps) steps {
	if f.startsFromFirst || f.function != nil || !isBasic(f.key, types.IsInteger) || !isBasic(f.total, types.IsInteger|types.IsFloat) {
		return otherwise
	}
	groups := field(combiner, "Groups")
	if isNew {
		l.wiring = append(l.wiring, code.Do{Call: l.runtime.keyed.call("Summing", address(groups))})
	}
	return steps{code.Branch{
		If:   binary(convert(key, f.key, uint64Type), token.LSS, field(groups, "Postponed")),
		Then: steps{do(groups, "Postpone", convert(key, f.key, types.Typ[types.Uint32]), value)}, Else: otherwise,
	}}
}

// contributeWhole keeps the one total in a variable of the loop's.
func (l *loop) contributeWhole(fold *node, f *folding, r record, value code.Expr) steps {
	sender, isNew := l.connection(fold, 1, r, "total", "pre-aggregated, then "+toFirst.about)
	if isNew {
		total, started := variable("total"), variable("started")
		l.totals[sender] = [2]*code.Var{total, started}
		l.wiring = append(l.wiring, bind(call(l.runtime.ops.name("NewTotal", f.total), l.node.handle, number(fold.inputs[1])), sender))
		l.before = append(l.before, bind(method(sender, "Begin", r.at), total, started))
		l.after = append(l.after, code.Assign{
			Targets: []code.Expr{field(sender, "Value"), field(sender, "Any")}, Op: token.ASSIGN, Values: []code.Expr{total, started},
		})
	}
	total, started := l.totals[sender][0], l.totals[sender][1]
	add := f.add(total, value, nil)
	if f.startsFromFirst {
		add = code.Branch{If: started, Then: steps{add}, Else: steps{assign(value, total)}}
	}
	return steps{add, assign(code.True, started)}
}
