// Pagerank prints the nodes of a directed graph that have the highest PageRank.
// Package edgelist describes the file. An edge counts as often as it is listed.
//
//	go tool dfgen run ./examples/pagerank -top 3 examples/pagerank/sample.txt
package main

//go:generate go tool dfgen

import (
	"context"
	"flag"
	"fmt"
	"iter"
	"log"

	"github.com/dfgen/dfgen/examples/edgelist"
	"github.com/dfgen/dfgen/monitor/bar"
	"github.com/dfgen/dfgen/runtime/flow"
)

// damping is the part of its rank that a node passes on.
const damping = 0.85

// Rank is a node with its rank, or with a share of another's.
type Rank = flow.Keyed[uint64, float64]

func main() {
	log.SetFlags(0)
	rounds := flag.Int("rounds", 80, "how many times rank is passed on")
	top := flag.Int("top", 10, "how many nodes to print")
	flag.Parse()
	if flag.NArg() != 1 || *rounds < 1 || *top < 1 {
		log.Fatal("usage: pagerank [-rounds N] [-top N] FILE, with each N at least 1")
	}
	show := func(node uint64, rank float64) { fmt.Printf("%d\t%.4g\n", node, rank) }
	if err := PageRank(flag.Arg(0), *rounds, *top, show).Run(context.Background(), bar.Show()); err != nil {
		log.Fatal(err)
	}
}

func addTarget(targets *[]uint64, e edgelist.Edge) { *targets = append(*targets, e.To) }

// shares divides what a node passes on among its targets.
func shares(rank float64, targets []uint64) iter.Seq[Rank] {
	share := rank * damping / float64(len(targets))
	return func(yield func(Rank) bool) {
		for _, to := range targets {
			if !yield(Rank{Key: to, Value: share}) {
				return
			}
		}
	}
}
