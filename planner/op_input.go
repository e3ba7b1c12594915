package planner

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/dfgen/dfgen/planner/code"
)

var inputKinds = []*kind{{
	name: "input", usage: "input(body)", doc: "Gives the records of a body, slice, `iter.Seq`, channel or feed, or of several as splits.",
	args:    1,
	outputs: []string{"out", "late", "failed"}, irrevocable: true, check: checkInput,
	options: []option{
		{"every: n", "Starts a new epoch after each `n` records of a split or, given a `time.Duration`, each time that this has passed."},
		{"ahead: n", "Pauses the input while a sink that it reaches is `n` or more epochs behind. With 1, epochs do not overlap."},
		{"decode: f", "Replaces each record with `f` as it is read. `f` cannot use `ctx`. It may be a `func(*T, R)` that " +
			"fills in a zero `T`, such as `(*Order).UnmarshalJSON`, which is faster for a `T` of over 32 bytes."},
		{"time: f", "Gives each record the [event time](time.md#event-time) `f`, a `time.Time`. `f` sees the result of `decode:`, and " +
			"cannot use `ctx`. Not with `every:` or `ahead:`."},
		{"unit: d", "Lets `time:` give an integer that counts `d` since 1970 UTC, which is faster than converting it."},
		{"lateness: d", "Says how far out of order records may come. `time:` needs it. Later ones go to `.late`."},
		{"idle: d", "Stops waiting for a split that has been silent for `d`. Needs `time:`."},
	},
	entry: entry{
		gives:   "T",
		details: "It starts a chain. [Connectors](connectors.md#inputs) describes what it can read.",
		example: `input([]string{"a", "b", "c"}, every: 2) | sink(fmt.Println(now, it))`,
		prints:  "0 a, 0 b, 1 c",
	},
}}

// body is one way of giving records.
type body struct {
	typ, record types.Type
	// add gives the step that makes a value one of a source's splits.
	add func(source, value code.Expr) code.Step
	// drawn says that the input's loop calls its Next method.
	drawn bool
}

func checkInput(p *planning, op *operator) bool {
	source := variable(op.hint() + "Source")
	op.source = source
	e := p.once(op, op.args[0])
	if e == nil {
		return false
	}
	b, adding := p.splitsOf(op, e, source)
	if b == nil {
		return false
	}
	record := b.record
	op.setup = slices.Concat(steps{bind(call(p.runtime.ops.name("NewSource", record), p.fused.run, op.site()), source)}, op.setup, adding)
	reading := p.checkReading(op, record, source)
	if reading == nil || !p.checkPace(op, source) {
		return false
	}
	op.place = func(n *node) {
		out := n.addOutput("out", op.scope.depth)
		// With event time, the frontier of its own capabilities tells which split is slowest.
		n.locations[out].Initial, n.locations[out].observed = true, op.timed
	}
	op.wire = func(n *node) {
		args := []code.Expr{n.handle, source}
		if op.options["ahead"] != nil {
			for _, at := range p.sinksReached(op) {
				n.locations[at].observed, args = true, append(args, number(at))
			}
		}
		n.build = steps{bind(p.runtime.ops.call("NewInput", args...), n.self)}
		p.keep(n, p.runtime.ops.call("KeepInput", n.self))
		p.addLoop(n, n.outputs[0], op.outputs[0], n.self, record, reading.lower(op, b))
		failed := op.output("failed")
		p.readOutput(failed, n.outputs[0], field(n.self, "Rejected"), failed.record)
	}
	return true
}

