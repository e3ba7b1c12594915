package planner

import (
	"cmp"
	"slices"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/planner/code"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// stableBlock is a stable block. An outermost one is a graph of its own, which the
// outer graph sees as one operator whose every entry reaches every exit.
type stableBlock struct {
	op    *operator
	outer *stableBlock
	value *code.Var

	// Of an outermost block.
	inner   *fusion
	index   int
	entries []*operator
	exits   map[*output]*operator // the outer side of each stream that leaves
}

var stableKind = &kind{
	name: "stable", usage: "stable { ... }", doc: "Rolls back and repeats the work on a timestamp that meets a transient fault.",
	outputs: []string{"", "failed"},
	options: []option{
		{"retries: n", "Runs a section again at most `n` times. The default is 3."},
		{"backoff: d", "Waits `d` before the first retry, and twice as long before each next, up to a minute. The default is no wait."},
		{"timeout: d", "Stabilizes when an attempt at a section has taken `d`. The error wraps `context.DeadlineExceeded`."},
		{"concurrency: n", "Has up to `n` sections [open at once](recovery.md#sections-at-once). Only for an outermost block."},
	},
	entry: entry{
		details: "It is a [block](recovery.md#stable-blocks) of statements, with any options in parentheses before it.",
		example: `
numbers = input([]int{1})
tried = stable(retries: 2) {
	numbers | inspect(func(n int) error { fmt.Println("trying", n); return flow.Stabilize(io.EOF) }) | discard()
}
tried.failed | sink(fmt.Println("gave up on epoch", it.Record))`,
		prints: "trying 1, trying 1, trying 1, gave up on epoch 0",
	},
}

func init() { stableKind.check = checkStable }

func (b *stableBlock) outermost() *stableBlock {
	for b != nil && b.outer != nil {
		b = b.outer
	}
	return b
}

func (b *stableBlock) isConcurrent() bool {
	return b != nil && b.outermost().op.options["concurrency"] != nil
}

// timeSources gives the inputs that an operator's times come from. A block's are its entries.
func (op *operator) timeSources() []*input {
	if op.opens == nil {
		return op.inputs
	}
	var all []*input
	for _, entry := range op.opens.entries {
		all = append(all, entry.inputs...)
	}
	return all
}

func (r *resolver) stableBlock(s *dsl.Stable, in *scope) {
	op := r.newOperator(stableKind, &dsl.Call{Span: s.Span, Name: dsl.Text{Span: s.Span, Value: "stable"}, Args: s.Args}, in)
	r.arguments(op)
	b := &stableBlock{op: op, outer: r.stable, value: variable(untitle(cmp.Or(s.Name.Value, "block"))), exits: map[*output]*operator{}}
	if op.opens, op.chain = b, s.Name.Value; s.Name.Value != "" {
		r.name(s.Name, op)
	}
	if b.outer == nil {
		b.inner, b.index, r.blocks = newFusion(r.planning), len(r.blocks), append(r.blocks, b)
		b.inner.run, b.inner.locations = r.fused.run, []location{{Port: progress.Port{Name: "gate", Depth: in.depth}}}
		b.inner.graph.addPort(in.depth)
	}
	r.stable = b
	r.block(s.Body, in, s.Pos)
	r.stable, r.above = b.outer, nil
}

func checkStable(p *planning, op *operator) bool {
	b, failed := op.opens, op.output("failed")
	depth := number(op.scope.depth)
	if b.outer == nil {
		op.setup = steps{bind(method(p.fused.run, "Stable", number(b.index), op.site(), depth), b.value)}
		failed.record, op.place, op.wire = p.runtime.flow.typ("Failed", p.runtime.flow.typ("Time")), b.placeHost, func(n *node) { p.wireHost(n, b) }
	} else {
		op.setup = steps{bind(method(b.outer.value, "Nest", op.site(), depth), b.value)}
	}
	ok := true
	switch {
	case b.outer != nil && len(failed.readers) > 0:
		ok = false
		p.errorf(failed.readers[0].pos, "%s is inside another stable block, so it has no .failed", op.subject()).
			Note("out of retries, it stabilizes the block round it; read the outermost one's")
	case b.outer != nil && op.options["concurrency"] != nil:
		ok = false
		p.errorf(op.options["concurrency"].Pos, "only an outermost stable block can have concurrency:")
	}
	for _, option := range labels(stableKind.options) {
		var value *code.Var
		switch arg := op.options[option]; {
		case arg == nil:
			continue
		case option == "retries":
			value = p.count(op, p.once(op, arg), option, 0)
		case option == "concurrency":
			value = p.count(op, p.once(op, arg), option, 1)
		default:
			value = p.duration(op, arg, option, 1)
		}
		if ok = ok && value != nil; ok {
			op.setup = append(op.setup, assign(value, field(b.value, title(option))))
		}
	}
	return ok
}

// placeHost gives the locations that engine.Host describes.
func (b *stableBlock) placeHost(n *node) {
	depth := b.op.scope.depth
	names := map[string]int{}
	for _, entry := range b.entries {
		at := n.addLocation(b.op.label()+"."+numbered(names, entry.entryName()), entry.scope.depth)
		n.locations[at].observed, n.inputs = true, append(n.inputs, at)
	}
	open := n.addOutput("open", depth, n.inputs...)
	n.locations[n.addOutput("inside", depth, open)].Initial = true
}

func (p *planning) wireHost(n *node, b *stableBlock) {
	n.build = steps{bind(p.runtime.engine.call("NewHost", n.handle, b.value), n.self)}
	for i, entry := range b.entries {
		b.inner.graph.addArc(gateLocation, entry.relay.inputs[0], advancing(lattice.Time{}))
		n.build = append(n.build, code.Do{Call: call(p.runtime.engine.name("NewEntry", p.relayed(entry)), n.self, number(i), number(entry.relay.inputs[0]))})
	}
	if failed := b.op.output("failed"); len(failed.readers) > 0 {
		outlet := variable("failed")
		n.build = append(n.build, bind(p.runtime.ops.call("FailedSections", n.self), outlet))
		p.readOutput(failed, n.outputs[1], outlet, failed.record)
	}
}

// placeExits gives each host a location for each exit, in the order in which its workers build them.
func (p *planning) placeExits() {
	for _, op := range p.operators {
		if op.crossing != holds {
			continue
		}
		host, outer := op.block.op.node, op.readers()[0].op.relay
		at := host.addOutput("to "+op.inputs[0].from.label(), op.scope.depth, host.outputs[0])
		host.locations[at].Initial, op.relay.locations[op.relay.inputs[0]].observed = true, true
		host.graph.addArc(at, outer.inputs[0], advancing(lattice.Time{}))
	}
}

// gateLocation stands, inside a block, for all that has yet to enter.
const gateLocation = 0

// stabilizing gives the steps for an error of an operator's: those given, unless it rolls a section back.
func stabilizing(op *operator, n *node, err code.Expr, otherwise steps) steps {
	if op.block == nil {
		return otherwise
	}
	dropped := variable("dropped")
	return steps{bind(method(n.handle, "Stabilize", op.site(), err), dropped), code.Branch{If: dropped, Else: otherwise}}
}

// leavesSection reports whether an operator's summary advances the time of its outermost block.
func (op *operator) leavesSection() bool {
	depth := op.block.outermost().op.scope.depth
	return slices.ContainsFunc(op.paths, func(each path) bool { return each.advance.Prefix(depth) != lattice.Time{} })
}

// checkConcurrent refuses what would need the instances of one section in another.
func (p *planning) checkConcurrent() {
	for _, op := range p.operators {
		if !op.block.isConcurrent() || !op.checked {
			continue
		}
		what := ""
		switch over := op.options["over"]; {
		case op.custom != nil && op.custom.start != nil:
			what = "an operator with a Start method"
		case over != nil && (over.Text.Value == "all" || op.scope == op.block.outermost().op.scope):
			what = "over: " + over.Text.Value
		case op.options["within"] != nil:
			what = "within:"
		case slices.Contains([]string{"scan", "lookup", "window", "delay"}, op.kind.name), op.leavesSection():
			what = op.kind.name
		default:
			continue
		}
		p.inside(op.within, func() {
			p.errorf(op.pos(), "%s spans timestamps, but with concurrency: each section has instances of its own", what).
				Note("move it out of the stable block, or leave out concurrency:")
		})
	}
}
