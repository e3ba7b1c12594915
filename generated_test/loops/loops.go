// Package loops tests loops, and times with more than one coordinate.
package loops

import (
	"slices"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/runtime/flow"
)

//go:generate go tool dfgen

type (
	numbers = fixture.Script[int]
	results = fixture.Sinks[int]
	// byNode is a node's distance or label.
	byNode = flow.Keyed[int, int]
)

// Edge is a directed edge.
type Edge struct{ From, To int }

func parity(n int) int { return n % 2 }

// insert keeps a list sorted, in place.
func insert(list *[]int, n int) {
	i, _ := slices.BinarySearch(*list, n)
	*list = slices.Insert(*list, i, n)
}
