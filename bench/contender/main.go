// Contender runs the workloads as dfgen dataflows with default options.
package main

//go:generate go tool dfgen

import (
	"context"

	"github.com/dfgen/dfgen/bench/contender/wide"
	"github.com/dfgen/dfgen/bench/internal/workload"
	"github.com/dfgen/dfgen/runtime/flow"
)

func main() {
	workload.Main(workload.Variants{"plain": {
		workload.Barrier:    summing(barrier),
		workload.Epochs:     summing(epochs),
		workload.Wide:       wide.Run,
		workload.Chain:      summing(chain),
		workload.KeyedSmall: summing(keyedSmall),
		workload.KeyedLarge: summing(keyedLarge),
		workload.WordCount:  summing(wordCount),
		workload.BFS:        summing(bfs),
		workload.PageRank:   summing(pageRank),
	}})
}

// summing runs a dataflow whose checksum is the sum of the terms that it adds.
func summing(dataflow func(args workload.Args, add func(term uint64)) *flow.Dataflow) workload.Func {
	return func(args workload.Args) (uint64, error) {
		var checksum uint64
		add := func(term uint64) { checksum += term }
		err := dataflow(args, add).Run(context.Background(), flow.Workers(args.Workers))
		return checksum, err
	}
}
