package planner

import (
	"slices"
	"strings"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/picture"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// drawing is a picture that is being put together.
type drawing struct {
	*planning
	graph  *picture.Graph
	routes map[int][]string // how records reach each location
	groups map[frame]int
	chains map[*operator]int
}

// frame is a block or, without one, a pipeline's body. Each use of a pipeline has its own.
type frame struct {
	within *expansion
	block  dsl.Statement
}

// Picture describes the plan for drawing.
func (plan *Plan) Picture() *picture.Graph {
	d := &drawing{planning: plan.planning, routes: map[int][]string{}, groups: map[frame]int{}, chains: map[*operator]int{}}
	d.graph = &picture.Graph{Groups: []picture.Group{{Kind: picture.Dataflow, Label: "dataflow " + plan.Name}}}
	for _, n := range d.nodes {
		for _, l := range n.loops {
			for _, x := range l.exchanges {
				if !slices.Contains(d.routes[x.to], x.about) {
					d.routes[x.to] = append(d.routes[x.to], x.about)
				}
			}
		}
	}
	var entries []*input
	for _, op := range d.operators {
		group := d.groupOf(op)
		if d.continuesChain(op, group) {
			d.chains[op] = d.chains[op.inputs[0].from.op]
		} else {
			d.chains[op], entries = len(d.graph.Chains), append(entries, op.inputs...)
			d.graph.Chains = append(d.graph.Chains, picture.Chain{Group: group})
		}
		chain := &d.graph.Chains[d.chains[op]]
		chain.Steps = append(chain.Steps, d.step(op))
	}
	for _, in := range entries {
		d.graph.Edges = append(d.graph.Edges, d.edge(in))
	}
	return d.graph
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

// groupOf goes by where the operator is written.
func (d *drawing) groupOf(op *operator) int {
	group, body := 0, d.decl.Body
	if use := op.within; use != nil {
		group, body = d.groupOf(use.entry), use.decl.Body
	}
	for statement := statementAt(body, op.pos().Offset); statement != nil; statement = statementAt(body, op.pos().Offset) {
		switch s := statement.(type) {
		case *dsl.Loop:
			group = d.group(frame{op.within, s}, picture.Group{Kind: picture.Loop, Label: "loop", Parent: group})
		case *dsl.Stable:
			group = d.group(frame{op.within, s}, picture.Group{Kind: picture.Stable, Label: quoteStable(s), Parent: group})
		}
		body = dsl.BodyOf(statement)
	}
	if op.expands != nil {
		return d.group(frame{within: op.expands}, picture.Group{Kind: picture.Pipeline, Label: "pipeline " + op.kind.name, Parent: group})
	}
	if op.isExit() {
		return d.groupOf(op.inputs[0].from.op.within.entry)
	}
	return group
}

// isExit reports whether the operator stands for a pipeline's "out".
func (op *operator) isExit() bool {
	if len(op.inputs) != 1 || op.inputs[0].from == nil {
		return false
	}
	inner := op.inputs[0].from.op.within
	return inner != nil && inner.entry.call == op.call
}

// statementAt gives the block's own statement at an offset, if there is a block and it has one.
func statementAt(block *dsl.Block, offset int) dsl.Statement {
	if block == nil {
		return nil
	}
	i, _ := slices.BinarySearchFunc(block.Statements, offset, func(s dsl.Statement, offset int) int { return s.Range().End.Offset - offset })
	if i < len(block.Statements) && block.Statements[i].Range().Pos.Offset <= offset {
		return block.Statements[i]
	}
	return nil
}

func (d *drawing) group(f frame, group picture.Group) int {
	if _, known := d.groups[f]; !known {
		d.groups[f], d.graph.Groups = len(d.graph.Groups), append(d.graph.Groups, group)
	}
	return d.groups[f]
}

func quoteStable(s *dsl.Stable) string {
	var options []string
	for _, arg := range s.Args {
		options = append(options, arg.Label.Value+": "+arg.Text.Value)
	}
	text := "stable"
	if len(options) > 0 {
		text += "(" + strings.Join(options, ", ") + ")"
	}
	if s.Name.Value != "" {
		return s.Name.Value + " = " + text
	}
	return text
}

func (d *drawing) step(op *operator) picture.Step {
	step := picture.Step{
		Site: string(op.site()), Stream: op.name, Call: strings.TrimPrefix(op.quote(), op.name+" = "),
		Role: picture.Stateless, Summaries: op.summaries(),
	}
	switch {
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
	op, from := in.op, in.from
	var labels, exchanges []string
	if !from.isMain() {
		labels = append(labels, "."+from.name+": "+d.describeStream(from))
	}
	if len(op.inputs) > 1 && !op.kind.variadic {
		labels = append(labels, "to "+in.name)
	}
	var locations []int
	if op.node != nil {
		if locations = op.node.inputs; len(op.inputs) > 1 && len(locations) == len(op.inputs) {
			locations = locations[in.index : in.index+1]
		}
	}
	if op.relay != nil {
		locations = slices.Concat(op.relay.inputs, locations)
	}
	for _, at := range locations {
		for _, about := range d.routes[at] {
			if about != local.about && about != progressOnly && !slices.Contains(exchanges, about) {
				exchanges = append(exchanges, about)
			}
		}
	}
	return picture.Edge{
		From: d.chains[from.op], To: d.chains[op], Label: strings.Join(labels, ", "),
		Queued: len(locations) > 0, Exchange: strings.Join(exchanges, "; "),
	}
}
