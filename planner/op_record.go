package planner

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/dfgen/dfgen/planner/code"
)

// The operators that work on one record at a time.
var recordKinds = []*kind{
	{
		name: "map", usage: "map(f)", doc: "Replaces each record with what `f` gives.",
		inputs: piped, args: 1, options: callOptions, outputs: fallible, check: checkMap,
		entry: entry{
			gives: "V",
			details: "With any option, `f` is called on other goroutines, which suits slow calls. Each worker's records still leave in " +
				"the order that they came.",
			example: `input([]int{1, 2, 3}) | map(it * it) | sink(fmt.Println)`,
			prints:  "1, 4, 9",
		},
	},
	{
		name: "inspect", usage: "inspect(f)", doc: "Calls `f` for each record, and passes the record on.",
		inputs: piped, args: 1, options: callOptions, outputs: fallible, keepsKey: true, check: checkInspect,
		entry: entry{
			gives:   "T",
			details: "With any option, the records lose their key and window.",
			example: `input([]int{1}) | inspect(fmt.Println("saw", it)) | discard()`,
			prints:  "saw 1",
		},
	},
	{
		name: "filter", usage: "filter(f)", doc: "Passes the records for which `f` is true. The others are on `.rest`.",
		inputs: piped, args: 1, outputs: []string{"out", "rest", "failed"}, keepsKey: true, check: checkFilter,
		entry: entry{
			gives: "T",
			example: `
even = input([]int{1, 2, 3}) | filter(it%2 == 0)
even | sink(fmt.Println("even", it))
even.rest | sink(fmt.Println("odd", it))`,
			prints: "odd 1, even 2, odd 3",
		},
	},
	{
		name: "flatmap", usage: "flatmap(f)", doc: "Replaces each record with the elements of the slice or `iter.Seq` that `f` gives.",
		inputs: piped, args: 1, outputs: fallible, check: checkFlatmap,
		entry: entry{
			gives:   "E",
			details: "That is a `[]E` or an `iter.Seq[E]`.",
			example: `input([]string{"to be", "or"}) | flatmap(strings.FieldsSeq) | sink(fmt.Println)`,
			prints:  "to, be, or",
		},
	},
	{
		name: "key", usage: "key(f)", doc: "Groups records by what `f` gives, for the operator that reads them.",
		inputs: piped, args: 1, outputs: fallible, check: checkKey,
		entry: entry{
			gives: "T",
			details: "A key has any comparable type, and all NaNs are one key. It applies to the aggregate, `distinct`, `top`, `sort`, " +
				"`join`, `scan`, `lookup` or custom operator that reads the stream.\n\n" +
				"It lasts through `filter`, `window`, an `inspect` without options, and a `merge` of streams that all have keys " +
				"of one type. Every other operator drops it, and a key that nothing uses is an error.",
			example: `input([]string{"to", "be", "not"}) | key(len(it)) | count() | sink(fmt.Println(it.Key, it.Value))`,
			prints:  "2 2, 3 1",
		},
	},
	{
		name: "merge", usage: "merge(a, b, ...)", doc: "Passes the records of all its streams.",
		inputs: piped, variadic: true, outputs: plain, connect: connectMerge, keepsKey: true, check: checkMerge,
		entry: entry{
			gives:   "T",
			details: "It can start a chain or continue one.",
			example: `
more = input([]int{3})
input([]int{1, 2}) | merge(more) | sink(fmt.Println)`,
			prints: "1, 2, 3",
		},
	},
}

// recordHint names the variable for an operator's result after its stream, if it can.
func (op *operator) recordHint(otherwise string) string {
	if op.name != "" {
		return op.hint()
	}
	return otherwise
}

// passThrough gives an output the first input's record, key and window.
func (op *operator) passThrough(out *output) {
	out.record, out.key, out.window = op.record(), op.key(), op.inputs[0].from.window
}

func checkMap(p *planning, op *operator) bool {
	f := p.oneResult(op, op.args[0])
	if f == nil {
		return false
	}
	op.outputs[0].record = f.result()
	op.lower = func(l *loop, _ *input, r record) steps {
		return l.compute(op, f, r, op.recordHint("mapped"), func(result code.Expr) steps { return l.emit(op.outputs[0], r.with(result)) })
	}
	return !op.makesSlowCalls() || p.checkCalls(op, f, false)
}

// asEffect accepts a function that is called for what it does.
func (p *planning) asEffect(op *operator, f *function) bool {
	if f == nil {
		return false
	}
	if !f.called && !f.isCall() {
		p.errorf(f.Pos, "%s needs a function or a call, and %s does nothing", op.kind.name, f.subject())
		return false
	}
	f.forEffect()
	if last := len(f.results) - 1; last >= 0 && !f.fallible && types.Implements(f.results[last], errorType.Underlying().(*types.Interface)) {
		p.errorf(f.Pos, "%s would lose the %s that %s gives", op.kind.name, f.results[last], f.subject()).Note("declare that result as error")
		return false
	}
	p.mayFail(op, f)
	return true
}

