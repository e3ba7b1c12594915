package planner

import (
	"cmp"
	"slices"

	"github.com/dfgen/dfgen/runtime/lattice"
)

// checkCycles builds the graph of ports, and refuses cycles that do not advance time.
func (p *planning) checkCycles() {
	p.ports = new(portGraph)
	inputs := map[int]*input{}
	for _, op := range p.operators {
		for _, in := range op.inputs {
			in.port = p.ports.addPort(op.scope.depth)
			inputs[in.port] = in
		}
		for _, out := range op.outputs {
			out.port = p.ports.addPort(out.scope.depth)
		}
	}
	for _, op := range p.operators {
		for _, reader := range op.readers() {
			p.ports.addArc(reader.from.port, reader.port, lattice.Summary{Keep: shared(reader.from.scope, reader.op.scope)})
		}
		for _, path := range op.paths {
			p.ports.addArc(path.from.port, path.to.port, advancing(path.advance))
		}
	}
	cycles := p.ports.stalledCycles()
	for _, cycle := range cycles {
		var reads []*input
		for _, port := range cycle {
			if in := inputs[port]; in != nil {
				reads = append(reads, in)
			}
		}
		p.reportCycle(reads)
	}
	if len(cycles) == 0 && p.untyped != nil {
		p.errorf(p.untyped.pos(), "no record can reach %s, so its type is unknown", p.untyped.subject()).
			Note("merge an input into the cycle that it is on")
	}
}

func (p *planning) reportCycle(reads []*input) {
	first := slices.Index(reads, slices.MinFunc(reads, func(a, b *input) int { return cmp.Compare(a.pos.Offset, b.pos.Offset) }))
	reads = slices.Concat(reads[first:], reads[:first])
	d := p.errorf(reads[0].pos, "this cycle never advances time, so it could never finish")
	advice := "add \"| feedback()\" to one of its chains"
	for _, in := range reads {
		d.Note("%s: %s reads %s", in.pos, in.label(), in.from.label())
		if shared(in.from.scope, in.op.scope) < in.from.op.scope.depth {
			advice = "it leaves a loop, which drops that loop's round: keep it inside one loop, or add \"| feedback()\" outside"
		}
	}
	d.Note("%s", advice)
}
