package main

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/dfgen/dfgen/examples/edgelist"
	"github.com/dfgen/dfgen/examples/internal/graphtest"
	"github.com/dfgen/dfgen/runtime/flow"
)

// rounds brings both methods well within the tolerance of their common limit.
const (
	rounds    = 120
	tolerance = 1e-6
)

// powerMethod is the textbook PageRank: a node with no links shares its rank among all.
func powerMethod(edges []edgelist.Edge) map[uint64]float64 {
	degrees, ranks := map[uint64]float64{}, map[uint64]float64{}
	for _, e := range edges {
		degrees[e.From]++
		ranks[e.From], ranks[e.To] = 0, 0
	}
	for range rounds {
		next, unsent := make(map[uint64]float64, len(ranks)), 1.0
		for _, e := range edges {
			share := damping * ranks[e.From] / degrees[e.From]
			next[e.To] += share
			unsent -= share
		}
		for node := range ranks {
			ranks[node] = next[node] + unsent/float64(len(ranks))
		}
	}
	return ranks
}

func TestRandomGraphs(t *testing.T) {
	const top = 50
	graphtest.Each(t, func(t *testing.T, edges []edgelist.Edge, path string, workers int) {
		want := powerMethod(edges)
		highest := slices.Sorted(maps.Values(want))
		slices.Reverse(highest)
		var got []Rank
		show := func(node uint64, rank float64) { got = append(got, Rank{Key: node, Value: rank}) }
		if err := PageRank(path, rounds, top, show).Run(t.Context(), flow.Workers(workers)); err != nil {
			t.Fatal(err)
		}
		if len(got) != min(top, len(want)) {
			t.Fatalf("got %d of %d nodes, want the top %d", len(got), len(want), top)
		}
		for i, r := range got {
			if !near(r.Value, want[r.Key]) || !near(r.Value, highest[i]) {
				t.Errorf("place %d: got node %d with %g; its rank is %g, and that place's is %g", i+1, r.Key, r.Value, want[r.Key], highest[i])
			}
			delete(want, r.Key) // so that a node cannot pass twice
		}
	})
}

func near(got, want float64) bool { return math.Abs(got-want) <= tolerance*want }
