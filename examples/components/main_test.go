package main

import (
	"maps"
	"slices"
	"testing"

	"github.com/dfgen/dfgen/examples/edgelist"
	"github.com/dfgen/dfgen/examples/internal/graphtest"
	"github.com/dfgen/dfgen/runtime/flow"
)

// unionFind gives each node, in order, with the least node of its component.
func unionFind(edges []edgelist.Edge) []Offer {
	parent := map[uint64]uint64{}
	find := func(node uint64) uint64 {
		if _, known := parent[node]; !known {
			parent[node] = node
		}
		for parent[node] != node {
			node = parent[node]
		}
		return node
	}
	for _, e := range edges {
		a, b := find(e.From), find(e.To)
		parent[max(a, b)] = min(a, b)
	}
	var labels []Offer
	for _, node := range slices.Sorted(maps.Keys(parent)) {
		labels = append(labels, Offer{node, find(node)})
	}
	return labels
}

func checkLabels(t *testing.T, path string, workers int, want []Offer) {
	t.Helper()
	var got []Offer
	found := func(node, least uint64) { got = append(got, Offer{node, least}) }
	if err := Components(path, found).Run(t.Context(), flow.Workers(workers)); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRandomGraphs(t *testing.T) {
	graphtest.Each(t, func(t *testing.T, edges []edgelist.Edge, path string, workers int) {
		checkLabels(t, path, workers, unionFind(edges))
	})
}

func TestSample(t *testing.T) {
	checkLabels(t, "sample.txt", 2, []Offer{{1, 1}, {2, 1}, {3, 1}, {4, 1}, {5, 5}, {6, 5}, {7, 5}, {8, 8}})
}
