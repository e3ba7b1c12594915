package planner

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/dfgen/dfgen/planner/code"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// folding is how an aggregate turns values into a total.
type folding struct {
	value, total types.Type
	// A record's value is what extract gives, or constant, or else the record.
	extract  *function
	constant code.Expr

	add, merge      accumulate // merge is nil if totals cannot be combined
	startsFromFirst bool       // a total starts as the first value, not as zero
	inPlace         bool       // add may change what the total refers to
	function        *function  // the user's, if add calls one

	key   types.Type
	keyed bool
}

// accumulate gives the step that folds a value into a total, and sets err if it can fail.
type accumulate func(total, value, err code.Expr) code.Step

func (f *folding) isPlain() bool { return f.function == nil || f.function.isPlain() }

// hasFinal reports whether an aggregate keeps its state across the rounds of a loop.
func hasFinal(op *operator) bool {
	return op.scope.outer != nil && op.options["over"] != nil && op.options["over"].Text.Value == "epoch"
}

func summariseFold(p *planning, op *operator) {
	if !hasFinal(op) {
		return
	}
	out, final := op.outputs[0], op.output("final")
	final.scope, out.optional = op.scope.outer, len(final.readers) > 0
	for _, reader := range out.readers {
		if shared(op.scope, reader.op.scope) < op.scope.depth {
			p.errorf(reader.pos, "outside its loop, %s would give the values of every round", out.subject()).
				Note("read %s.final for each key's last value", op.name)
		}
	}
}

func (p *planning) lowerFold(op *operator, f *folding) bool {
	scope, ok := p.stateScope(op)
	if !f.isPlain() {
		f.merge = nil // each record must be folded by its key's owner
	}
	f.key, f.keyed = p.grouping(op.inputs[0])
	op.keeps = []kept{{typ: f.value, what: "the values"}, {typ: f.total, what: "the state", changes: f.inPlace}}
	result, unwrap := p.runtime.flow.typ("Keyed", f.key, f.total), []string(nil)
	out, final := op.outputs[0], op.output("final")
	if out.record = result; !f.keyed {
		out.record, unwrap = f.total, []string{"Value"}
	}
	w := useWindow(op.inputs[0])
	if w != nil {
		key := f.key
		if !f.keyed {
			key = emptyType
		}
		out.record = p.runtime.flow.typ("Windowed", key, f.total)
		if arg := op.options["over"]; arg != nil {
			p.refuseOverWindow(arg)
			return false
		}
	}
	if op.options["ttl"] != nil {
		return ok && p.expireFold(op, f, unwrap)
	}
	if w != nil && w.sessions {
		p.lowerSessions(op, w, f)
		return true
	}
	if w != nil && w.slides && op.scope.depth > 1 {
		f.merge = nil // panes are shared by instant alone
	}
	if hasFinal(op) {
		final.record = out.record
	}
	over := scope < op.scope.depth
	op.place = func(n *node) {
		if placeStateful(n); f.merge != nil {
			n.inputs = append(n.inputs, n.addLocation(op.label()+".partials", op.scope.depth))
			n.graph.addArc(n.inputs[1], n.inputs[0], advancing(lattice.Time{}))
		}
		if over {
			n.addOutput("final", final.scope.depth, n.outputs[0])
		}
	}
	op.lower = func(l *loop, in *input, r record) steps {
		return l.valueOf(op, f, r, func(value code.Expr) steps {
			return l.spread(w, r, f.merge != nil, func(r record) steps { return l.contribute(in, f, r, value) })
		})
	}
	op.wire = func(n *node) {
		p.buildKeyed(n, f.key, p.runtime.ops.name("NewFold", f.key, f.value, f.total))
		n.build = append(n.build, assign(p.foldKernel(op, f), field(n.self, "Add")))
		if f.merge != nil {
			into, from := typed("into", types.NewPointer(f.total)), typed("from", f.total)
			n.build = append(n.build, assign(lambda(vars(into, from), nil, f.merge(deref(into), from, nil)), field(n.self, "Merge")))
		}
		if over {
			same, clone := p.changeDetection(f)
			n.build = append(n.build, p.extend(n, "KeepRunning", p.runtime.ops.call("Over", n.self, number(scope), same, clone)))
			p.readOutput(final, n.outputs[1], field(n.self, "Final"), result, unwrap...)
		}
		switch {
		case w != nil:
			p.windowedFold(n, w, f, result)
		case hasManyTimes(op) && !over && f.isPlain() && !p.isKept(n):
			scattered := variable("scattered")
			n.build = append(n.build, bind(p.runtime.ops.call("Scatter", n.self, f.adder()), scattered))
			p.readTimedPart(out, field(scattered, "Out"), result, unwrap...)
		default:
			p.readOutput(out, n.outputs[0], field(n.self, "Out"), result, unwrap...)
		}
		p.readFoldFailures(op, f)
	}
	return ok
}

func (p *planning) readFoldFailures(op *operator, f *folding) {
	if failed := op.output("failed"); f.function != nil && f.function.fallible {
		p.readOutput(failed, op.node.outputs[0], field(op.node.self, "Failed"), failed.record)
	}
}

// sendEach lowers an aggregate that must see every value at its own time.
func (f *folding) sendEach(l *loop, in *input, r record) steps {
	return l.valueOf(in.op, f, r, func(value code.Expr) steps { return l.sendKeyed(in, f.key, f.value, r, value) })
}

