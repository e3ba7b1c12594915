package picture

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"strings"
)

const (
	margin       = 12
	titleHeight  = 18
	legendHeight = 56
	legendWidth  = 400
)

// SVG lays the graph out and draws it, with its name and a legend. The result is a file, and
// can also go inside a page: it has no script, no id and no link, and its styles apply to it alone.
//
// Each operator is an element of class "step" with its Site in data-site, and
// each edge one of class "edge" with the sites at its ends in data-from and data-to.
func (g *Graph) SVG() ([]byte, error) {
	l, err := g.layOut()
	if err != nil {
		return nil, err
	}
	c, whole := new(canvas), l.levels[0].box
	name := caption{"call", shorten(g.Groups[0].Label)}
	drawn := whole.left + whole.right
	width := math.Ceil(max(drawn, legendWidth, name.width()) + 2*margin)
	height := math.Ceil(titleHeight + whole.height + legendHeight + 2*margin)
	c.open(width, height)
	c.printf(`<title>%s</title>`, escape(g.Groups[0].Label))
	c.printf("<style>\n%s</style>", Style())
	c.printf(`<rect width="100%%" height="100%%" fill="#ffffff"/>`)
	c.text(point{margin, margin}, name, name.text)
	c.graph(g, l, point{(width - drawn) / 2, margin + titleHeight})
	c.legend(point{(width - legendWidth) / 2, height - margin - legendHeight + titleHeight})
	c.printf(`</svg>`)
	return c.Bytes(), nil
}

// BareSVG is [Graph.SVG] without the name, legend, background and [Style], for a page that has its own.
// Its steps, edges and frames come in the graph's order, which tells apart the uses of a pipeline.
func (g *Graph) BareSVG() ([]byte, error) {
	l, err := g.layOut()
	if err != nil {
		return nil, err
	}
	c, whole := new(canvas), l.levels[0].box
	c.open(math.Ceil(whole.left+whole.right+2*margin), math.Ceil(whole.height+2*margin))
	c.graph(g, l, point{margin, margin})
	c.printf(`</svg>`)
	return c.Bytes(), nil
}

type canvas struct{ bytes.Buffer }

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(&c.Buffer, format+"\n", args...) }

func escape(text string) string { return html.EscapeString(printable(text)) }

func (c *canvas) open(width, height float64) {
	c.printf(`<svg xmlns="http://www.w3.org/2000/svg" class="dfgen" role="img" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f">`, width, height)
}

func (c *canvas) graph(g *Graph, l *layout, corner point) {
	c.printf(`<g transform="translate(%.1f %.0f)">`, corner.x, corner.y)
	for i, in := range l.levels[1:] {
		c.rect("frame "+string(g.Groups[i+1].Kind), in.origin, in.box.left+in.box.right, in.box.height, 10)
	}
	for i, edge := range g.Edges {
		c.edge(g, edge, l.edges[i])
	}
	for i, chain := range g.Chains {
		c.chain(chain, l.levels[chain.Group].corner(l.chains[i]))
	}
	for i, in := range l.levels[1:] {
		c.frameTitle(g.Groups[i+1], in.origin)
	}
	c.printf(`</g>`)
}

func (c *canvas) rect(class string, corner point, width, height float64, radius int) {
	c.printf(`<rect class="%s" x="%.1f" y="%.1f" width="%.1f" height="%.1f" rx="%d"/>`, escape(class), corner.x, corner.y, width, height, radius)
}

// text writes a line below a point, with its start in bold, and gives the point for the next.
func (c *canvas) text(corner point, line caption, bold string) point {
	content := html.EscapeString(line.text)
	if rest, found := strings.CutPrefix(line.text, bold); found && bold != "" && line.class == "call" {
		content = "<tspan>" + html.EscapeString(bold) + "</tspan>" + html.EscapeString(rest)
	}
	c.printf(`<text class="%s" x="%.1f" y="%.1f">%s</text>`, line.class, corner.x, corner.y+line.size(), content)
	return point{corner.x, corner.y + line.size() + lineSpacing}
}

