package picture

import (
	"fmt"
	"html"
	"strings"
	"unicode"
)

// nest calls enter for each group, then chain for what is in it, and then leave.
func (g *Graph) nest(enter, chain func(index int, indent string), leave func(indent string)) {
	chains, groups := g.members()
	var visit func(group int, indent string)
	visit = func(group int, indent string) {
		for _, i := range chains[group] {
			chain(i, indent)
		}
		for _, i := range groups[group] {
			enter(i, indent)
			visit(i, indent+"\t")
			leave(indent)
		}
	}
	visit(0, "\t")
}

func joined(captions []caption, quote func(string) string, separator string) string {
	lines := make([]string, len(captions))
	for i, line := range captions {
		lines[i] = quote(line.text)
	}
	return strings.Join(lines, separator)
}

// quoteDOT escapes text for an HTML-like label, in which Graphviz still expands "\N".
func quoteDOT(text string) string { return strings.ReplaceAll(html.EscapeString(text), `\`, `\\`) }

// DOT describes the graph in the language of Graphviz.
func (g *Graph) DOT() []byte {
	const lineEnd = `<br align="left"/>`
	c := new(canvas)
	c.printf("digraph {")
	c.printf("\tgraph [fontname=monospace, fontsize=12, labelloc=t, labeljust=l, label=<%s>]", quoteDOT(shorten(g.Groups[0].Label)))
	c.printf("\tnode [fontname=monospace, fontsize=11, shape=plain]")
	c.printf("\tedge [fontname=monospace, fontsize=10, color=%q]", faintInk)
	g.nest(func(i int, indent string) {
		tint := tints[g.Groups[i].Kind]
		c.printf("%ssubgraph cluster%d {", indent, i)
		c.printf("%s\tgraph [label=<%s>, color=%q, bgcolor=%q]", indent, quoteDOT(g.Groups[i].title().text), tint.stroke, tint.fill)
	}, func(i int, indent string) {
		c.printf(`%schain%d [label=<<table border="0" cellborder="1" cellspacing="0" cellpadding="4" color=%q>`, indent, i, faintInk)
		for _, step := range g.Chains[i].Steps {
			c.printf("%s\t<tr><td align=\"left\" bgcolor=%q>%s%s</td></tr>", indent, fills[step.Role], joined(step.captions(), quoteDOT, lineEnd), lineEnd)
		}
		c.printf("%s</table>>]", indent)
	}, func(indent string) { c.printf("%s}", indent) })
	for _, edge := range g.Edges {
		var attributes []string
		if label := joined(edge.captions(), quoteDOT, "<br/>"); label != "" {
			attributes = append(attributes, "label=<"+label+">")
		}
		if edge.Queued {
			attributes = append(attributes, "style=dashed, penwidth=2")
		}
		if edge.Exchange != "" {
			attributes = append(attributes, fmt.Sprintf("color=%q, fontcolor=%[1]q", exchangeInk))
		}
		c.printf("\tchain%d -> chain%d [%s]", edge.From, edge.To, strings.Join(attributes, ", "))
	}
	c.printf("}")
	return c.Bytes()
}

// quoteMermaid writes as a number each character that Mermaid, Markdown or HTML might act on.
func quoteMermaid(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,=()+", r) {
			quoted.WriteRune(r)
		} else {
			fmt.Fprintf(&quoted, "#%d;", r)
		}
	}
	return quoted.String()
}

// Mermaid describes the graph as a Mermaid flowchart.
func (g *Graph) Mermaid() []byte {
	c := new(canvas)
	c.printf("flowchart TB")
	g.nest(func(i int, indent string) {
		c.printf(`%ssubgraph group%d ["%s"]`, indent, i, quoteMermaid(g.Groups[i].title().text))
	}, func(i int, indent string) {
		var lines []caption
		for _, step := range g.Chains[i].Steps {
			lines = append(lines, step.captions()...)
		}
		c.printf(`%schain%d["%s"]:::%s`, indent, i, joined(lines, quoteMermaid, "<br>"), quoteMermaid(string(g.Chains[i].Steps[0].Role)))
	}, func(indent string) { c.printf("%send", indent) })
	for _, edge := range g.Edges {
		arrow := "-->"
		if edge.Queued {
			arrow = "-.->"
		}
		if label := joined(edge.captions(), quoteMermaid, "<br>"); label != "" {
			arrow += `|"` + label + `"|`
		}
		c.printf("\tchain%d %s chain%d", edge.From, arrow, edge.To)
	}
	for _, role := range roles {
		c.printf("\tclassDef %s fill:%s,stroke:%s,color:%s", role, fills[role], faintInk, ink)
	}
	for i, group := range g.Groups[1:] {
		c.printf("\tstyle group%d fill:%s,stroke:%s,color:%s", i+1, tints[group.Kind].fill, tints[group.Kind].stroke, ink)
	}
	return c.Bytes()
}
