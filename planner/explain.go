package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// Explanation describes a plan, for people and as JSON.
type Explanation struct {
	Name    string   `json:"name"`
	Streams []Stream `json:"streams"`
	Loops   []Loop   `json:"loops"`
	Table   []Row    `json:"table"`
	Reach   []Reach  `json:"reach"`
	// ReachOmitted says which limit Reach would pass, if it is empty for that reason.
	ReachOmitted string `json:"reachOmitted,omitempty"`
}

// Stream is an output that is read, with its inferred types.
type Stream struct {
	Name   string `json:"name"`
	Record string `json:"record"`
	Key    string `json:"key,omitempty"`
}

// Loop is one fused loop.
type Loop struct {
	From      string     `json:"from"`
	Operators []string   `json:"operators"`
	Exchanges []Exchange `json:"exchanges"`
}

// Exchange is where a loop sends records, and how.
type Exchange struct {
	To  string `json:"to"`
	How string `json:"how"`
}

// Row is a row of the reachability table: what holds back one frontier.
type Row struct {
	At     string   `json:"at"`
	HeldBy []string `json:"heldBy"`
}

// Reach has the minimal summaries from an output to an input, before fusion.
// A summary is what is added to each of the input's coordinates.
type Reach struct {
	From      string     `json:"from"`
	To        string     `json:"to"`
	Summaries [][]uint64 `json:"summaries"`
	// Kept is there if a path leaves a loop. For each summary, it has the number
	// of coordinates that survive; the others start again from zero.
	Kept []int `json:"kept,omitempty"`
}

// Explain describes the plan.
func (plan *Plan) Explain() *Explanation {
	p := plan.planning
	e := &Explanation{Name: plan.Name, Streams: []Stream{}, Loops: []Loop{}, Table: []Row{}}
	e.Reach, e.ReachOmitted = p.explainReach()
	for _, op := range p.operators {
		for _, out := range op.outputs {
			if len(out.readers) == 0 || op.crossing != 0 {
				continue
			}
			stream := Stream{Name: out.label(), Record: p.describe(out.record)}
			if out.key != nil {
				stream.Key = p.describe(out.key)
			}
			e.Streams = append(e.Streams, stream)
		}
	}
	for _, n := range p.nodes {
		for _, l := range n.loops {
			e.Loops = append(e.Loops, l.explain())
		}
	}
	e.addRows(&plan.Graph.Table)
	for _, inner := range plan.Graph.Stable {
		e.addRows(&inner.Table)
	}
	return e
}

func (e *Explanation) addRows(table *progress.Table) {
	for _, row := range table.Rows {
		explained := Row{At: table.Ports[row.At].Name}
		for _, path := range row.Counts {
			explained.HeldBy = append(explained.HeldBy, DescribePath(table, row, path))
		}
		for _, path := range row.Frontiers {
			explained.HeldBy = append(explained.HeldBy, "the frontier at "+DescribePath(table, row, path))
		}
		e.Table = append(e.Table, explained)
	}
}

// DescribePath gives a path's source and what it does to a time, as in "next.out + (0, 1)".
func DescribePath(table *progress.Table, row progress.Row, path progress.Path) string {
	from := table.Ports[path.From]
	text := from.Name
	if path.Keep < from.Depth {
		text += ", out of its loop"
	}
	if path.Add != (lattice.Time{}) {
		text += " + " + path.Add.In(table.Ports[row.At].Depth).String()
	}
	return text
}

func (l *loop) explain() Loop {
	explained := Loop{From: l.source, Operators: []string{}, Exchanges: []Exchange{}}
	for _, op := range l.operators {
		explained.Operators = append(explained.Operators, op.quote())
	}
	for _, x := range l.exchanges {
		explained.Exchanges = append(explained.Exchanges, Exchange{l.node.locations[x.to].Name, x.about})
	}
	return explained
}

// explainReach is quadratic in the number of operators. Unlike the table it
// looks past every frontier, so its antichains can be far wider.
func (p *planning) explainReach() (all []Reach, omitted string) {
	outputs, labels := make([]*output, len(p.ports.depths)), make([]string, len(p.ports.depths))
	var inputs []*input
	for _, op := range p.operators {
		inputs = append(inputs, op.inputs...)
		for _, out := range op.outputs {
			if out.record != nil {
				outputs[out.port], labels[out.port] = out, out.label()
			}
		}
	}
	all = []Reach{}
	total := 0
	for _, in := range inputs {
		label := in.label()
		sources, ok := p.ports.upstream(in.port, MaxAntichain, func(int) bool { return false })
		if !ok {
			return []Reach{}, fmt.Sprintf("more than %d incomparable summaries lead from one port to %s", MaxAntichain, label)
		}
		for _, source := range sources {
			if out := outputs[source.port]; out != nil {
				all = append(all, describeReach(Reach{From: labels[out.port], To: label}, out, in, source.summaries))
				total += len(source.summaries)
			}
		}
		if total > MaxReach {
			return []Reach{}, fmt.Sprintf("there are more than %d summaries", MaxReach)
		}
	}
	slices.SortStableFunc(all, func(a, b Reach) int { return cmp.Compare(a.From, b.From) })
	return all, ""
}

func describeReach(reach Reach, from *output, to *input, summaries lattice.Summaries) Reach {
	for _, summary := range summaries {
		reach.Summaries = append(reach.Summaries, summary.Add.Coords(to.op.scope.depth))
		reach.Kept = append(reach.Kept, summary.Keep)
	}
	if slices.Min(reach.Kept) == from.scope.depth {
		reach.Kept = nil
	}
	return reach
}

// String gives the streams, loops and table as text.
func (e *Explanation) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "dataflow %s\n\nstreams\n", e.Name)
	for _, stream := range e.Streams {
		if fmt.Fprintf(&text, "  %s: %s", stream.Name, stream.Record); stream.Key != "" {
			fmt.Fprintf(&text, ", keyed by %s", stream.Key)
		}
		text.WriteByte('\n')
	}
	text.WriteString("\nfused loops\n")
	for _, loop := range e.Loops {
		fmt.Fprintf(&text, "  from %s\n", loop.From)
		for _, op := range loop.Operators {
			fmt.Fprintf(&text, "    | %s\n", op)
		}
		for _, x := range loop.Exchanges {
			fmt.Fprintf(&text, "    exchange -> %s: %s\n", x.To, x.How)
		}
	}
	text.WriteString("\nreachability table\n")
	for _, row := range e.Table {
		fmt.Fprintf(&text, "  %s is held back by\n    %s\n", row.At, strings.Join(row.HeldBy, "\n    "))
	}
	return text.String()
}
