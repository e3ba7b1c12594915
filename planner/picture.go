package planner

import (
	"slices"
	"strings"

	"github.com/dfgen/dfgen/picture"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// drawing is a picture that is being put together.
type drawing struct {
	*planning
	graph  *picture.Graph
	routes map[mailbox][]string // how records get there
	groups map[frame]int
	chains map[*operator]int
	// entries are the inputs that edges lead to.
	entries []*input
}

// mailbox is a location. Each outermost stable block numbers its own.
type mailbox struct {
	graph    *fusion
	location int
}

// Picture describes the plan for drawing.
func (plan *Plan) Picture() *picture.Graph { return &plan.Graph.Picture }

// drawChains comes before the code is written, which refers to operators by their steps.
func (p *planning) drawChains() {
	d := &drawing{planning: p, routes: map[mailbox][]string{}, groups: map[frame]int{}, chains: map[*operator]int{}}
	p.drawing, d.graph = d, &picture.Graph{Groups: []picture.Group{{Kind: picture.Dataflow, Label: "dataflow " + p.plan.Name}}}
	var members [][]*operator
	for _, op := range d.operators {
		if !op.isDrawn() {
			continue
		}
		group := d.groupOf(op)
		if d.continuesChain(op, group) {
			d.chains[op] = d.chains[op.inputs[0].from.op]
		} else {
			d.chains[op], d.entries, members = len(d.graph.Chains), append(d.entries, op.inputs...), append(members, nil)
			d.graph.Chains = append(d.graph.Chains, picture.Chain{Group: group})
		}
		chain := d.chains[op]
		d.graph.Chains[chain].Steps, members[chain] = append(d.graph.Chains[chain].Steps, d.step(op)), append(members[chain], op)
	}
	for i, op := range slices.Concat(members...) {
		op.step = i
	}
}

// isDrawn is false for a stable block, which is a frame. It needs a box only for .failed to come from.
func (op *operator) isDrawn() bool {
	return op.crossing == 0 && (op.opens == nil || len(op.readers()) > 0)
}

// drawEdges completes the picture, once the loops are written.
func (d *drawing) drawEdges() picture.Graph {
	for _, n := range d.nodes {
		for _, l := range n.loops {
			for _, x := range l.exchanges {
				if to := (mailbox{n.fusion, x.to}); !slices.Contains(d.routes[to], x.about) {
					d.routes[to] = append(d.routes[to], x.about)
				}
			}
		}
	}
	for _, in := range d.entries {
		d.graph.Edges = append(d.graph.Edges, d.edge(in))
	}
	return *d.graph
}

func (d *drawing) continuesChain(op *operator, group int) bool {
	if len(op.inputs) != 1 || op.node != nil || op.relay != nil {
		return false
	}
	from := op.inputs[0].from
	chain, drawn := d.chains[from.op]
	readers := 0
	for _, out := range from.op.outputs {
		readers += len(out.readers)
	}
	return drawn && d.graph.Chains[chain].Group == group && from.isMain() && readers == 1
}

// isMain reports whether the operator's own name says all about which output this is.
func (out *output) isMain() bool {
	return out.op.hasMainOutput() && out == out.op.outputs[0] && (!out.op.kind.custom || len(out.op.outputs) == 1)
}

func (d *drawing) step(op *operator) picture.Step {
	step := picture.Step{
		Site: string(op.site()), Stream: op.name, Call: strings.TrimPrefix(op.quote(), op.name+" = "),
		Role: picture.Stateless, Summaries: op.summaries(),
	}
	switch {
	case op.opens != nil:
		step.Role, step.Call = picture.Stateful, "stable"
	case len(op.inputs) == 0:
		step.Role = picture.Input
	case !op.hasMainOutput():
		step.Role = picture.Sink
	case op.node != nil && slices.ContainsFunc(op.node.inputs, func(at int) bool { return op.node.locations[at].observed }):
		step.Role = picture.Stateful
	}
	if op.isExit() {
		step.Call = "end of " + op.kind.name
	} else if op.kind.variadic && len(op.call.Args) == 0 { // another name for a stream
		step.Call = op.inputs[0].from.subject()
	}
	if op.hasMainOutput() && op.outputs[0].isMain() {
		step.Type = d.describeStream(op.outputs[0])
		if len(op.inputs) > 0 && op.name == "" && step.Type == d.describeStream(op.inputs[0].from) {
			step.Type = ""
		}
	}
	return step
}

// describeStream gives the type of a stream's records, and how they are grouped.
func (s *goScope) describeStream(out *output) string {
	if out.record == nil {
		return ""
	}
	text := s.describe(out.record)
	if out.key != nil {
		text += ", keyed by " + s.describe(out.key)
	}
	if out.window != nil {
		text += ", in windows"
	}
	return text
}

// summaries gives all of a custom operator's paths, and those of another that advance time.
func (op *operator) summaries() (lines []string) {
	seen := map[string]bool{}
	for _, path := range op.paths {
		line, advances := "time", path.advance != lattice.Time{}
		if op.kind.custom {
			line = path.from.name + " → " + path.to.name
		}
		if advances {
			line += " + " + path.advance.In(op.scope.depth).String()
		}
		if (advances || op.kind.custom) && !seen[line] {
			seen[line], lines = true, append(lines, line)
		}
	}
	return lines
}

func (d *drawing) edge(in *input) picture.Edge {
	op, from := in.op, in.from.origin()
	var labels, exchanges []string
	if !from.isMain() {
		labels = append(labels, "."+from.name+": "+d.describeStream(from))
	}
	if len(op.inputs) > 1 && !op.kind.variadic {
		labels = append(labels, "to "+in.name)
	}
	boxes := in.mailboxes()
	for _, at := range boxes {
		for _, about := range d.routes[at] {
			if about != local.about && about != progressOnly && !slices.Contains(exchanges, about) {
				exchanges = append(exchanges, about)
			}
		}
	}
	return picture.Edge{
		From: d.chains[from.op], To: d.chains[op], Label: strings.Join(labels, ", "),
		Queued: len(boxes) > 0, Exchange: strings.Join(exchanges, "; "),
	}
}

// mailboxes gives the queues that records pass on their way into an operator, in order.
func (in *input) mailboxes() (boxes []mailbox) {
	add := func(n *node, locations []int) {
		for _, at := range locations {
			boxes = append(boxes, mailbox{n.fusion, at})
		}
	}
	op := in.op
	if before := in.from.op; before.crossing != 0 {
		boxes = before.inputs[0].mailboxes()
	}
	if op.crossing == enters {
		b := op.block.outermost()
		add(b.op.node, b.op.node.inputs[slices.Index(b.entries, op):][:1])
	}
	if op.relay != nil {
		add(op.relay, op.relay.inputs)
	}
	if n := op.node; n != nil && len(op.inputs) > 1 && len(n.inputs) == len(op.inputs) {
		add(n, n.inputs[in.index:][:1])
	} else if n != nil {
		add(n, n.inputs)
	}
	return boxes
}
