package picture_test

import (
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/picture"
)

type element struct {
	XMLName  xml.Name
	Class    string    `xml:"class,attr"`
	Path     string    `xml:"d,attr"`
	X        float64   `xml:"x,attr"`
	Y        float64   `xml:"y,attr"`
	Width    string    `xml:"width,attr"`
	Height   string    `xml:"height,attr"`
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

func draw(t *testing.T, g *picture.Graph) []element {
	t.Helper()
	svg, err := g.SVG()
	return parse(t, svg, err)
}

func parse(t *testing.T, svg []byte, err error) (all []element) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	all = make([]element, 1)
	if err := xml.Unmarshal(svg, &all[0]); err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].Children...)
	}
	return all
}

type rectangle struct{ left, top, right, bottom float64 }

func number(text string) float64 {
	n, _ := strconv.ParseFloat(text, 64)
	return n
}

func rectangles(all []element, class string) (found []rectangle) {
	for _, e := range all {
		if strings.HasPrefix(e.Class, class) {
			found = append(found, rectangle{e.X, e.Y, e.X + number(e.Width), e.Y + number(e.Height)})
		}
	}
	return found
}

// overlaps allows for rounding.
func (r rectangle) overlaps(o rectangle) bool {
	return r.left+1 < o.right && o.left+1 < r.right && r.top+1 < o.bottom && o.top+1 < r.bottom
}

func (r rectangle) holds(o rectangle) bool {
	return r.left <= o.left && o.right <= r.right && r.top <= o.top && o.bottom <= r.bottom
}

// trace gives points along a path.
func trace(path string) (points []rectangle) {
	var x, y float64
	for _, command := range regexp.MustCompile(`[A-Z][^A-Z]+`).FindAllString(path, -1) {
		var n []float64
		for field := range strings.FieldsSeq(command[1:]) {
			n = append(n, number(field))
		}
		switch command[0] {
		case 'M':
			x, y, n = n[0], n[1], slices.Repeat(n, 3)
		case 'V':
			n = []float64{x, y, x, n[0], x, n[0]}
		}
		for step := range 21 {
			t := float64(step) / 20
			along := func(a, b, c, d float64) float64 { return (1-t)*(1-t)*((1-t)*a+3*t*b) + t*t*(3*(1-t)*c+t*d) }
			px, py := along(x, n[0], n[2], n[4]), along(y, n[1], n[3], n[5])
			points = append(points, rectangle{px, py, px, py})
		}
		x, y = n[4], n[5]
	}
	return points
}

func randomGraph(random *rand.Rand) *picture.Graph {
	g := new(picture.Graph)
	text := func() string { return strings.Repeat("x", random.IntN(30)) }
	for i := range 1 + random.IntN(5) {
		g.Groups = append(g.Groups, picture.Group{Kind: picture.Loop, Label: text(), Parent: random.IntN(max(i, 1))})
	}
	for i := range len(g.Groups) + random.IntN(12) {
		steps := slices.Repeat([]picture.Step{{Call: "f" + text(), Type: text(), Role: picture.Stateless}}, 1+random.IntN(3))
		g.Chains = append(g.Chains, picture.Chain{Group: i % len(g.Groups), Steps: steps})
	}
	for range random.IntN(2*len(g.Chains) + 1) {
		g.Edges = append(g.Edges, picture.Edge{From: random.IntN(len(g.Chains)), To: random.IntN(len(g.Chains)), Label: text()})
	}
	return g
}

func TestNothingIsDrawnOverAChain(t *testing.T) {
	for seed := range uint64(300) {
		g := randomGraph(rand.New(rand.NewPCG(seed, 0)))
		all := draw(t, g)
		cards, frames := rectangles(all, "card"), rectangles(all, "frame")
		for i, card := range cards {
			if slices.ContainsFunc(cards[:i], card.overlaps) {
				t.Errorf("seed %d: chain %d overlaps another", seed, i)
			}
			inside := map[int]bool{}
			for group := g.Chains[i].Group; group > 0; group = g.Groups[group].Parent {
				inside[group] = true
			}
			for j, frame := range frames {
				if frame.holds(card) != inside[j+1] || frame.overlaps(card) != inside[j+1] {
					t.Errorf("seed %d: chain %d is on the wrong side of frame %d", seed, i, j+1)
				}
			}
		}
		edges := slices.DeleteFunc(all, func(e element) bool { return e.Class != "edge" || len(e.Children) < 2 })
		if len(cards) != len(g.Chains) || len(edges) != len(g.Edges) {
			t.Fatalf("seed %d: drew %d of %d chains and %d of %d edges", seed, len(cards), len(g.Chains), len(edges), len(g.Edges))
		}
		for i, edge := range edges {
			if problem := checkEdge(trace(edge.Children[len(edge.Children)-2].Path), g.Edges[i], cards); problem != "" {
				t.Errorf("seed %d: edge %d %s", seed, i, problem)
			}
		}
	}
}

