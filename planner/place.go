package planner

import (
	"go/token"
	"go/types"

	"github.com/dfgen/dfgen/planner/code"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// fusion is the graph that is left when chains are fused: nodes joined by loops.
type fusion struct {
	run       *code.Var
	nodeType  types.Type
	nodes     []*node // upstream first
	graph     portGraph
	locations []location
}

// location is a port that can hold a count.
type location struct {
	progress.Port
	node     *node
	observed bool
}

// node is what the runtime schedules: a stateful operator, or a relay, which is
// a queue with a loop behind it.
type node struct {
	*fusion
	op              *operator
	index           int
	handle, self    *code.Var // the runtime's node, and the operator that is built on it
	inputs, outputs []int     // locations
	build           steps     // makes it
	keeping         steps     // then has it rolled back and saved
	body            steps     // then sets the loops that read it
	loops           []*loop
}

func newFusion(p *planning) *fusion {
	return &fusion{run: typed("run", p.runtime.engine.pointer("Run")), nodeType: p.runtime.engine.pointer("Node")}
}

func (p *planning) addNode(op *operator, hint string) *node {
	f := p.fused
	if op.block != nil {
		f = op.block.outermost().inner
	}
	n := &node{fusion: f, op: op, index: len(f.nodes), handle: typed("node", f.nodeType), self: variable(hint)}
	f.nodes, p.nodes = append(f.nodes, n), append(p.nodes, n)
	return n
}

// selfHint is the stream's or the operator's name, unless Go has a use for that.
func (op *operator) selfHint() string {
	if hint := op.hint(); token.IsKeyword(hint) || types.Universe.Lookup(hint) != nil {
		return hint + "Node"
	}
	return op.hint()
}

func (n *node) addLocation(name string, depth int) int {
	n.locations = append(n.locations, location{Port: progress.Port{Name: name, Depth: depth}, node: n})
	return n.graph.addPort(depth)
}

// addInput gives the node a location for the batches that are on their way to it.
func (n *node) addInput(in *input, observed bool) {
	at := n.addLocation(in.label(), in.op.scope.depth)
	n.locations[at].observed = observed
	n.inputs = append(n.inputs, at)
}

// addOutput gives the node a location for capabilities, which the given
// locations can lead to at the same time.
func (n *node) addOutput(port string, depth int, from ...int) int {
	at := n.addLocation(n.op.label()+"."+port, depth)
	for _, source := range from {
		n.graph.addArc(source, at, advancing(lattice.Time{}))
	}
	n.outputs = append(n.outputs, at)
	return at
}

// placeStateful is the usual placement: inputs whose frontiers it watches, and one output.
func placeStateful(n *node) {
	for _, in := range n.op.inputs {
		n.addInput(in, true)
	}
	n.addOutput("out", n.op.scope.depth, n.inputs...)
}

const (
	// mostCopied is the most operators after a merge that are copied into each
	// loop that feeds it. More would get a queue, or code could grow exponentially.
	mostCopied = 12
	// mostFused keeps a loop small enough that Go still inlines into it.
	mostFused = 64
)

// place decides where loops end, and gives out nodes and locations.
func (p *planning) place() {
	relayed := map[*operator]bool{}
	sizes := map[*operator]int{} // of the fused code from an operator on; zero while it is being measured
	var measure func(*operator) int
	measure = func(op *operator) int {
		size, seen := sizes[op]
		switch {
		case op.place != nil:
			return 1
		case seen && size == 0: // a cycle of stateless operators
			relayed[op] = true
			return 1
		case seen:
			return size
		}
		sizes[op], size = 0, 1
		for _, reader := range op.readers() {
			size += measure(reader.op)
		}
		// In a stable block a merge is one instance, not a copy in each loop that feeds it.
		if op.pauses || op.crossing != 0 || len(op.inputs) > 1 && op.block != nil {
			relayed[op] = true
		}
		if relayed[op] || op.blocks || op.gathers || size > mostFused || len(op.inputs) > 1 && size > mostCopied {
			relayed[op], size = true, 1
		}
		sizes[op] = size
		return size
	}
	for _, op := range p.operators {
		measure(op)
	}
	p.placeSinks()
	for _, op := range p.operators {
		if relayed[op] || op.blocks {
			op.relay, op.parcel = p.addNode(op, "queue"), p.parcelFor(op)
			op.relay.addInput(op.inputs[0], false)
			if op.place != nil {
				op.relay.locations[op.relay.inputs[0]].Name = op.label() + ".queue"
			}
		}
		if op.place != nil {
			op.node = p.addNode(op, op.selfHint())
			op.place(op.node)
		}
	}
	if p.placeExits(); p.decl.Durable {
		p.nameOperators()
	}
}
