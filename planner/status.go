package planner

import (
	"slices"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/progress"
)

// What lets a running dataflow tell its status in the names of its .df file.

// locateInPicture ties a node to the operator that it runs, or leads to.
func (p *planning) locateInPicture(n *node, spec *engine.NodeSpec) {
	op := n.op
	for op.crossing != 0 {
		op = op.readers()[0].op
	}
	if !op.isDrawn() {
		op = p.firstIn(op.opens)
	}
	if op == nil {
		spec.Passage = true
		return
	}
	spec.Step, spec.Timed = op.step, op.timed
	switch {
	case op.node != nil:
		spec.Passage = n != op.node
	case op.relay != nil:
		spec.Passage = n != op.relay
	default: // the queue by which records enter a block may be the only one that the operator has
		spec.Passage = n.op.crossing != enters && n.op.crossing != moves
	}
}

// firstIn gives nil for an outermost block that is empty.
func (p *planning) firstIn(b *stableBlock) *operator {
	if i := slices.IndexFunc(p.operators, func(op *operator) bool { return op.isDrawn() && op.block.outermost() == b }); i >= 0 {
		return p.operators[i]
	}
	return nil
}

// groupOfBlock gives the dataflow's own group for an empty block, which has no frame.
func (d *drawing) groupOfBlock(b *stableBlock) int {
	if d.firstIn(b) == nil {
		return 0
	}
	return d.groupOf(b.op)
}

// unwatchedRows gives a row to each input whose frontier no node needs, such as
// most sinks'. No worker keeps these up to date.
func (f *fusion) unwatchedRows() (rows []progress.Row) {
	hasRow := make([]bool, len(f.locations))
	for at, location := range f.locations {
		hasRow[at] = location.observed
	}
	for _, n := range f.nodes {
		for _, at := range n.inputs {
			if hasRow[at] {
				continue
			}
			if row, ok := f.row(at, func(port int) bool { return hasRow[port] }); ok {
				rows, hasRow[at] = append(rows, row), true
			}
		}
	}
	return rows
}

// countDiverted gives the step that counts a record on .late or .failed, if the output is one of those.
func (l *loop) countDiverted(out *output) steps {
	if out.name != "late" && out.name != "failed" || out.op.kind.custom || len(out.readers) == 0 {
		return nil
	}
	return steps{do(l.node.handle, "Count"+title(out.name), number(out.op.step))}
}
