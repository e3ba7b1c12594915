// Package reach tests dfgen's reachability against the answers of timely
// dataflow's tracker. The tests write each graph as a dataflow, and link the
// generated tables with [Report].
package reach

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

type (
	// pair is a time or a summary.
	pair = [2]uint64
	// port is a node, and one of its inputs or outputs.
	port [2]int
	// frontiers are indexed by node and input.
	frontiers = [][][]pair
)

func (p port) input() string  { return fmt.Sprintf("n%d.i%d", p[0], p[1]) }
func (p port) output() string { return fmt.Sprintf("n%d.o%d", p[0], p[1]) }

// graph is a line of testdata/graphs.jsonl.
type graph struct {
	Nodes []node
	Edges []struct{ From, To port }
	Legal bool
	Reach []struct {
		From, To  port
		Summaries []pair
	}
	Steps []struct {
		At        port
		Time      pair
		Delta     int32
		Frontiers frontiers
	}
}

type node struct {
	Inputs, Outputs int
	Summaries       []struct {
		In, Out int
		Advance []pair
	}
}

// Report reads a JSON list of graphs, takes each one's steps with the table at
// the same index, and writes the frontiers after every step as JSON.
func Report(in io.Reader, out io.Writer, tables ...*progress.Table) error {
	var graphs []graph
	if err := json.NewDecoder(in).Decode(&graphs); err != nil {
		return err
	}
	var report [][]frontiers
	for i, g := range graphs {
		report = append(report, g.replay(tables[i]))
	}
	return json.NewEncoder(out).Encode(report)
}

func (g graph) replay(table *progress.Table) (afterEach []frontiers) {
	locate := func(name string) progress.Location {
		at := slices.IndexFunc(table.Ports, func(p progress.Port) bool { return p.Name == name })
		if at < 0 {
			panic("the table has no port " + name)
		}
		return progress.Location(at)
	}
	// With no workers there are no initial capabilities, only those of the steps.
	tracker := progress.NewTracker(table, 0)
	for _, step := range g.Steps {
		tracker.Update(locate(step.At.output()), lattice.Of(step.Time[:]...), step.Delta)
		tracker.Propagate()
		all := make(frontiers, len(g.Nodes))
		for n := range all {
			all[n] = make([][]pair, g.Nodes[n].Inputs)
			for i := range all[n] {
				for _, t := range tracker.Frontier(locate(port{n, i}.input())) {
					all[n][i] = append(all[n][i], pair(t.Coords(2)))
				}
			}
		}
		afterEach = append(afterEach, all)
	}
	return afterEach
}