func checkInspect(p *planning, op *operator) bool {
	op.passThrough(op.outputs[0])
	f := p.perRecord(op, op.args[0])
	if !p.asEffect(op, f) {
		return false
	}
	op.function = f
	op.lower = func(l *loop, _ *input, r record) steps {
		return l.evaluate(op, f, r, "result", func(code.Expr) steps { return l.emit(op.outputs[0], r) })
	}
	return !op.makesSlowCalls() || p.checkCalls(op, f, true)
}

func checkFilter(p *planning, op *operator) bool {
	op.passThrough(op.outputs[0])
	op.passThrough(op.output("rest"))
	f := p.oneResult(op, op.args[0])
	if f == nil {
		return false
	}
	if !isBasic(f.result(), types.IsBoolean) {
		p.errorf(f.Pos, "filter needs a bool, but %s gives %s", f.subject(), f.result())
		return false
	}
	op.lower = func(l *loop, _ *input, r record) steps {
		return l.evaluate(op, f, r, "keep", func(keep code.Expr) steps {
			return steps{code.Branch{If: unary(token.NOT, keep), Then: l.emit(op.output("rest"), r), Else: l.emit(op.outputs[0], r)}}
		})
	}
	return true
}

func checkFlatmap(p *planning, op *operator) bool {
	f := p.oneResult(op, op.args[0])
	if f == nil {
		return false
	}
	out, isSeq := op.outputs[0], seqElement(f.result()) != nil
	if out.record = seqElement(f.result()); !isSeq {
		out.record = sliceElement(f.result())
	}
	if out.record == nil {
		p.errorf(f.Pos, "flatmap needs a slice or an iter.Seq, but %s gives %s", f.subject(), f.result()).Note("for one value a record, use map")
		return false
	}
	op.pauses = isSeq && p.isSaved(op)
	op.lower = func(l *loop, _ *input, r record) steps {
		fields := l.fieldsOf(op, f, r)
		each := func(elements code.Expr) steps {
			element := variable(op.recordHint("element"))
			body := l.emit(out, r.with(element))
			if op.pauses {
				body = steps{code.Branch{If: method(l.node.handle, "Repeats"), Else: body}}
			} else {
				body = append(steps{do(l.node.handle, "Tick")}, body...)
			}
			switch {
			case isSeq && f.blocks:
				elements = call(p.runtime.ops.name("Awaited", out.record), l.node.handle, elements)
				fallthrough
			case isSeq || fields != nil:
				return steps{code.Range{Index: element, Over: elements, Body: body}}
			}
			return steps{code.Range{Value: element, Over: elements, Body: body}}
		}
		if fields != nil {
			return each(fields)
		}
		if !f.fallible && !f.blocks {
			// Ranged over where it is made, an iterator inlines and allocates nothing.
			it, first := l.ownRecord(f, r)
			return append(first, each(p.expr(f, r.at, op.scope.depth, it))...)
		}
		return l.evaluate(op, f, r, "elements", each)
	}
	return true
}

func checkKey(p *planning, op *operator) bool {
	f := p.oneResult(op, op.args[0])
	if f == nil {
		return false
	}
	if !types.Comparable(f.result()) {
		p.errorf(f.Pos, "a key must be comparable, but %s gives %s", f.subject(), f.result()).
			Note("use a string, a number, or an array or struct of those")
		return false
	}
	op.passThrough(op.outputs[0])
	op.outputs[0].key = f.result()
	op.lower = func(l *loop, _ *input, r record) steps {
		return l.compute(op, f, r, "key", func(key code.Expr) steps {
			keyed := r
			keyed.key = key
			return l.emit(op.outputs[0], keyed)
		})
	}
	return true
}

func checkMerge(_ *planning, op *operator) bool {
	out := op.outputs[0]
	for _, in := range op.inputs {
		switch from := in.from; {
		case from.record == nil:
		case out.record == nil:
			out.record, out.key = from.record, from.key
		case from.key == nil || out.key != nil && !types.Identical(from.key, out.key):
			out.key = nil
		}
	}
	if len(op.inputs) == 1 { // another name for a stream
		out.window = op.inputs[0].from.window
	}
	op.timed = !slices.ContainsFunc(op.inputs, func(in *input) bool { return in.known() && !in.hasEventTime() })
	if out.keyless {
		out.key = nil
	}
	op.lower = func(l *loop, _ *input, r record) steps { return l.emit(out, r) }
	return true
}

// checkMerged holds every input of a merge to the type that it was given.
func (p *planning) checkMerged(op *operator) {
	var first *output
	for _, in := range op.inputs {
		if first == nil && in.from.record == op.outputs[0].record {
			first = in.from
		}
	}
	for _, in := range op.inputs {
		if in.from.record != nil && !types.Identical(in.from.record, first.record) {
			p.errorf(in.pos, "merge needs one record type, but %s has %s and %s has %s", first.subject(), first.record, in.from.subject(), in.from.record).
				Note("map one of them to the other's type")
			return
		}
	}
}
