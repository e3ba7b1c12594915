package live

import (
	"slices"
	"sync"

	"github.com/dfgen/dfgen/picture"
	"github.com/dfgen/dfgen/runtime/flow"
)

// figureLines is how many lines of figures the page writes in an operator's box.
const figureLines = 2

// drawing is the part of a report that stays the same throughout a run.
type drawing struct {
	SVG     string `json:"svg,omitempty"`
	Problem string `json:"problem,omitempty"` // why there is no SVG
	Columns int    `json:"columns"`           // of a line of figures
	Steps   []step `json:"steps"`
	// Edges has the indexes in Steps of each edge's ends.
	Edges [][2]int `json:"edges"`
}

type step struct {
	ID     string       `json:"id"`
	Stream string       `json:"stream,omitempty"`
	Call   string       `json:"call"`
	Role   picture.Role `json:"role"`
	Fused  bool         `json:"fused,omitempty"`
}

// drawings keeps the last drawing, since a big graph takes a while to lay out.
type drawings struct {
	mutex   sync.Mutex
	picture *picture.Graph
	last    *drawing
}

func (d *drawings) of(status *flow.Status) *drawing {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.picture != status.Picture && status.Picture != nil {
		d.picture, d.last = status.Picture, draw(*status.Picture, status.Operators)
	}
	return d.last
}

func draw(g picture.Graph, operators []flow.OperatorStatus) *drawing {
	d := &drawing{Columns: picture.BlankColumns, Edges: [][2]int{}}
	var starts []int // in d.Steps, of each chain and of their end
	g.Chains = slices.Clone(g.Chains)
	for c := range g.Chains {
		steps := slices.Clone(g.Chains[c].Steps)
		g.Chains[c].Steps, starts = steps, append(starts, len(d.Steps))
		for i, s := range steps {
			op := &operators[len(d.Steps)]
			if !op.Fused {
				steps[i].Blanks = figureLines
			}
			steps[i].Type = "" // the room is better spent on figures
			d.Steps = append(d.Steps, step{op.ID, s.Stream, s.Call, s.Role, op.Fused})
		}
	}
	starts = append(starts, len(d.Steps))
	for _, edge := range g.Edges {
		d.Edges = append(d.Edges, [2]int{starts[edge.From+1] - 1, starts[edge.To]})
	}
	svg, err := g.BareSVG()
	if d.SVG = string(svg); err != nil {
		d.Problem = err.Error()
	}
	return d
}
