package planner

import (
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
	p.linkBlocks()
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

// reportCycle lists the places at which the cycle reads a stream by name.
func (p *planning) reportCycle(ports []*input) {
	reads := slices.DeleteFunc(slices.Clone(ports), func(in *input) bool {
		// A stream that leaves a stable block is read where it comes out.
		return in.op.crossing == holds || in.from.op.name == "" && (in.from.op.crossing != releases || in.from.origin().op.name == "")
	})
	first := slices.Index(reads, slices.MinFunc(reads, func(a, b *input) int { return comparePos(a.pos, b.pos) }))
	reads = slices.Concat(reads[first:], reads[:first])
	d := p.errorf(reads[0].pos, "this cycle never advances time, so it could never finish")
	for i, in := range reads {
		reader := reads[(i+1)%len(reads)].from.origin().op.name // the chain ends in what is read next
		if in.op.kind.custom {
			d.Note("%s: %s reads %s, on input %s of %s", in.pos, reader, in.from.subject(), in.name, in.op.kind.name)
		} else {
			d.Note("%s: %s reads %s", in.pos, reader, in.from.subject())
		}
	}
	d.Note("%s", cycleAdvice(ports))
}

func cycleAdvice(ports []*input) string {
	const addFeedback = "add \"| feedback()\" to one of its chains"
	advice := addFeedback
	for _, in := range ports {
		switch from := in.from; {
		case in.op.crossing == enters:
			return "a stable block takes a time only once that is complete, so put the whole cycle in the block, or a \"| feedback()\" outside it"
		case shared(from.scope, in.op.scope) < from.op.scope.depth:
			return "it leaves a loop, which drops that loop's round: keep it inside one loop, or add \"| feedback()\" outside"
		case from.op.kind.custom:
			advice = addFeedback + ", or declare an advance such as \"+ 1\" in operator " + from.op.kind.name
		case from.op.kind.name == "feedback":
			advice = "a feedback's .rest keeps its time, so take it out of the cycle"
		case from.op.kind.name == "delay":
			advice = "delay may leave a time as it is, so " + addFeedback
		}
	}
	return advice
}
