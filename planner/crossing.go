package planner

import (
	"cmp"
	"slices"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/planner/code"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// crossing is the job of an operator that the planner puts on a stream that
// passes from one stable block to another. Each has a queue, so that no loop
// holds the operators of two blocks, and a rollback can stop at the boundary.
type crossing int

const (
	_        crossing = iota
	enters            // an outermost block, from outside
	moves             // between two blocks in one outermost block
	holds             // what leaves an outermost block, until its section closes
	releases          // that, outside the block
)

var crossingKind = &kind{name: "stable", outputs: plain, keepsKey: true, check: checkExit}

// insertCrossings follows the summaries, which can change an output's scope.
func (r *resolver) insertCrossings() {
	for _, op := range slices.Clone(r.operators) {
		for _, in := range op.inputs {
			if in.from != nil && in.from.op.block != op.block && op.kind.name != "discard" {
				r.cross(in)
			}
		}
	}
}

func (r *resolver) cross(in *input) {
	from, to := in.from, in.op.block
	from.readers = slices.DeleteFunc(from.readers, func(reader *input) bool { return reader == in })
	left, job := from.op.block.outermost(), moves
	if left != to.outermost() {
		job = enters
	}
	if left != nil && job == enters {
		from = r.exit(left, from, in.pos).outputs[0]
	}
	if to != nil {
		entry := r.newCrossing(job, from, to, in.op.scope, in.pos)
		if from, entry.chain = entry.outputs[0], in.op.chain; job == enters {
			top := to.outermost()
			top.entries = append(top.entries, entry)
			precedes(entry, top.op)
		}
	}
	link(from, in)
}

func (r *resolver) exit(b *stableBlock, from *output, pos dsl.Pos) *operator {
	if b.exits[from] == nil {
		held := r.newCrossing(holds, from, b, from.scope, pos)
		b.exits[from] = r.newCrossing(releases, held.outputs[0], nil, from.scope, pos)
		b.exits[from].chain = from.op.chain
		precedes(b.op, b.exits[from])
	}
	return b.exits[from]
}

func (r *resolver) newCrossing(job crossing, from *output, block *stableBlock, in *scope, pos dsl.Pos) *operator {
	span := dsl.Span{Pos: pos, End: pos}
	r.stable = block
	op := r.newOperator(crossingKind, &dsl.Call{Span: span, Name: dsl.Text{Span: span, Value: "stable"}}, in)
	r.stable, op.crossing, op.broken = nil, job, r.hidden
	link(from, op.addInput("in", pos))
	op.paths = []path{{from: op.inputs[0], to: op.outputs[0]}}
	op.quoted = op.outputs[0].subject() + [...]string{
		enters: " enters a stable block", moves: " passes to another stable block",
		holds: " waits for its section to close", releases: " leaves a stable block",
	}[job]
	return op
}

// precedes orders two operators that no stream connects.
func precedes(first, second *operator) {
	first.after, second.before = append(first.after, second), append(second.before, first)
}

// origin gives the stream that a crossing carries, or the stream itself.
func (out *output) origin() *output {
	for out.op.crossing != 0 {
		out = out.op.inputs[0].from
	}
	return out
}

// entryName is what checkpoints know an entry by.
func (op *operator) entryName() string {
	from := op.outputs[0].origin()
	return cmp.Or(from.op.chain, from.op.kind.name) + " " + from.name + " to " + cmp.Or(op.chain, "a chain")
}

// linkBlocks adds to the graph of ports that each entry of a block reaches each exit.
func (p *planning) linkBlocks() {
	for _, b := range p.blocks {
		hub, same := p.ports.addPort(b.op.scope.depth), advancing(lattice.Time{})
		for _, entry := range b.entries {
			p.ports.addArc(entry.inputs[0].port, hub, same)
		}
		for _, out := range append([]*operator{b.op}, b.op.after...) {
			p.ports.addArc(hub, out.outputs[0].port, same)
		}
	}
}

// sendToHost is how a record enters an outermost block.
func (l *loop) sendToHost(entry *operator, r record, value code.Expr) code.Step {
	b := entry.block.outermost()
	host, input := b.op.node, slices.Index(b.entries, entry)
	if !r.perRecord {
		l.hostLane = toFirst.from(l.sender(host, input, l.relayed(entry), toFirst, r))
	}
	return l.send(host, input, l.relayed(entry), toFirst, r, value)
}

// enterWhole gives one copy in place of a loop that only sends its records to a block.
func (l *loop) enterWhole(each code.Range, record code.Expr) code.Step {
	if l.hostLane != nil && len(each.Body) == 1 {
		if push, sends := each.Body[0].(code.Do); sends && push.Call.(code.Call).Args[0] == record {
			return code.Do{Call: l.runtime.engine.call("PushAll", l.hostLane, each.Over)}
		}
	}
	return each
}

func (p *planning) wireExit(n *node) {
	outer := n.op.readers()[0].op.relay
	outer.op.keeps = []kept{{typ: p.relayed(n.op), what: "the records"}}
	n.build = steps{code.Do{Call: call(p.runtime.engine.name("NewExit", p.relayed(n.op)), n.handle, number(outer.inputs[0]))}}
}
