package flow

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dfgen/dfgen/picture"
	"github.com/dfgen/dfgen/runtime/engine"
)

// atlas turns what the engine knows of its nodes into what users know of their operators.
type atlas struct {
	graph *engine.Graph
	stops []stop // by step of the picture
	legs  map[[2]int][]int
}

// stop is one operator.
type stop struct {
	picture.Step
	id, file, place, kind string
	line                  int
	node                  *engine.NodeSpec // nil if it is fused
	next                  []int            // its readers
}

func newAtlas(graph *engine.Graph) *atlas {
	a := &atlas{graph: graph, legs: map[[2]int][]int{}}
	var firsts, lasts []int
	ids := numbering{}
	for _, chain := range graph.Picture.Chains {
		firsts = append(firsts, len(a.stops))
		for i, step := range chain.Steps {
			s := newStop(step)
			s.id = ids.next(s.Site)
			if i+1 < len(chain.Steps) {
				s.next = []int{len(a.stops) + 1}
			}
			a.stops = append(a.stops, s)
		}
		lasts = append(lasts, len(a.stops)-1)
	}
	for _, edge := range graph.Picture.Edges {
		from := &a.stops[lasts[edge.From]]
		from.next = append(from.next, firsts[edge.To])
	}
	for _, g := range append([]*engine.Graph{graph}, graph.Stable...) {
		for i := range g.Nodes {
			if n := &g.Nodes[i]; !n.Passage {
				a.stops[n.Step].node = n
			}
		}
	}
	return a
}

// numbering tells apart the uses of a site in a pipeline.
type numbering map[string]int

func (uses numbering) next(site string) string {
	if uses[site]++; uses[site] > 1 {
		return fmt.Sprintf("%s #%d", site, uses[site])
	}
	return site
}

func newStop(step picture.Step) stop {
	s := stop{Step: step}
	s.place, s.kind = cutLast(step.Site, ": ")
	fileAndLine, _ := cutLast(s.place, ":")
	file, line := cutLast(fileAndLine, ":")
	s.file = file
	s.line, _ = strconv.Atoi(line)
	return s
}

func cutLast(text, separator string) (before, after string) {
	i := strings.LastIndex(text, separator)
	return text[:i], text[i+len(separator):]
}

func (a *atlas) status(seen *engine.Inspection) *Status {
	s := &Status{Dataflow: a.graph.Name, Picture: &a.graph.Picture}
	for _, stop := range a.stops {
		s.Operators = append(s.Operators, OperatorStatus{
			Site: stop.Site, ID: stop.id, Stream: stop.Stream, Role: stop.Role,
			Fused: stop.node == nil, Workers: make([]Figures, len(seen.Busy)),
		})
	}
	for i := range seen.Nodes {
		if n := &seen.Nodes[i]; n.Step < len(a.stops) { // an empty dataflow has no steps
			a.addNode(&s.Operators[n.Step], n, seen)
		}
	}
	for worker, code := range seen.Busy {
		s.Workers = append(s.Workers, WorkerStatus{Busy: a.explain(code, nil, seen.At)})
		for step, diverted := range seen.Diverted[worker] {
			s.Operators[step].add(worker, Figures{Late: diverted.Late, Failed: diverted.Failed})
		}
	}
	ids := numbering{}
	for i, block := range seen.Blocks {
		inner := a.graph.Stable[i]
		s.Blocks = append(s.Blocks, BlockStatus{inner.Name, ids.next(inner.Name), inner.Group, block.Sections, block.Rollbacks, block.Failed})
	}
	return s
}

func (a *atlas) addNode(op *OperatorStatus, n *engine.NodeStatus, seen *engine.Inspection) {
	for worker, counts := range n.Workers {
		if n.Passage {
			counts = engine.Counts{Queued: counts.Queued}
		}
		op.add(worker, Figures{In: counts.In, Out: counts.Out, Queued: counts.Queued, State: counts.State})
	}
	// A merge in a stable block can have a node for each stream that enters.
	if n.Passage || op.Hold != nil {
		return
	}
	op.EventTime, op.Waiting, op.Hold = n.Timed, n.Waiting, a.explain(n.Hold, n, seen.At)
	for _, t := range n.Frontier {
		op.Frontier = append(op.Frontier, Time(t.In(n.Depth)))
	}
	if p := n.Progress; p.InBytes {
		op.Progress = Progress{p.Done, p.Size, Bytes}
	} else if p.Size > 0 {
		op.Progress = Progress{p.Done, p.Size, Records}
	}
}

func (op *OperatorStatus) add(worker int, more Figures) {
	for _, f := range []*Figures{&op.Figures, &op.Workers[worker]} {
		*f = Figures{f.In + more.In, f.Out + more.Out, f.Queued + more.Queued, f.State + more.State, f.Late + more.Late, f.Failed + more.Failed}
	}
}
