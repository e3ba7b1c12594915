package reach

import (
	"fmt"
	"slices"
	"strings"
)

// program writes a graph as a dataflow of custom operators.
type program struct {
	graph
	line int // in the data file
}

func (p program) name() string { return fmt.Sprintf("Line%d", p.line) }

func (p program) operator(n int) string { return fmt.Sprintf("%sNode%d", p.name(), n) }

// source gives the .df file. An empty stream, origin, is piped to every
// operator and reaches all its outputs, since a graph may have an output that
// no input reaches, or an input that nothing feeds.
func (p program) source() string {
	var operators, body strings.Builder
	for n, node := range p.Nodes {
		fmt.Fprintf(&operators, "operator %s {\n\tpiped -> %s\n", p.operator(n), strings.Join(node.allOutputs(), ", "))
		var inputs []string
		for i := range node.Inputs {
			operators.WriteString(node.summaryLines(i))
			stream := "origin"
			if senders := p.senders(port{n, i}); len(senders) > 0 {
				stream = fmt.Sprintf("into%d_%d", n, i)
				fmt.Fprintf(&body, "\t%s = origin | merge(%s)\n", stream, strings.Join(senders, ", "))
			}
			inputs = append(inputs, fmt.Sprintf("i%d: %s", i, stream))
		}
		operators.WriteString("}\n\n")
		fmt.Fprintf(&body, "\tn%d = origin | %s(%s)\n", n, p.operator(n), strings.Join(inputs, ", "))
		for o := range node.Outputs {
			fmt.Fprintf(&body, "\t%s | discard()\n", port{n, o}.output())
		}
	}
	return fmt.Sprintf("package main\n\n%sdataflow %s() time(x, y) {\n\torigin = input([]bool{})\n%s}\n", &operators, p.name(), &body)
}

// handlers gives the operators' Go types, which are never run.
func (p program) handlers() string {
	var code strings.Builder
	fmt.Fprintf(&code, "package main\n\nimport %q\n", module+"/runtime/flow")
	for n, node := range p.Nodes {
		handler := func(name string, outputs []string) {
			fmt.Fprintf(&code, "func (%s) %s(*flow.Op, bool%s) {}\n", p.operator(n), name, strings.Repeat(", *flow.Out[bool]", len(outputs)))
		}
		fmt.Fprintf(&code, "\ntype %s struct{}\n", p.operator(n))
		handler("Piped", node.allOutputs())
		for i := range node.Inputs {
			handler(fmt.Sprintf("I%d", i), node.outputsOf(i))
		}
	}
	return code.String()
}

func (g graph) senders(to port) (streams []string) {
	for _, edge := range g.Edges {
		if edge.To == to && !slices.Contains(streams, edge.From.output()) {
			streams = append(streams, edge.From.output())
		}
	}
	return streams
}

func (n node) allOutputs() (names []string) {
	for o := range n.Outputs {
		names = append(names, fmt.Sprintf("o%d", o))
	}
	return names
}

func (n node) outputsOf(input int) (names []string) {
	for _, s := range n.Summaries {
		if s.In == input {
			names = append(names, n.allOutputs()[s.Out])
		}
	}
	return names
}

func (n node) summaryLines(input int) (lines string) {
	for _, s := range n.Summaries {
		for _, advance := range s.Advance {
			if s.In == input {
				lines += fmt.Sprintf("\ti%d -> o%d + (%d, %d)\n", input, s.Out, advance[0], advance[1])
			}
		}
	}
	if lines == "" {
		return fmt.Sprintf("\ti%d ->\n", input)
	}
	return lines
}
