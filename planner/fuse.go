package planner

import (
	"go/types"
	"maps"
	"slices"

	"github.com/dfgen/dfgen/planner/code"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// fuse writes the code: each node, and for each of its outputs one loop that
// holds every operator up to the next nodes.
//
// Each node is a function of its own, and each argument is evaluated just before
// the first that needs it. Go compiles one long function in quadratic time.
func (p *planning) fuse() {
	var body steps
	evaluated := map[*operator]bool{}
	var evaluate func(*operator)
	evaluate = func(op *operator) {
		if evaluated[op] {
			return
		}
		evaluated[op] = true
		for _, needed := range op.needs {
			evaluate(needed)
		}
		body = append(body, op.setup...)
	}
	for _, n := range p.nodes {
		if len(body) > 0 {
			body = append(body, code.Gap{})
		}
		switch p.writing = n; {
		case n.op.crossing == holds:
			p.wireExit(n)
		case n == n.op.relay:
			p.wireRelay(n)
		default:
			n.op.wire(n)
		}
		n.build = append(n.build, n.keeping...)
		body = append(body, code.Comment(n.op.quote()))
		evaluate(n.op)
		for _, l := range n.loops {
			for _, op := range l.operators {
				evaluate(op)
			}
		}
		owner := p.fused.run
		if n.op.block != nil {
			owner = n.op.block.value
		}
		body = append(body, do(owner, "Define", number(n.index), lambda(vars(n.handle), nil, slices.Concat(n.build, n.body)...)))
	}
	p.plan.Body = code.Prune(steps{code.Return{
		Value: p.runtime.ops.call("Dataflow", address(p.plan.GraphVar), lambda(vars(p.fused.run), nil, append(p.aliases, body...)...)),
	}})
	p.plan.Declared = slices.Sorted(maps.Keys(p.declared))
}

// loop is a fused loop that is being written.
type loop struct {
	*planning
	positioned bool // a checkpoint may be taken between any two of its records
	node       *node
	from       int // the location whose count covers the loop's records
	at         *code.Var
	records    *code.Var
	index      *code.Var // of the record in its batch
	wiring     steps     // before the loop is defined
	before     steps     // for each batch
	after      steps
	senders    map[senderKey]*code.Var
	moments    map[momentKey]*moment
	totals     map[*code.Var][2]*code.Var // by sender: a total, and whether it has a value
	hostLane   code.Expr                  // to a stable block, for records at their batch's time
	series     series
	recipes    map[*code.Var]recipe
	source     string // for explain, with the next two
	operators  []*operator
	exchanges  []exchange
}

// record is what a loop knows of the record in hand.
type record struct {
	value, key code.Expr
	*moment
	route route // set by an exchange that needs no node of its own
}

// moment is a record's time.
type moment struct {
	at        *code.Var
	summary   lattice.Summary // from the loop's start
	perRecord bool            // at differs within a batch
	moved     *code.Var       // after a feedback, whether the time could advance
}

type momentKey struct {
	from   *moment
	change lattice.Summary
}

// addLoop makes a loop the reader of a node's queue or outlet. body gives what
// it does with each element. out is the outlet's stream, and nil for a queue.
func (p *planning) addLoop(n *node, from int, out *output, reads code.Expr, element types.Type, body func(*loop, record) steps) {
	source, about := n.locations[from].Name, steps(nil)
	if out != nil {
		// Several outputs can share a location.
		source, about = out.label(), steps{code.Gap{}, code.Comment("What reads " + out.subject() + ".")}
	}
	l := &loop{
		planning: p, node: n, from: from, source: source, at: p.timeParam(),
		senders: map[senderKey]*code.Var{}, moments: map[momentKey]*moment{}, totals: map[*code.Var][2]*code.Var{},
	}
	l.index = variable("i")
	records := typed("records", types.NewSlice(element))
	l.records = records
	value, each := elementOf(records, l.index, element, "record")
	start := &moment{at: l.at, summary: advancing(lattice.Time{})}
	inner := body(l, record{value: value, moment: start})
	all := l.enterWhole(code.Range{Index: l.index, Value: each, Over: records, Body: inner}, value)
	n.loops = append(n.loops, l)
	n.body = slices.Concat(n.body, about, l.wiring, steps{
		assign(lambda(vars(l.at, records), nil, slices.Concat(l.before, steps{all}, l.after)...), field(reads, "Read")),
	})
}

func (p *planning) timeParam() *code.Var { return typed("at", p.runtime.lattice.typ("Time")) }

// readOutput adds the loop for one of a stateful operator's outputs, if
// anything reads it. unwrap names the field of an element that is the record.
func (p *planning) readOutput(out *output, from int, outlet code.Expr, element types.Type, unwrap ...string) {
	p.readWith(out, from, outlet, element, func(l *loop, r record) steps { return l.emit(out, r.with(field(r.value, unwrap...))) })
}

// readWith is readOutput, with the loop's body given.
func (p *planning) readWith(out *output, from int, outlet code.Expr, element types.Type, body func(*loop, record) steps) {
	if len(out.readers) > 0 {
		p.addLoop(out.op.node, from, out, outlet, element, func(l *loop, r record) steps {
			r.perRecord = hasManyTimes(out.op)
			return body(l, r)
		})
	}
}

// emit gives what the readers of an output do with a record.
func (l *loop) emit(out *output, r record) steps {
	if out.key == nil || !out.op.keyUsed {
		r.key = nil
	}
	all := l.countDiverted(out)
	for _, in := range out.readers {
		r := r
		if keep := shared(out.scope, in.op.scope); keep < out.scope.depth {
			all = append(all, l.retime(&r, lattice.Summary{Keep: keep}, "outer", func(next *moment) code.Step {
				return let(method(r.at, "Prefix", number(keep)), next.at)
			})...)
		}
		if in.op.relay != nil {
			all = append(all, l.enterRelay(in.op, r)...)
		} else {
			all = append(all, l.apply(in, r)...)
		}
	}
	return all
}

func (l *loop) apply(in *input, r record) steps {
	l.operators = append(l.operators, in.op)
	return append(steps{code.Comment(in.op.quote())}, in.op.lower(l, in, r)...)
}

// retime applies a summary to a record's time: once a batch if it can, and
// otherwise in the steps that it gives.
func (l *loop) retime(r *record, change lattice.Summary, hint string, define func(*moment) code.Step) steps {
	key := momentKey{r.moment, change}
	next, known := l.moments[key]
	if known {
		r.moment = next
		return nil
	}
	next = &moment{at: variable(hint), perRecord: r.perRecord, moved: variable("advanced")}
	next.summary, _ = r.summary.Then(change) // a loop has too few feedbacks to overflow
	step := define(next)
	if r.moment = next; next.perRecord {
		return steps{step}
	}
	l.moments[key], l.before = next, append(l.before, step)
	return nil
}

// evaluate gives the steps that apply an operator's function to a record, and
// then those for its result. A record for which it fails goes to .failed.
func (l *loop) evaluate(op *operator, f *function, r record, hint string, then func(result code.Expr) steps) steps {
	return l.evaluateFor(op, f, r, r, hint, then)
}

// evaluateFor is evaluate, with another record to blame.
func (l *loop) evaluateFor(op *operator, f *function, r, blamed record, hint string, then func(result code.Expr) steps) steps {
	results := f.resultVars(hint)
	it, all := l.ownRecord(f, r)
	args, returned := []code.Expr{it}, results
	if f.fills {
		all, args, returned = append(all, code.Declare{Var: results[0]}), []code.Expr{address(results[0]), it}, results[1:]
	}
	if op == l.series.op {
		all = l.resultInSeries(f, results)
	} else {
		all = append(all, capture(op, l.node, l.expr(f, r.at, op.scope.depth, args...), returned, f.blocks)...)
	}
	var result code.Expr
	if len(f.results) > 0 {
		result = results[0]
	}
	if !f.fallible {
		return append(all, then(result)...)
	}
	err := results[len(results)-1]
	return append(all, code.Branch{If: notNil(err), Then: l.fail(op, blamed, err), Else: then(result)})
}

func (f *function) resultVars(hint string) []*code.Var {
	var results []*code.Var
	for _, t := range f.results {
		results = append(results, typed(hint, t))
	}
	if f.fallible {
		results = append(results, typed("err", errorType))
	}
	return results
}

// capture evaluates an expression into new variables, off the worker if it may block.
func capture(op *operator, n *node, value code.Expr, results []*code.Var, blocks bool) steps {
	var all steps
	var targets []code.Expr
	for _, v := range results {
		all, targets = append(all, code.Declare{Var: v}), append(targets, v)
	}
	step := assign(value, targets...)
	if len(results) == 0 {
		step = code.Do{Call: value}
	} else if !blocks {
		step = bind(value, results...)
	}
	if !blocks {
		return steps{step}
	}
	var errand code.Expr = lambda(nil, nil, step)
	if op.lock != nil {
		errand = method(op.lock, "Around", errand)
	}
	return append(all, do(n.handle, "Await", errand))
}

// fail sends a record to .failed, or stops the run if nothing reads that.
func (l *loop) fail(op *operator, r record, err code.Expr) steps {
	out := op.output("failed")
	if out == nil || len(out.readers) == 0 {
		return stabilizing(op, l.node, err, steps{do(l.fused.run, "Fail", op.site(), err)})
	}
	failed := variable("failed")
	return stabilizing(op, l.node, err, append(steps{let(structOf(out.record, r.value, err), failed)}, l.emit(out, r.with(failed))...))
}

func (r record) with(value code.Expr) record {
	r.value = value
	return r
}
