package main

import (
	"iter"

	"github.com/dfgen/dfgen/bench/internal/workload"
	"github.com/dfgen/dfgen/runtime/flow"
)

type edge struct{ from, to uint32 }

// rank is a node with its rank, or with a share of another's.
type rank = flow.Keyed[uint32, uint32]

func edgeAt(i uint64) edge {
	from, to := workload.Edge(i)
	return edge{from, to}
}

func addTarget(targets *[]uint32, e edge) { *targets = append(*targets, e.to) }

// shares divides a node's damped rank among its targets.
func shares(whole uint32, targets []uint32) iter.Seq[rank] {
	share := uint32(uint64(whole)*workload.DampingPercent/100) / uint32(len(targets))
	return func(yield func(rank) bool) {
		for _, to := range targets {
			if !yield(rank{Key: to, Value: share}) {
				return
			}
		}
	}
}
