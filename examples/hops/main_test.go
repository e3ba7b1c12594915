package main

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/examples/edgelist"
	"github.com/dfgen/dfgen/examples/internal/graphtest"
	"github.com/dfgen/dfgen/runtime/flow"
)

func breadthFirst(edges []edgelist.Edge, root uint64) []Visit {
	targets := map[uint64][]uint64{}
	for _, e := range edges {
		targets[e.From] = append(targets[e.From], e.To)
	}
	queue, seen := []Visit{{Node: root}}, map[uint64]bool{root: true}
	for i := 0; i < len(queue); i++ {
		for _, to := range targets[queue[i].Node] {
			if !seen[to] {
				seen[to] = true
				queue = append(queue, Visit{to, queue[i].Hops + 1})
			}
		}
	}
	slices.SortFunc(queue, func(a, b Visit) int { return cmp.Compare(a.Node, b.Node) })
	return queue
}

func checkHops(t *testing.T, path string, root uint64, workers int, want []Visit) {
	t.Helper()
	var got []Visit
	if err := Hops(path, root, func(v Visit) { got = append(got, v) }).Run(t.Context(), flow.Workers(workers)); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(got, want) {
		t.Errorf("from %d: got %v, want %v", root, got, want)
	}
}

func TestRandomGraphs(t *testing.T) {
	graphtest.Each(t, func(t *testing.T, edges []edgelist.Edge, path string, workers int) {
		for root := range uint64(4) {
			checkHops(t, path, root, workers, breadthFirst(edges, root))
		}
	})
}

func TestSample(t *testing.T) {
	checkHops(t, "sample.txt", 1, 2, []Visit{{1, 0}, {2, 1}, {3, 2}, {4, 3}, {5, 2}, {6, 1}, {7, 3}})
}

func TestBadLineStopsTheRun(t *testing.T) {
	path := graphtest.File(t, "1 2\n2 three\n")
	err := Hops(path, 1, func(v Visit) { t.Errorf("reported %v from half a graph", v) }).Run(t.Context())
	if err == nil || !strings.Contains(err.Error(), `"2 three"`) {
		t.Errorf("got %v, want an error that quotes the line", err)
	}
}
