package main

import (
	"math/bits"

	"github.com/dfgen/dfgen/bench/internal/workload"
	"github.com/dfgen/dfgen/runtime/flow"
)

// Workers own nodes in blocks of this many, few enough that a block's edges sort in cache.
const (
	blockNodes = 1 << 13
	blocks     = (workload.Nodes + blockNodes - 1) / blockNodes
)

// Search is breadth-first search from one root, by the method of the tuned
// timely peer: sorted edges, read in order, and a bit for each node.
type Search struct {
	unsorted   [blocks][]edge
	sorted     []block
	arrived    map[flow.Time]*nodeSet // The rounds that are not yet complete.
	seen, sent nodeSet
}

// Edges puts each edge with those of its source's block.
func (s *Search) Edges(_ *flow.Op, edges []edge) {
	for _, e := range edges {
		own := &s.unsorted[e.from/blockNodes]
		if *own == nil {
			// Growing by doubling spends most of the load on fresh pages.
			*own = make([]edge, 0, blockNodes*workload.Edges/workload.Nodes*33/32)
		}
		*own = append(*own, e)
	}
}

// Nodes holds a round's nodes until it is complete.
func (s *Search) Nodes(op *flow.Op, nodes []uint32) {
	arrived := s.arrived[op.Time()]
	if arrived == nil {
		arrived = new(nodeSet)
		s.arrived[op.Time()] = arrived
		op.NotifyAt(op.Time())
	}
	for _, node := range nodes {
		arrived.add(node)
	}
}

// Notify follows the edges of the round's new nodes. A worker sends each node at most once.
func (s *Search) Notify(op *flow.Op, reached *flow.Out[uint32], distances *flow.Out[uint64]) {
	if s.sorted == nil {
		s.sortEdges()
	}
	var fresh uint64
	for i, word := range s.arrived[op.Time()] {
		word &^= s.seen[i]
		s.seen[i] |= word
		for ; word != 0; word &= word - 1 {
			fresh++
			node := i*64 + bits.TrailingZeros64(word)
			for _, to := range s.sorted[node/blockNodes].targetsOf(node % blockNodes) {
				if s.sent.add(to) {
					reached.Emit(to)
				}
			}
		}
	}
	delete(s.arrived, op.Time())
	distances.Emit(fresh * op.Time().Round())
}

func (s *Search) sortEdges() {
	s.sorted = make([]block, blocks)
	for i, edges := range s.unsorted {
		s.sorted[i].fill(edges)
		s.unsorted[i] = nil
	}
}

// block is compressed sparse rows for blockNodes nodes.
type block struct {
	starts  [blockNodes + 1]uint32
	targets []uint32
}

func (b *block) fill(edges []edge) {
	for _, e := range edges {
		b.starts[e.from%blockNodes]++
	}
	for row := range blockNodes {
		b.starts[row+1] += b.starts[row]
	}
	// Each entry is now its row's end; filling backwards moves it to the start.
	b.targets = make([]uint32, len(edges))
	for _, e := range edges {
		start := &b.starts[e.from%blockNodes]
		*start--
		b.targets[*start] = e.to
	}
}

func (b *block) targetsOf(row int) []uint32 { return b.targets[b.starts[row]:b.starts[row+1]] }

// nodeSet is a bit for each node.
type nodeSet [(workload.Nodes + 63) / 64]uint64

// add reports whether the node was absent.
func (s *nodeSet) add(node uint32) bool {
	word, bit := &s[node/64], uint64(1)<<(node%64)
	absent := *word&bit == 0
	*word |= bit
	return absent
}