// valueOf gives the steps that find what a record adds to its total.
func (l *loop) valueOf(op *operator, f *folding, r record, then func(value code.Expr) steps) steps {
	switch {
	case f.extract != nil:
		return l.evaluate(op, f.extract, r, "value", then)
	case f.constant != nil:
		return then(f.constant)
	}
	return then(r.value)
}

// addOrStart folds a value into a total, which may have none yet.
func (f *folding) addOrStart(total, first, value code.Expr) code.Step {
	if f.startsFromFirst {
		return code.Branch{If: first, Then: steps{assign(value, total)}, Else: steps{f.add(total, value, nil)}}
	}
	return f.add(total, value, nil)
}

// adder is addOrStart as a function.
func (f *folding) adder() code.Expr {
	total, first, value := typed("total", types.NewPointer(f.total)), typed("first", boolType), typed("value", f.value)
	return lambda(vars(total, first, value), nil, f.addOrStart(deref(total), first, value))
}

// changeDetection gives the functions that compare a total with its last
// value, and that keep that last value from changing.
func (p *planning) changeDetection(f *folding) (same, clone code.Expr) {
	switch {
	case isFlat(f.total):
		return p.runtime.keyed.name("Same", f.total), code.Nil
	case f.inPlace:
		return p.runtime.ops.name("DeepEqual", f.total), p.runtime.ops.name("DeepCopy", f.total)
	}
	return p.runtime.ops.name("DeepEqual", f.total), code.Nil
}

// upsert folds a value into a table. Only finding a key inlines, so that is tried first.
func (f *folding) upsert(table, inserter, hash, key, value code.Expr, onHit ...code.Step) steps {
	total, first := variable("total"), variable("first")
	return steps{
		bind(method(table, "Find", hash, key), total), let(code.False, first),
		code.Branch{If: binary(total, token.EQL, code.Nil), Then: steps{assign(method(inserter, "Insert", hash, key), total, first)}, Else: onHit},
		f.addOrStart(deref(total), first, value),
	}
}

// indexFirst tries a table's array for an integer key, which needs no hash.
func (f *folding) indexFirst(table, key, value code.Expr, otherwise steps) steps {
	if !isBasic(f.key, types.IsInteger) {
		return otherwise
	}
	total := variable("total")
	return steps{code.Branch{
		Init: bind(method(table, "Index", convert(key, f.key, uint64Type)), total), If: notNil(total),
		Then: steps{f.add(deref(total), value, nil)}, Else: otherwise,
	}}
}

// foldKernel gives the function with which a key's owner folds a batch.
func (p *planning) foldKernel(op *operator, f *folding) code.Expr {
	at, i, element := op.foldTime, variable("i"), p.runtime.keyed.typ("Entry", f.key, f.value)
	groups := typed("groups", p.runtime.keyed.pointer("Table", f.key, f.total))
	entries := typed("entries", types.NewSlice(element))
	entry, copied := elementOf(entries, i, element, "entry")
	if !f.isPlain() { // a call that blocks may outlast its batch
		copied = variable("entry")
		entry = copied
	}
	hash, key, value := field(entry, "Hash"), field(entry, "Key"), field(entry, "Value")
	each := func(body steps) code.Expr {
		return lambda(vars(at, groups, entries), nil, code.Range{Index: i, Value: copied, Over: entries, Body: body})
	}
	if f.isPlain() {
		return each(f.indexFirst(groups, key, value, f.upsert(groups, groups, hash, key, value)))
	}
	known, total := variable("known"), variable("total")
	return each(p.attemptFold(op, f, steps{bind(method(groups, "Lookup", hash, key), known)}, known, value, func(next code.Expr) steps {
		return steps{bind(method(groups, "Insert", hash, key), total, variable("added")), assign(next, deref(total))}
	}))
}

// attemptFold gives the steps of a fold that may fail or wait. After find, known points to the
// total or is nil. The fold works on a copy, so that a record that fails leaves no trace of its key.
func (p *planning) attemptFold(op *operator, f *folding, find steps, known, value code.Expr, keep func(next code.Expr) steps) steps {
	at, next, err := op.foldTime, typed("next", f.total), typed("err", errorType)
	add := f.add(next, value, err)
	if f.function.blocks {
		add = do(op.node.handle, "Await", lambda(nil, nil, add))
	}
	attempt := steps{when(notNil(known), assign(deref(known), next)), add}
	if f.startsFromFirst {
		attempt = steps{code.Branch{If: notNil(known), Then: steps{assign(deref(known), next), add}, Else: steps{assign(value, next)}}}
	}
	store := keep(next)
	if f.function.fallible {
		failure := steps{do(p.fused.run, "Fail", op.site(), err)}
		if failed, outlet := op.output("failed"), field(op.node.self, "Failed"); len(failed.readers) > 0 {
			failure = steps{do(outlet, "Begin", at), do(outlet, "Push", structOf(failed.record, value, err))}
		}
		store = steps{code.Branch{If: notNil(err), Then: stabilizing(op, op.node, err, failure), Else: store}}
	}
	return slices.Concat(steps{code.Declare{Var: next}, code.Declare{Var: err}}, find, attempt, store)
}
