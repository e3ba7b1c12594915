package planner

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dfgen/dfgen/runtime/lattice"
)

// portGraph has a vertex for each port, and an arc wherever a record or a
// capability at one port can lead directly to one at another.
type portGraph struct {
	depths   []int
	outgoing [][]arc
	incoming [][]arc
}

type arc struct {
	other   int
	summary lattice.Summary
}

func (g *portGraph) addPort(depth int) int {
	g.depths, g.outgoing, g.incoming = append(g.depths, depth), append(g.outgoing, nil), append(g.incoming, nil)
	return len(g.depths) - 1
}

func (g *portGraph) addArc(from, to int, summary lattice.Summary) {
	summary.Keep = min(summary.Keep, g.depths[from], g.depths[to])
	g.outgoing[from] = append(g.outgoing[from], arc{to, summary})
	g.incoming[to] = append(g.incoming[to], arc{from, summary})
}

// advancing is the summary of a step within one scope.
func advancing(by lattice.Time) lattice.Summary {
	return lattice.Summary{Keep: lattice.MaxCoords, Add: by}
}

// reached is a port, and the minimal summaries of the paths between it and another.
type reached struct {
	port      int
	summaries lattice.Summaries
}

// upstream gives all that reaches a port, itself included, in order. It does
// not look past the ports that stop accepts. It reports false if an antichain
// has more than widest members.
func (g *portGraph) upstream(target, widest int, stop func(port int) bool) ([]reached, bool) {
	type visit struct {
		port    int
		summary lattice.Summary
	}
	start := lattice.Summary{Keep: g.depths[target]}
	found := map[int]lattice.Summaries{target: {start}}
	for queue := []visit{{target, start}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if stop(at.port) || !slices.Contains(found[at.port], at.summary) {
			continue
		}
		for _, a := range g.incoming[at.port] {
			set := found[a.other]
			if summary, ok := a.summary.Then(at.summary); ok && set.Insert(summary) {
				if found[a.other] = set; len(set) > widest {
					return nil, false
				}
				queue = append(queue, visit{a.other, summary})
			}
		}
	}
	var list []reached
	for _, port := range slices.Sorted(maps.Keys(found)) {
		slices.SortFunc(found[port], func(a, b lattice.Summary) int { return cmp.Or(a.Add.Compare(b.Add), cmp.Compare(a.Keep, b.Keep)) })
		list = append(list, reached{port, found[port]})
	}
	return list, true
}

// stalledCycles gives one cycle, as its ports in order, from each knot of cycles
// that do not advance time.
//
// A cycle that keeps only its first d coordinates must advance one of them. So
// for each d, the search is among the arcs that keep d and advance none of
// those, for a cycle through one that keeps no more.
func (g *portGraph) stalledCycles() [][]int {
	var cycles [][]int
	for depth := 1; depth <= lattice.MaxCoords; depth++ {
		stalls := func(a arc) bool { return a.summary.Keep >= depth && a.summary.Add.Prefix(depth) == lattice.Time{} }
		knots, reported := g.components(stalls), map[int]bool{}
		for from, arcs := range g.outgoing {
			for _, a := range arcs {
				if knot := knots[from]; stalls(a) && a.summary.Keep == depth && knots[a.other] == knot && !reported[knot] {
					reported[knot] = true
					cycles = append(cycles, g.shortestPath(a.other, from, stalls))
				}
			}
		}
	}
	return cycles
}

// components numbers the strongly connected components of the arcs that use accepts.
func (g *portGraph) components(use func(arc) bool) []int {
	marks := make([]int, len(g.depths))
	var finished []int
	var flood func(port, mark int, arcs [][]arc)
	flood = func(port, mark int, arcs [][]arc) {
		if marks[port] != 0 {
			return
		}
		marks[port] = mark
		for _, a := range arcs[port] {
			if use(a) {
				flood(a.other, mark, arcs)
			}
		}
		finished = append(finished, port)
	}
	for port := range marks {
		flood(port, 1, g.outgoing)
	}
	clear(marks)
	for _, port := range slices.Backward(slices.Clone(finished)) {
		flood(port, port+1, g.incoming)
	}
	return marks
}

func (g *portGraph) shortestPath(from, to int, use func(arc) bool) []int {
	previous := map[int]int{from: from}
	for queue := []int{from}; queue[0] != to; queue = queue[1:] {
		for _, a := range g.outgoing[queue[0]] {
			if _, seen := previous[a.other]; !seen && use(a) {
				previous[a.other] = queue[0]
				queue = append(queue, a.other)
			}
		}
	}
	path := []int{to}
	for ; to != from; to = previous[to] {
		path = append(path, previous[to])
	}
	slices.Reverse(path)
	return path
}
