// Package engine runs generated dataflows: workers, the queues between them,
// and the progress protocol. Generated code calls it; programs use package flow.
//
// Each worker holds one node for every stateful operator or exchange, and
// steps them in turn. A step may send batches and take capabilities at once,
// but what it consumes or gives up counts only when it commits, after its
// output is flushed. So the counts are safe to publish at any moment.
package engine

import (
	"github.com/dfgen/dfgen/picture"
	"github.com/dfgen/dfgen/runtime/progress"
)

// FitsVersion2 is mentioned by generated code. A runtime that such code no
// longer fits drops the name, so stale output cannot compile. The cure is to
// run go generate.
const FitsVersion2 = true

// Graph is what dfgen works out about a dataflow ahead of time.
type Graph struct {
	Name  string
	Nodes []NodeSpec // upstream first
	Table progress.Table
	// Stable has the graph inside each outermost stable block.
	Stable  []*Graph
	Durable bool

	// The rest is only for explaining a run.

	// Unwatched has a row for each input that has none in the table.
	Unwatched []progress.Row
	// Picture is of the whole dataflow. A block's graph has instead its Group in
	// that, and its Host among the outer nodes.
	Picture     picture.Graph
	Group, Host int
}

// NodeSpec describes one node.
type NodeSpec struct {
	Site    string // "FILE:LINE:COL: operator", which starts its errors
	Depth   int    // the number of time coordinates
	Inputs  []progress.Location
	Outputs []progress.Location

	// Step is its operator, among the steps of all the picture's chains. A Passage
	// only carries records on their way to that.
	Step    int
	Passage bool
	Timed   bool // its epochs are instants

	// In a durable dataflow, Name is what checkpoints know its operator by, and Text
	// is how that is written. Shape has what its state would be misread without.
	Name, Text, Shape string
	// Sides lists the stateless operators that its records have passed, then "|", then those still to come.
	Sides string
	// Copies says that the records which wait at it were broadcast, so each worker has its own.
	Copies bool
}

// Program is a dataflow that is ready to run.
type Program struct {
	graph *Graph
	setup Setup
}

// Setup evaluates the operators' arguments for one run, and gives the function
// that builds each worker's nodes.
type Setup = func(*Run) func(*Worker)

// Durable reports whether the program can take checkpoints.
func (p *Program) Durable() bool { return p.graph.Durable }

// NewProgram pairs a graph with its code.
func NewProgram(graph *Graph, setup Setup) *Program { return &Program{graph, setup} }