func (c *canvas) chain(chain Chain, corner point) {
	width, height := chain.size()
	top := corner
	for _, step := range chain.Steps {
		_, stepHeight := step.size()
		c.printf(`<g class="step" data-site="%s"><title>%[1]s&#10;%s&#10;%s</title>`, escape(step.Site), escape(step.heading()), escape(step.Type))
		c.rect(string(step.Role), top, width, stepHeight, 0)
		next := point{top.x + cardPadding, top.y + stepPadding}
		for _, line := range step.captions() {
			next = c.text(next, line, step.Stream)
		}
		for range step.Blanks {
			next = c.text(next, caption{class: "blank"}, "")
		}
		c.printf(`</g>`)
		top.y += stepHeight
	}
	c.rect("card", corner, width, height, 2)
}

func (c *canvas) frameTitle(group Group, corner point) {
	title, tab := group.title(), point{corner.x + framePadding/2, corner.y - titleHeight/2}
	c.printf(`<g><title>%s</title>`, escape(group.Label))
	c.rect("tab "+string(group.Kind), tab, title.width()+framePadding, titleHeight, titleHeight/2)
	c.text(point{tab.x + framePadding/2, tab.y + 1.5}, title, "")
	c.printf(`</g>`)
}

func (e Edge) class() string {
	switch {
	case e.Exchange != "":
		return "edge queued exchange"
	case e.Queued:
		return "edge queued"
	}
	return "edge"
}

func (c *canvas) edge(g *Graph, edge Edge, wires []*wire) {
	from, to := g.Chains[edge.From].Steps, g.Chains[edge.To].Steps
	c.printf(`<g class="%s" data-from="%s" data-to="%s">`, edge.class(), escape(from[len(from)-1].Site), escape(to[0].Site))
	var route []waypoint
	for _, w := range wires {
		route = append(route, w.route()...)
		if w.labelled != nil {
			next := w.labelCorner()
			for _, line := range w.captions {
				next = c.text(next, line, "")
			}
		}
	}
	tip := route[len(route)-1]
	c.printf(`<path d="%s"/>`, curve(route))
	c.printf(`<polygon points="%.1f,%.1f %.1f,%.1[2]f %.1[4]f,%.1f"/></g>`, tip.x-4, tip.y, tip.x+4, tip.x, tip.y+arrowLength)
}

func curve(route []waypoint) string {
	var d strings.Builder
	fmt.Fprintf(&d, "M%.1f %.1f", route[0].x, route[0].y)
	for i, to := range route[1:] {
		from := route[i]
		pull := math.Abs(to.y-from.y) * 0.6
		if from.heading != to.heading {
			pull = turnDepth
		}
		if math.Abs(to.x-from.x) >= 0.05 {
			fmt.Fprintf(&d, "C%.1f %.1f %.1f %.1f %.1f %.1f", from.x, from.y+from.heading*pull, to.x, to.y-to.heading*pull, to.x, to.y)
		} else if to.y != from.y {
			fmt.Fprintf(&d, "V%.1f", to.y)
		}
	}
	return d.String()
}

func (c *canvas) legend(corner point) {
	const swatch = 24
	label := func(at point, text string) {
		c.text(point{at.x + swatch + labelOffset, at.y}, caption{"key", text}, "")
	}
	for i, role := range roles {
		at := point{corner.x + float64(i)*legendWidth/4, corner.y}
		c.rect(string(role), at, swatch, 14, 2)
		label(at, string(role))
	}
	for i, edge := range []Edge{{Label: "fused"}, {Label: "queue", Queued: true}, {Label: "exchange", Exchange: "any"}} {
		at := point{corner.x + float64(i)*legendWidth/4, corner.y + 20}
		c.printf(`<g class="%s"><path d="M%.1f %.1fh%d"/></g>`, edge.class(), at.x, at.y+7, swatch)
		label(at, edge.Label)
	}
}
