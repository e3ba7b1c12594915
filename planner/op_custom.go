package planner

import (
	"slices"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// declareOperators adds a file's custom operators to the package's table.
func (pkg *goPackage) declareOperators(s *source, problems *dsl.Diagnostics) {
	for _, decl := range s.Operators {
		if pkg.claimOperatorName(decl.Name, problems) {
			pkg.customKinds[decl.Name.Value] = customKind(decl, problems)
		}
	}
}

// claimOperatorName reports whether a custom operator or a pipeline can have its name.
func (pkg *goPackage) claimOperatorName(written dsl.Text, problems *dsl.Diagnostics) bool {
	switch name := written.Value; {
	case kinds[name] != nil:
		problems.Add(written.Pos, "%s is the name of a built-in operator", name).Note("call this one %s", title(name))
		pkg.customKinds[name] = unknownKind
	case pkg.operators[name].Line > 0:
		problems.Add(written.Pos, "operator %s is declared twice", name).Note("%s: the other one is here", pkg.operators[name])
	default:
		pkg.operators[name] = written.Pos
		return true
	}
	return false
}

// customKind gives unknownKind for a declaration with a mistake.
func customKind(decl *dsl.Operator, problems *dsl.Diagnostics) *kind {
	k := &kind{name: decl.Name.Value, custom: true, args: 1, connect: connectCustom}
	before := len(*problems)
	for _, line := range decl.Paths {
		for _, in := range line.Inputs {
			if len(k.inputs) > MaxPorts || slices.Contains(k.inputs, in.Value) {
				continue
			}
			handler := title(in.Value)
			if handler == "Start" || handler == "Notify" || slices.ContainsFunc(k.inputs, func(other string) bool { return title(other) == handler }) {
				problems.Add(in.Pos, "the method for input %s would be %s, which is taken", in.Value, handler).Note("rename the input")
			}
			k.inputs = append(k.inputs, in.Value)
		}
		for _, out := range line.Outputs {
			if len(k.outputs) <= MaxPorts && !slices.Contains(k.outputs, out.Value) {
				k.outputs = append(k.outputs, out.Value)
			}
		}
		if line.Advance != nil && len(line.Outputs) == 0 {
			problems.Add(line.Advance.Pos, "this line has no output to advance")
		}
	}
	if max(len(k.inputs), len(k.outputs)) > MaxPorts {
		problems.Add(decl.Name.Pos, "operator %s has more inputs or outputs than the limit of %d", k.name, MaxPorts).
			Note("let streams of one type share a port")
	}
	if len(k.inputs) == 0 {
		problems.Add(decl.Name.Pos, "operator %s has no ports", k.name).Note("give it a line such as \"in -> out\"")
	}
	if len(*problems) > before {
		return unknownKind
	}
	k.summarise = func(p *planning, op *operator) { p.summariseCustom(op, decl) }
	k.declare = func(p *planning, op *operator) bool { return op.custom.findMethods(p) }
	k.check = func(p *planning, op *operator) bool { return op.custom.check(p) }
	return k
}

func connectCustom(r *resolver, op *operator) {
	connected := map[string]bool{op.inputs[0].name: r.piped}
	for _, arg := range op.call.Args {
		label := arg.Label.Value
		switch i := slices.Index(op.kind.inputs, label); {
		case label == "" && len(op.args) == 0:
			op.args = append(op.args, arg)
		case label == "":
			r.refuse(op, arg.Pos, "%s takes one positional argument, which builds an instance", op.kind.name).
				Note("give a stream by its input's name: %s: stream", op.kind.inputs[len(op.inputs)-1])
		case i < 0:
			offer(r.refuse(op, arg.Pos, "%s has no input %s", op.kind.name, label), label, op.kind.inputs)
		case connected[label]:
			r.refuse(op, arg.Pos, "input %s of %s already has a stream", label, op.kind.name).Note("to give it two, merge them")
		default:
			connected[label] = true
			r.read(arg, op.inputs[i])
		}
	}
	for _, in := range op.inputs {
		if !connected[in.name] && !op.broken {
			r.refuse(op, op.pos(), "input %s of %s has no stream", in.name, op.kind.name).Note("add the argument \"%s: stream\"", in.name)
		}
	}
}

// custom is one use of a custom operator.
type custom struct {
	op *operator
	// handlers has one for each input, then Notify and Start if it has them.
	handlers      []*handler
	notify, start *handler
	instance
}

// handler is one of an instance's methods, and what its summary allows.
type handler struct {
	method    string
	advances  map[*output]lattice.Antichain
	mayNotify bool
	// implied has the advances to outputs that only the notify line names.
	implied map[*output]lattice.Antichain
	signature
}

func newHandler(method string) *handler {
	return &handler{method: method, advances: map[*output]lattice.Antichain{}, implied: map[*output]lattice.Antichain{}}
}

func (p *planning) summariseCustom(op *operator, decl *dsl.Operator) {
	c := &custom{op: op}
	op.custom = c
	for _, in := range op.inputs {
		c.handlers = append(c.handlers, newHandler(title(in.name)))
	}
	for _, line := range decl.Paths {
		advance := p.advanceOf(op, line.Advance)
		add := func(to map[*output]lattice.Antichain) {
			for _, name := range line.Outputs {
				out := op.output(name.Value)
				if to[out] = to[out].With(advance); len(to[out]) > MaxAntichain && !op.broken {
					p.refuse(op, line.Pos, "output %s has more than the limit of %d incomparable advances from one input", out.name, MaxAntichain).
						Note("declare fewer, smaller advances: EmitAt can always send later")
				}
			}
		}
		if line.Notify && c.notify == nil {
			c.notify = newHandler("Notify")
			c.notify.mayNotify = true
		}
		for _, name := range line.Inputs {
			if h := c.handlers[slices.Index(op.kind.inputs, name.Value)]; line.Notify {
				h.mayNotify = true
				add(h.implied)
				add(c.notify.advances)
			} else {
				add(h.advances)
			}
		}
		if op.broken {
			return
		}
	}
	for _, in := range op.inputs {
		for _, out := range op.outputs {
			h := c.handlers[in.index]
			advances := slices.Clone(h.advances[out])
			if h.mayNotify {
				advances = append(advances, c.notify.advances[out]...)
			}
			for _, advance := range advances {
				op.paths = append(op.paths, path{in, out, advance})
			}
		}
	}
}

// advanceOf reads "+ n", which advances the innermost coordinate, or "+ (a, b)".
func (p *planning) advanceOf(op *operator, written *dsl.Advance) (advance lattice.Time) {
	if written == nil || op.broken {
		return advance
	}
	depth := op.scope.depth
	if written.Tuple && len(written.Counts) != depth {
		p.refuse(op, op.pos(), "an advance of %s needs a number for each coordinate of time: %d here, not %d", op.kind.name, depth, len(written.Counts)).
			Note("%s: the advance is here", written.Pos).Note("\"+ 1\" advances the innermost coordinate, however many there are")
		return advance
	}
	for i, count := range written.Counts {
		at := depth - len(written.Counts) + i
		if count > lattice.Max(at) {
			p.refuse(op, op.pos(), "an advance of %s is %d, but coordinate %d of a time goes up to %d", op.kind.name, count, at+1, lattice.Max(at)).
				Note("%s: the advance is here", written.Pos)
			return advance
		}
		advance = advance.With(at, count)
	}
	return advance
}