// splitsOf gives the kind of body that an input's argument has, and the steps that add its splits.
func (p *planning) splitsOf(op *operator, e *goExpr, source *code.Var) (*body, steps) {
	value, each := p.pasteOnce(e), variable("split")
	if !p.checkClose(e, e.Type) {
		return nil, nil
	}
	several := func(b *body, list code.Expr) (*body, steps) {
		if !p.checkClose(e, b.typ) || !p.checkGrowth(e, b) || !p.checkCursor(op, e, b) {
			return nil, nil
		}
		b.settleDrawing(op)
		return b, steps{code.Range{Value: each, Over: list, Body: p.addSplit(b, source, each)}}
	}
	if signature := signatureOf(e.Type); signature != nil && signature.TypeParams().Len() > 0 {
		p.errorf(e.Pos, "input cannot tell the record type of the generic function %s", e.subject()).Note("give its type arguments")
		return nil, nil
	}
	if splits := methodOf(e.Type, "Splits"); splits != nil {
		params, results := typesOf(splits.Params()), typesOf(splits.Results())
		if len(params) == 1 && p.runtime.context.names(params[0], "Context") && len(results) == 2 && isError(results[1]) {
			if list, ok := results[0].(*types.Slice); ok && p.bodyOf(list.Elem()) != nil {
				return several(p.bodyOf(list.Elem()), p.runtime.ops.call("Splits", p.fused.run, op.site(), value))
			}
		}
		p.errorf(e.Pos, "the Splits method of %s is a %s", e.Type, splits).Note("input needs Splits(context.Context) ([]B, error), where B is a body")
		return nil, nil
	}
	element := sliceElement(e.Type)
	if element != nil && methodOf(e.Type, "Next") == nil {
		if b := p.bodyOf(element); b != nil && (sliceElement(element) == nil || methodOf(element, "Next") != nil) {
			return several(b, value)
		}
		if p.callBody(types.NewPointer(element)) != nil {
			p.errorf(e.Pos, "the Next method of %s needs a pointer", element).Note("for one split each, pass a []*%s", p.describe(element))
			return nil, nil
		}
	}
	b := p.bodyOf(e.Type)
	if b == nil {
		p.reportNoBody(e)
		return nil, nil
	}
	if !p.checkGrowth(e, b) || !p.checkCursor(op, e, b) {
		return nil, nil
	}
	if b.settleDrawing(op); !p.isDirect(e) {
		value = p.value(op, e, op.hint()+"Body")
	}
	return b, p.addSplit(b, source, value)
}

// checkGrowth refuses a NewSplits method that the runtime could not use.
func (p *planning) checkGrowth(e *goExpr, b *body) bool {
	method := methodOf(b.typ, "NewSplits")
	if method == nil {
		return true
	}
	results, next, name := typesOf(method.Results()), methodOf(b.typ, "Next"), methodOf(b.typ, "Name")
	switch {
	case method.Params().Len() > 0 || len(results) != 1 || !types.Identical(results[0], types.NewSlice(b.typ)):
		p.errorf(e.Pos, "the NewSplits method of %s is a %s, so it would never be called", b.typ, method).Note("it must be NewSplits() []%s", p.describe(b.typ))
	case next == nil || next.Params().Len() != 1:
		p.errorf(e.Pos, "%s has NewSplits, so it needs a Next method that takes no context", b.typ).Note("block on a goroutine of its own, and call Wait on the control meanwhile")
	case p.decl.Durable && (name == nil || name.Params().Len() > 0 || name.Results().Len() != 1 || !types.Identical(name.Results().At(0).Type(), types.Typ[types.String])):
		p.errorf(e.Pos, "%s has NewSplits, so a checkpoint cannot know its splits by their order", b.typ).Note("give it the method Name() string")
	default:
		return true
	}
	return false
}

func (p *planning) reportNoBody(e *goExpr) {
	d := p.errorf(e.Pos, "input cannot read from %s, which has type %s", e.subject(), types.Default(e.Type))
	switch next, signature := methodOf(e.Type, "Next"), signatureOf(e.Type); {
	case p.bodyOf(types.NewPointer(e.Type)) != nil || methodOf(types.NewPointer(e.Type), "Splits") != nil:
		d.Note("its methods need a pointer: write &%s", e.subject())
	case next != nil:
		d.Note("its Next method is a %s, and must be a func(*flow.Control) T", p.describe(next))
	case signature != nil && (signature.Params().Len() == 0 || signature.Results().Len() == 1 && methodOf(signature.Results().At(0).Type(), "Splits") != nil):
		d.Note("to read what it returns, call it")
	case isBasic(e.Type, types.IsString):
		d.Note("to read a file of that name, write input(file.Lines(%s))", e.subject())
	default:
		d.Note("it takes a func(*flow.Control) T, a value with that method named Next, a slice, an iter.Seq, a channel or a *flow.Feed")
	}
}

// bodyOf gives nil for a type that is not one split.
func (p *planning) bodyOf(t types.Type) *body {
	if b := p.callBody(t); b != nil {
		return b
	}
	with := func(adder string, record types.Type) *body {
		return &body{typ: t, record: record, add: func(source, value code.Expr) code.Step {
			return code.Do{Call: call(p.runtime.ops.name(adder, record), source, value)}
		}}
	}
	if args, ok := p.runtime.flow.pointsTo(t, "Feed"); ok {
		return with("AddFeed", args.At(0))
	}
	if channel, ok := t.Underlying().(*types.Chan); ok && channel.Dir() != types.SendOnly {
		return with("AddChannel", channel.Elem())
	}
	if record := seqElement(t); record != nil {
		return with("AddSeq", record)
	}
	if record := sliceElement(t); record != nil {
		return with("AddSlice", record)
	}
	return nil
}

