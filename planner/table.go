package planner

import (
	"slices"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/progress"
)

// buildTable gives each observed location a row. A row stops at locations that
// have an earlier row and refers to their frontiers, so a chain of n nodes
// needs about n paths and not n².
func (p *planning) buildTable() {
	p.plan.Graph = &engine.Graph{Name: p.plan.Name, Durable: p.decl.Durable, Picture: p.drawing.drawEdges()}
	p.fillGraph(p.plan.Graph, p.fused)
	for _, b := range p.blocks {
		inner := &engine.Graph{Name: string(b.op.site()), Group: p.drawing.groupOfBlock(b), Host: b.op.node.index}
		p.fillGraph(inner, b.inner)
		p.plan.Graph.Stable = append(p.plan.Graph.Stable, inner)
	}
}

func (p *planning) fillGraph(graph *engine.Graph, f *fusion) {
	for _, n := range f.nodes {
		spec := engine.NodeSpec{Site: string(n.op.site()), Depth: n.op.scope.depth, Inputs: locationsOf(n.inputs), Outputs: locationsOf(n.outputs)}
		p.describeState(n.op, &spec)
		p.locateInPicture(n, &spec)
		graph.Nodes = append(graph.Nodes, spec)
	}
	f.observeJunctions()
	for at, location := range f.locations {
		graph.Table.Ports = append(graph.Table.Ports, location.Port)
		if !location.observed {
			continue
		}
		row, ok := f.row(at, func(port int) bool { return port < at && f.locations[port].observed })
		if !ok {
			p.errorf(location.node.op.pos(), "more than %d incomparable summaries lead from one port to %s", MaxAntichain, location.Name).
				Note("give the operators before it fewer alternative advances")
			return
		}
		graph.Table.Rows = append(graph.Table.Rows, row)
	}
	graph.Unwatched = f.unwatchedRows()
}

// row reports false if it would be too wide.
func (f *fusion) row(at int, earlierRow func(port int) bool) (progress.Row, bool) {
	sources, ok := f.graph.upstream(at, MaxAntichain, earlierRow)
	row := progress.Row{At: progress.Location(at)}
	for _, source := range sources {
		list := &row.Counts
		if earlierRow(source.port) {
			list = &row.Frontiers
		}
		for _, summary := range source.summaries {
			*list = append(*list, progress.Path{From: progress.Location(source.port), Keep: summary.Keep, Add: summary.Add})
		}
	}
	return row, ok
}

// observeJunctions gives a row to each fork that has many ports behind it and no
// row to stop at. Otherwise every row past the fork would list them all.
func (f *fusion) observeJunctions() {
	const mostRepeated = 64
	behind := make([]int, len(f.locations)) // an upper bound
	for at := range f.locations {
		for _, a := range f.graph.incoming[at] {
			behind[at] = min(behind[at]+behind[a.other]+1, mostRepeated)
		}
		location := &f.locations[at]
		if behind[at] == mostRepeated && len(f.graph.outgoing[at]) > 1 && slices.Contains(location.node.inputs, at) {
			location.observed = true
		}
		if location.observed {
			behind[at] = 0
		}
	}
}

func locationsOf(ports []int) []progress.Location {
	var list []progress.Location
	for _, port := range ports {
		list = append(list, progress.Location(port))
	}
	return list
}