func checkEdge(points []rectangle, edge picture.Edge, cards []rectangle) string {
	from, to := cards[edge.From], cards[edge.To]
	switch {
	case !(rectangle{from.left, from.bottom - 1, from.right, from.bottom + 1}).holds(points[0]):
		return "starts away from its source"
	case !(rectangle{to.left, to.top - 8, to.right, to.top}).holds(points[len(points)-1]):
		return "ends away from its target"
	case slices.ContainsFunc(points, func(p rectangle) bool { return slices.ContainsFunc(cards, p.overlaps) }):
		return "runs through a chain"
	}
	return ""
}

func TestTextStaysText(t *testing.T) {
	const written, shown = "\"]<b a='1'>&lt;\x00\n\\N`$$`#1;", "\"]<b a='1'>&lt;\uFFFD \\N`$$`#1;"
	g := &picture.Graph{
		Groups: []picture.Group{{Label: "name" + written}, {Kind: picture.Stable, Label: "group" + written}},
		Chains: []picture.Chain{{Group: 1, Steps: []picture.Step{{Site: written, Call: "call" + written, Type: "type" + written, Summaries: []string{"summary" + written}}}}},
		Edges:  []picture.Edge{{Label: "label" + written, Exchange: "exchange" + written}},
	}
	var texts []string
	for _, e := range draw(t, g) {
		if texts = append(texts, e.Text); e.XMLName.Local == "b" {
			t.Error("text became an element")
		}
	}
	for _, field := range []string{"name", "group", "call", "type", "summary", "label", "exchange"} {
		if !slices.Contains(texts, field+shown) {
			t.Errorf("the SVG lacks the %s as written", field)
		}
		if want := field + "&#34;]&lt;b a=&#39;1&#39;&gt;&amp;lt;\uFFFD \\\\N`$$`#1;"; !strings.Contains(string(g.DOT()), want) {
			t.Errorf("the DOT lacks %s", want)
		}
		if want := field + "#34;#93;#60;b a=#39;1#39;#62;#38;lt#59;#65533; #92;N#96;#36;#36;#96;#35;1#59;"; field != "name" && !strings.Contains(string(g.Mermaid()), want) {
			t.Errorf("the Mermaid lacks %s", want)
		}
	}
}

func TestTooTangled(t *testing.T) {
	g := &picture.Graph{Groups: make([]picture.Group, 1)}
	const n = 10_000
	for i := range n {
		g.Chains = append(g.Chains, picture.Chain{Steps: []picture.Step{{Call: "f"}}})
		g.Edges = append(g.Edges, picture.Edge{From: max(i-1, 0), To: i})
	}
	if _, err := g.SVG(); err != nil {
		t.Errorf("a long line: %v", err)
	}
	for i := range n {
		g.Edges = append(g.Edges, picture.Edge{From: i, To: n - 1})
	}
	if _, err := g.SVG(); err == nil || !strings.Contains(err.Error(), fmt.Sprint(picture.MaxBends)) {
		t.Errorf("got %v, want the limit", err)
	}
}

func TestBareSVGLeavesRoomInEachBox(t *testing.T) {
	g := &picture.Graph{
		Groups: []picture.Group{{Kind: picture.Dataflow}},
		Chains: []picture.Chain{{Steps: []picture.Step{{Call: "a", Role: picture.Input, Blanks: 2}, {Call: "b", Role: picture.Sink}}}},
	}
	svg, err := g.BareSVG()
	all := parse(t, svg, err)
	box, blanks := rectangles(all, "input")[0], rectangles(all, "blank")
	if len(blanks) != 2 || blanks[1].top >= box.bottom || box.right-blanks[1].left < picture.BlankColumns*6.6 {
		t.Errorf("the box is %v, and its blank lines start at %v", box, blanks)
	}
	if strings.Contains(string(svg), "style") || len(rectangles(all, "edge")) > 0 {
		t.Errorf("it has a style or a legend:\n%s", svg)
	}
}