// callBody recognises a body that is called for each record.
func (p *planning) callBody(t types.Type) *body {
	next := methodOf(t, "Next")
	isMethod := next != nil
	if !isMethod {
		next = signatureOf(t)
	}
	if next == nil {
		return nil
	}
	params, results := typesOf(next.Params()), typesOf(next.Results())
	blocks, fails := len(params) == 2 && p.runtime.context.names(params[0], "Context"), len(results) == 2 && isError(results[1])
	if len(params) != 1 && !blocks || len(results) != 1 && !fails {
		return nil
	}
	if _, ok := p.runtime.flow.pointsTo(params[len(params)-1], "Control"); !ok {
		return nil
	}
	drawn := isMethod && !blocks && !fails && isBasic(results[0], types.IsNumeric) && unnameable(t, p.Types) == nil
	b := &body{typ: t, record: results[0], drawn: drawn}
	b.add = func(source, value code.Expr) code.Step {
		ask := value
		if isMethod {
			ask = field(value, "Next")
		}
		c, record, err := typed("c", p.runtime.flow.pointer("Control")), variable("record"), variable("err")
		asking := func(args ...code.Expr) steps {
			if fails {
				return steps{bind(call(ask, args...), record, err), when(notNil(err), do(c, "Fail", err))}
			}
			return steps{bind(call(ask, args...), record)}
		}
		if blocks {
			ctx := typed("ctx", params[0])
			return code.Do{Call: p.runtime.ops.call("AddBlocking", source, value,
				lambda(vars(ctx, c), results[0], append(asking(ctx, c), code.Return{Value: record})...))}
		}
		into, i := typed("into", types.NewSlice(results[0])), variable("i")
		fill := code.Range{Index: i, Over: into, Body: append(asking(c),
			assign(record, code.Index{X: into, At: i}), when(p.runtime.ops.call("Signalled", c), code.Return{Value: i}))}
		adder := "AddBody"
		if b.drawn {
			adder = "AddDrawn"
		}
		return code.Do{Call: p.runtime.ops.call(adder, source, value,
			lambda(vars(c, into), intType, fill, code.Return{Value: p.runtime.ops.name("Filled")}))}
	}
	return b
}

// checkPace reads every: and ahead:.
func (p *planning) checkPace(op *operator, source *code.Var) bool {
	ok := true
	for _, option := range []string{"every", "ahead"} {
		if op.options[option] == nil {
			continue
		}
		e := p.once(op, op.options[option])
		isPeriod := e != nil && p.runtime.time.names(e.Type, "Duration")
		if isPeriod && option == "ahead" {
			p.errorf(e.Pos, "ahead counts epochs, and %s is a time.Duration", e.subject())
			return false
		}
		if isPeriod && e.TypeAndValue.Value != nil && constant.Compare(e.TypeAndValue.Value, token.LEQ, constant.MakeInt64(0)) {
			p.errorf(e.Pos, "every must be a positive duration")
			return false
		}
		if e != nil && option == "every" && !isBasic(e.Type, types.IsNumeric) {
			p.errorf(e.Pos, "every must be a number of records or a time.Duration, but %s has type %s", e.subject(), types.Default(e.Type))
			return false
		}
		value := p.count(op, e, option, 1)
		switch ok = ok && value != nil; {
		case isPeriod:
			op.setup = append(op.setup, assign(convert(value, uint64Type, e.Type), field(source, "Period")))
		case ok:
			op.setup = append(op.setup, assign(value, field(source, title(option))))
		}
	}
	return ok
}

// sinksReached gives the locations of the sinks downstream of an operator.
func (p *planning) sinksReached(from *operator) []int {
	var locations []int
	seen := map[int]bool{from.outputs[0].port: true}
	for queue := []int{from.outputs[0].port}; len(queue) > 0; queue = queue[1:] {
		for _, a := range p.ports.outgoing[queue[0]] {
			if !seen[a.other] {
				seen[a.other], queue = true, append(queue, a.other)
			}
		}
	}
	for _, op := range p.operators {
		switch {
		case !op.sink || !seen[op.inputs[0].port]:
		case op.node != nil:
			locations = append(locations, op.node.inputs[0])
		default:
			locations = append(locations, op.relay.inputs[0])
		}
	}
	return locations
}
