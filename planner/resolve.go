package planner

import (
	"go/types"
	"slices"
	"strconv"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// resolver builds the graph of operators from a dataflow's statements.
type resolver struct {
	*planning
	streams map[string]*operator
	missing map[string]bool // the streams that have been reported as such
	above   *operator       // the end of the chain before the one being resolved
	pending []connection    // made once every name is known
	within  *expansion      // the pipeline being inlined, if any
	stable  *stableBlock    // the innermost that is being resolved, if any
	piped   bool            // whether a stream is piped into the operator being connected
	hidden  bool            // some names were declared in a block that was refused
}

type connection struct {
	ref *dsl.StreamRef
	to  *input // nil if the reader has a mistake
}

// unknownKind stands in for an operator that could not be found.
var unknownKind = &kind{name: "?", outputs: plain}

func (p *planning) resolve() {
	p.fused = newFusion(p)
	r := &resolver{planning: p, streams: map[string]*operator{}, missing: map[string]bool{}}
	if n := countOperators(p.decl.Body); n > MaxOperators {
		p.errorf(p.decl.Name.Pos, "dataflow %s has %d operators, and the limit is %d", p.decl.Name.Value, n, MaxOperators).
			Note("split it into several dataflows, joined by channels or feeds")
		return
	}
	for i, name := range p.decl.Time {
		if slices.ContainsFunc(p.decl.Time[:i], func(other dsl.Text) bool { return other.Value == name.Value }) {
			p.errorf(name.Pos, "time coordinate %s is named twice", name.Value)
		}
	}
	r.block(p.decl.Body, &scope{depth: max(len(p.decl.Time), 1)}, p.decl.Name.Pos)
	for _, c := range r.pending {
		r.connect(c)
	}
	for _, op := range p.operators {
		op.broken = op.broken || r.hidden
		for _, in := range op.inputs {
			for _, out := range op.outputs {
				if !op.kind.custom {
					op.paths = append(op.paths, path{from: in, to: out})
				}
			}
		}
		if op.kind.summarise != nil {
			p.inside(op.within, func() { op.kind.summarise(p, op) })
		}
	}
	r.insertCrossings()
}

func (r *resolver) block(block *dsl.Block, in *scope, pos dsl.Pos) {
	if in.depth > lattice.MaxCoords {
		r.errorf(pos, "time would have %d coordinates here, and the limit is %d", in.depth, lattice.MaxCoords).
			Note("the epoch, each declared coordinate after it and each enclosing loop take one")
		r.hidden = true
		return
	}
	for _, statement := range block.Statements {
		switch s := statement.(type) {
		case *dsl.Chain:
			r.chain(s, in)
		case *dsl.Loop:
			r.block(s.Body, &scope{in, in.depth + 1}, s.Pos)
		case *dsl.Stable:
			r.stableBlock(s, in)
		}
	}
}

func (r *resolver) chain(chain *dsl.Chain, in *scope) {
	calls := chain.Calls
	if len(calls) == 0 { // another name for a stream
		calls = []*dsl.Call{{Span: chain.Span, Name: dsl.Text{Span: chain.Source.Span, Value: "merge"}}}
	}
	var last *operator
	for i, call := range calls {
		op := r.operator(call, in, i > 0 || chain.Source != nil)
		op.previous, op.chain, op.head = last, chain.Name.Value, sourceOf(chain)
		var first *input
		if len(op.inputs) > 0 {
			first = op.inputs[0]
		}
		switch {
		case i > 0 && !last.hasMainOutput():
			r.errorf(op.pos(), "nothing can follow %s, which has no output", last.kind.name).
				Note("to read a stream twice, name it and start a second chain with the name")
			op.broken = true
		case i > 0 && first != nil:
			link(last.outputs[0], first)
		case i > 0:
			last.outputs[0].optional = true
		case chain.Source != nil:
			r.pending = append(r.pending, connection{chain.Source, first})
		}
		if last = op; op.kind.expand != nil {
			last = op.kind.expand(r, op)
		}
	}
	if r.above = last; chain.Name.Value != "" {
		r.name(chain.Name, last)
	} else if len(chain.Calls) == 0 {
		r.refuse(last, chain.Pos, "this statement does nothing with %s", chain.Source.Name.Value).Note("pipe it into an operator, such as sink")
	}
}

// sourceOf gives the stream or the call that starts a chain.
func sourceOf(chain *dsl.Chain) string {
	if chain.Source != nil {
		return chain.Source.Name.Value + "." + chain.Source.Port.Value
	}
	return (&operator{call: chain.Calls[0]}).written()
}

func link(from *output, to *input) {
	to.from, from.readers = from, append(from.readers, to)
}

func (r *resolver) name(name dsl.Text, op *operator) {
	switch {
	case name.Value == "_":
		r.errorf(name.Pos, "_ cannot name a stream").Note("to drop its records, end the chain with \"| discard()\"")
	case r.streams[name.Value] != nil:
		r.errorf(name.Pos, "stream %s is named twice", name.Value).
			Note("%s: the other one is here", r.streams[name.Value].namedAt).Note("a name is visible in the whole dataflow, so give this one its own")
	default:
		r.streams[name.Value], op.namedAt, op.name = op, name.Pos, name.Value
		if !r.isParam(name.Value) {
			return
		}
		r.errorf(name.Pos, "stream %s has the name of a parameter", name.Value).Note("rename one of them")
	}
	op.broken = true
}

func (r *resolver) isParam(name string) bool {
	_, ok := r.function.Scope().Lookup(name).(*types.Var)
	return ok
}

func (r *resolver) newOperator(k *kind, call *dsl.Call, in *scope) *operator {
	op := &operator{kind: k, call: call, scope: in, options: map[string]*dsl.Arg{}, serial: len(r.operators)}
	r.operators = append(r.operators, op)
	if r.stable != nil && !k.irrevocable {
		op.block, op.needs = r.stable, append(op.needs, r.stable.op)
	}
	if op.within = r.within; r.within != nil {
		op.needs = append(op.needs, r.within.entry)
	}
	for i, name := range op.kind.outputs {
		if name != "" {
			op.outputs = append(op.outputs, &output{op: op, name: name, scope: in, optional: i > 0 && !op.kind.custom})
		}
	}
	for _, name := range op.kind.inputs {
		op.addInput(name, op.pos())
	}
	return op
}

func (r *resolver) operator(call *dsl.Call, in *scope, isPiped bool) *operator {
	op := r.newOperator(r.kindOf(call.Name), call, in)
	switch {
	case op.kind == unknownKind:
		op.broken = true
	case isPiped && len(op.inputs) == 0:
		r.refuse(op, op.pos(), "%s starts a chain, so nothing can be piped into it", op.kind.name).Note("to combine streams, use merge")
	case op.kind.connect != nil:
		r.piped = isPiped
		op.kind.connect(r, op)
	case !isPiped && len(op.inputs) > 0:
		r.refuseUnpiped(op)
	default:
		r.arguments(op)
	}
	return op
}

func (r *resolver) refuseUnpiped(op *operator) {
	d := r.refuse(op, op.pos(), "%s has no stream to read", op.kind.name)
	if above := r.above; above != nil && above.name == "" && above.hasMainOutput() {
		above.outputs[0].optional = true
		d.Note("to go on with the chain above, put \"|\" before it")
		return
	}
	d.Note("pipe one into it: stream | %s", op.kind.usage)
}

// hasMainOutput reports whether a chain can go on from the operator.
func (op *operator) hasMainOutput() bool { return len(op.outputs) > 0 && op.kind.outputs[0] != "" }

func (op *operator) addInput(name string, pos dsl.Pos) *input {
	op.inputs = append(op.inputs, &input{op: op, name: name, index: len(op.inputs), pos: pos})
	return op.inputs[len(op.inputs)-1]
}

func (p *planning) refuse(op *operator, pos dsl.Pos, format string, args ...any) *dsl.Diagnostic {
	op.broken = true
	return p.errorf(pos, format, args...)
}

func (r *resolver) kindOf(name dsl.Text) *kind {
	if k := r.customKinds[name.Value]; k != nil {
		return k
	}
	if k := kinds[name.Value]; k != nil {
		return k
	}
	if !r.overwhelmed() {
		r.reportUnknownOperator(name)
	}
	return unknownKind
}

// arguments gives a call's arguments to the kind's slots.
func (r *resolver) arguments(op *operator) {
	streams := op.inputs[min(len(op.inputs), 1):]
	for _, arg := range op.call.Args {
		switch {
		case arg.Label.Value != "":
			r.option(op, arg)
		case len(streams) > 0:
			r.read(arg, streams[0])
			streams = streams[1:]
		case len(op.args) < op.kind.args:
			op.args = append(op.args, arg)
		case !op.broken:
			r.refuse(op, arg.Pos, "too many arguments for %s", op.kind.name).Note("%s", op.kind.manual())
		}
	}
	if !op.broken && (len(streams) > 0 || len(op.args) < op.kind.args && !op.kind.optionalArgs) {
		r.refuse(op, op.pos(), "not enough arguments for %s", op.kind.name).Note("%s", op.kind.manual())
	}
}

func (r *resolver) option(op *operator, arg *dsl.Arg) {
	switch label := arg.Label.Value; {
	case op.options[label] != nil:
		r.refuse(op, arg.Pos, "%s: is given twice", label)
	case slices.Contains(labels(op.kind.options), label):
		op.options[label] = arg
	default:
		if d := r.refuse(op, arg.Pos, "%s has no option %s", op.kind.name, label); !suggest(d, label, labels(op.kind.options)) {
			d.Note("%s", op.kind.manual())
		}
	}
}

// read connects an argument that names a stream.
func (r *resolver) read(arg *dsl.Arg, to *input) {
	to.pos = arg.Text.Pos
	if ref, ok := dsl.ParseStreamRef(arg.Text); ok {
		r.pending = append(r.pending, connection{ref, to})
		return
	}
	r.refuse(to.op, to.pos, "%s needs the name of a stream here, not %s", to.op.kind.name, abbreviate(arg.Text.Value)).
		Note("give the stream a statement of its own: name = ...")
}

func (r *resolver) connect(c connection) {
	from := r.lookUp(c.ref)
	switch {
	case from == nil && c.to != nil:
		c.to.op.broken = true
	case c.to != nil:
		c.to.pos = c.ref.Pos
		link(from, c.to)
	case from != nil:
		from.optional = true
	}
}

func (r *resolver) lookUp(ref *dsl.StreamRef) *output {
	name, port := ref.Name.Value, ref.Port.Value
	op := r.streams[name]
	switch {
	case op == nil && r.hidden, r.overwhelmed():
	case op == nil:
		r.reportUnknownStream(ref.Name)
	case op.kind == unknownKind:
	case port == "" && op.hasMainOutput():
		return op.outputs[0]
	case port == "":
		r.errorf(ref.Pos, "%s ends in %s, which has no output", name, op.kind.name)
	case op.output(port) != nil:
		return op.output(port)
	default:
		r.reportUnknownPort(op, ref.Port)
	}
	return nil
}

// connectMerge reads the piped stream, if there is one, and each argument.
func connectMerge(r *resolver, op *operator) {
	if !r.piped {
		op.inputs = nil
	}
	for _, arg := range op.call.Args {
		if arg.Label.Value != "" {
			r.option(op, arg)
			continue
		}
		name := "in"
		if len(op.inputs) > 0 {
			name += strconv.Itoa(len(op.inputs) + 1)
		}
		r.read(arg, op.addInput(name, arg.Pos))
	}
	if len(op.inputs) == 0 && !op.broken {
		r.refuse(op, op.pos(), "merge has no stream to read").Note("write %s", op.kind.usage)
	}
}
