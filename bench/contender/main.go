// Contender runs the workloads as dfgen dataflows with default options.
package main

//go:generate go tool dfgen

import (
	"context"

	"github.com/dfgen/dfgen/bench/contender/wide"
	"github.com/dfgen/dfgen/bench/internal/workload"
	"github.com/dfgen/dfgen/examples/nexmark/queries"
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
		workload.KeyedInt:   summing(keyedInt),
		workload.KeyedString: summing(func(args workload.Args, add func(uint64)) *flow.Dataflow {
			return keyedString(args, add, workload.NewNames())
		}),
		workload.KeyedStruct: summing(keyedStruct),
		workload.WordCount:   summing(wordCount),
		workload.BFS:         summing(bfs),
		workload.BFSCustom:   summing(bfsCustom),
		workload.Paced:       latency,
		workload.PageRank:    summing(pageRank),
		workload.CSV:         summing(readCSV),
		workload.JSONL:       summing(readJSONL),

		workload.Nexmark(0): nexmark(queries.Q0, sumBids),
		workload.Nexmark(1): nexmark(queries.Q1, sumBids),
		workload.Nexmark(2): nexmark(queries.Q2, sumOffers),
		workload.Nexmark(3): nexmark(queries.Q3, sumSuggestions),
		workload.Nexmark(4): nexmark(queries.Q4, sumAverages),
		workload.Nexmark(5): nexmark(queries.Q5, sumHotItems),
		workload.Nexmark(6): nexmark(queries.Q6, sumAverages),
		workload.Nexmark(7): nexmark(queries.Q7, sumBids),
		workload.Nexmark(8): nexmark(queries.Q8, sumNewSellers),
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
