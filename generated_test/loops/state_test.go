package loops

import (
	"slices"
	"testing"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
	"github.com/dfgen/dfgen/runtime/flow"
)

// graphs has a different graph on 30 nodes in each epoch.
func graphs(edges int) []fixture.Timed[Edge] {
	return plain.Map(fixture.Numbers(4*edges), func(n int) Edge { return Edge{n % 30, n / 30 % 30} })
}

// relax lowers values along edges until none changes.
func relax(values map[int]int, edges []Edge, cost int) (results []byNode) {
	for range edges {
		for _, e := range edges {
			from, reached := values[e.From]
			if to, known := values[e.To]; reached && (!known || from+cost < to) {
				values[e.To] = from + cost
			}
		}
	}
	for node, value := range values {
		results = append(results, byNode{Key: node, Value: value})
	}
	return results
}

func TestHopsInEachEpoch(t *testing.T) {
	input := graphs(80)
	harness.Gives(t, Hops, input, plain.FlatMap(plain.Gather(input), func(edges []Edge) []byNode {
		return relax(map[int]int{0: 0}, edges, 1)
	}))
}

func TestComponentsInEachEpoch(t *testing.T) {
	input := graphs(22)
	harness.Gives(t, Components, input, plain.FlatMap(plain.Gather(input), components))
}

func components(edges []Edge) []byNode {
	labels := map[int]int{}
	var bothWays []Edge
	for _, e := range edges {
		labels[e.From], labels[e.To] = e.From, e.To
		bothWays = append(bothWays, e, Edge{e.To, e.From})
	}
	return relax(labels, bothWays, 0)
}

func TestComponentsOfAGrowingGraph(t *testing.T) {
	input := graphs(8)
	var soFar []Edge
	labels := plain.FlatMap(plain.Gather(input), func(edges []Edge) []byNode {
		soFar = append(soFar, edges...)
		return components(soFar)
	})
	harness.Gives(t, GrowingComponents, input, plain.FirstSightings(labels))
}

func TestFinalValueGoesRoundAnOuterLoop(t *testing.T) {
	// 2, 3, 6, 21 and 3, 6, 21, 231.
	harness.Gives(t, Triangles, slices.Concat(fixture.In(0, 3), fixture.In(1, 2)), slices.Concat(fixture.In(0, 231), fixture.In(1, 21)))
}

type pair = flow.Joined[int, int, int]

func selfJoin(records timed) []fixture.Timed[pair] {
	return plain.Join(records, records, func(n int) int { return n }, func(_, _ flow.Time) bool { return true })
}

func TestStateOverRoundsAndOverAll(t *testing.T) {
	seen := countdowns()
	runningByParity := func(records timed) []fixture.Timed[byNode] { return plain.Running(records, parity, plain.Sum) }
	sorted := func(list []int) []int { return slices.Sorted(slices.Values(list)) }
	listsSoFar := func(records timed) []fixture.Timed[[]int] {
		var soFar []int
		return plain.Map(plain.Gather(plain.ByTime(records)), func(list []int) []int {
			soFar = append(soFar, list...)
			return sorted(soFar)
		})
	}
	final := plain.Aggregate(leave(seen, 1), parity, plain.Sum)
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		sums, first, lists, pairs := fixture.Outputs[byNode]{}, fixture.Outputs[int]{}, fixture.Outputs[[]int]{}, fixture.Outputs[pair]{}
		on.Run(Scopes(numbers{Records: small}, sums.Named, first.Named, lists.Named, pairs.Named))
		harness.Each(t, harness.AnyOrder, sums, map[string][]fixture.Timed[byNode]{
			"over epoch": perScope(seen, 1, runningByParity), "over all": runningByParity(seen), "final": final, "only final": final,
		})
		harness.Each(t, harness.AnyOrder, first, wanted{
			"over epoch": perScope(seen, 1, plain.FirstSightings), "over all": plain.FirstSightings(seen),
		})
		harness.Each(t, harness.AnyOrder, lists, map[string][]fixture.Timed[[]int]{
			"so far": perScope(seen, 1, listsSoFar), "final": plain.Map(plain.Gather(leave(seen, 1)), sorted),
		})
		harness.Each(t, harness.AnyOrder, pairs, map[string][]fixture.Timed[pair]{
			"each round": perScope(seen, 2, selfJoin), "over epoch": perScope(seen, 1, selfJoin), "over all": selfJoin(seen),
		})
	})
}
