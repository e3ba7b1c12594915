// Package picture draws a dataflow as SVG, or describes it to Graphviz or Mermaid.
//
// It imports only the standard library, and a [Graph] is plain data, so a
// running program can draw itself. In every format, a graph's text stays text.
package picture

import (
	"strings"
	"unicode"
)

// Graph is a dataflow to draw.
type Graph struct {
	// Groups starts with the dataflow itself. Each other follows its parent.
	Groups []Group
	Chains []Chain
	Edges  []Edge
}

// Group is a frame around some chains and other groups. It must not be empty.
type Group struct {
	Kind   GroupKind
	Label  string
	Parent int // an index in Groups
}

// GroupKind says what a group stands for. It is also its class in SVG.
type GroupKind string

// The kinds of group.
const (
	Dataflow GroupKind = "dataflow"
	Loop     GroupKind = "loop"
	Stable   GroupKind = "stable"
	Pipeline GroupKind = "pipeline"
)

// Chain is a straight run of fused operators. Edges enter its first and leave its last.
type Chain struct {
	Group int // an index in Groups
	Steps []Step
}

// Step is one operator.
type Step struct {
	Site      string // "FILE:LINE:COL: operator", as the runtime names it
	Stream    string // the name of its output, if that has one
	Call      string
	Type      string   // of the records that it gives, if worth saying
	Summaries []string // what it does to time
	Role      Role
	// Blanks is how many lines of SVG are left for a page to fill, each of [BlankColumns].
	Blanks int
}

// BlankColumns is how many characters fit on a line that a step leaves blank.
const BlankColumns = 41

// Role says what part an operator plays. It is also its class in SVG.
type Role string

// The roles of an operator.
const (
	Input     Role = "input"
	Stateless Role = "stateless"
	Stateful  Role = "stateful"
	Sink      Role = "sink"
)

var roles = []Role{Input, Stateless, Stateful, Sink}

// Edge leads from one chain to another.
type Edge struct {
	From, To int // indexes in Chains
	Label    string
	// Queued is false if both ends are fused into one loop.
	Queued bool
	// Exchange says how records pick their worker, if they can change worker.
	Exchange string
}

// Colours of the three formats.
var (
	fills = map[Role]string{Input: "#dcf5e3", Stateless: "#ffffff", Stateful: "#dde9fb", Sink: "#ececf0"}
	tints = map[GroupKind]struct{ fill, stroke string }{
		Loop: {"#f7f3fe", "#7c53c4"}, Stable: {"#effaf8", "#0f7b6c"}, Pipeline: {"#f8f8f9", "#6a717c"},
	}
)

const (
	ink         = "#1f2530"
	faintInk    = "#5c6573"
	exchangeInk = "#b4500a"
)

// caption is a line of text, and its class in SVG.
type caption struct{ class, text string }

func (s Step) heading() string {
	if s.Stream != "" {
		return s.Stream + " = " + s.Call
	}
	return s.Call
}

func (s Step) captions() []caption {
	all := []caption{{"call", s.heading()}, {"type", s.Type}}
	for _, summary := range s.Summaries {
		all = append(all, caption{"summary", summary})
	}
	return shown(all...)
}

func (e Edge) captions() []caption {
	return shown(caption{"type", e.Label}, caption{"route", e.Exchange})
}

func shown(all ...caption) (kept []caption) {
	for _, c := range all {
		if c.text = shorten(c.text); c.text != "" {
			kept = append(kept, c)
		}
	}
	return kept
}

// shorten fits text on a line.
func shorten(text string) string {
	const most = 56
	runes := []rune(printable(text))
	if len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return string(runes)
}

// printable leaves out line breaks, and what XML forbids or a reader would not see.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, strings.Join(strings.Fields(text), " "))
}

// members gives the chains and the groups that are directly in each group.
func (g *Graph) members() (chains, groups [][]int) {
	chains, groups = make([][]int, len(g.Groups)), make([][]int, len(g.Groups))
	for i, chain := range g.Chains {
		chains[chain.Group] = append(chains[chain.Group], i)
	}
	for i := 1; i < len(g.Groups); i++ {
		groups[g.Groups[i].Parent] = append(groups[g.Groups[i].Parent], i)
	}
	return chains, groups
}
