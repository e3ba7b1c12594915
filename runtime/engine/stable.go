package engine

import (
	"errors"
	"fmt"
	"time"

	"github.com/dfgen/dfgen/runtime/internal/causal"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Stable is a stable block, for one run.
//
// An outermost block is a dataflow of its own, with its own table, in which
// frontiers may go back. One node of the outer dataflow, its [Host], runs it.
type Stable struct {
	// Retries is how often a section may be rolled back and run again.
	Retries uint64
	// Backoff is the wait before the first retry. Each later one is twice as long.
	Backoff time.Duration
	// Timeout, if not zero, is how long one attempt at a section may take.
	Timeout time.Duration
	// Concurrency, if not zero, is how many sections may be open at once. Each
	// then has new instances, on one worker.
	Concurrency uint64

	place causal.Block
	outer *Stable
	site  string
	depth int
	*interior
}

// interior is what an outermost block shares with those in it.
type interior struct {
	run   *Run
	graph *Graph
	nodes []definition
	crews []*crew
	alarm alarm
}

type definition struct {
	block *Stable
	build func(*Node)
}

const (
	defaultRetries = 3
	longestBackoff = time.Minute
)

// Stable starts the definition of one of the graph's outermost blocks.
func (r *Run) Stable(index int, site string, depth int) *Stable {
	graph := r.graph.Stable[index]
	b := &Stable{Retries: defaultRetries, site: site, depth: depth}
	b.interior = &interior{run: r, graph: graph, nodes: make([]definition, len(graph.Nodes))}
	b.alarm.origin = time.Now()
	r.blocks = append(r.blocks, b)
	return b
}

// Nest starts the definition of a block inside b.
func (b *Stable) Nest(site string, depth int) *Stable {
	return &Stable{Retries: defaultRetries, place: causal.Block{Outer: &b.place}, outer: b, site: site, depth: depth, interior: b.interior}
}

// Define is [Run.Define] for a node whose innermost block is b.
func (b *Stable) Define(node int, build func(*Node)) { b.nodes[node] = definition{b, build} }

// ready is called once every option is set, before the workers start.
func (b *Stable) ready() {
	switch r := b.run; {
	case b.Concurrency > 0 || r.follows():
	case r.width > MaxWorkers:
		r.Refuse(b.site, fmt.Errorf("process 0 runs a stable block for all %d workers, and the most is %d; lower flow.Workers", r.width, MaxWorkers))
	default:
		b.crews = []*crew{newCrew(b, r.width)}
	}
}

// Backoff gives the wait before a retry, counted from one.
func Backoff(first time.Duration, retry uint64) time.Duration {
	wait := first
	for ; retry > 1 && wait > 0 && wait < longestBackoff; retry-- {
		wait = min(2*wait, longestBackoff)
	}
	return wait
}

// Confined reports whether the node's instance lasts for just one section.
func (n *Node) Confined() bool { return n.thread != nil && n.thread.crew.block.Concurrency > 0 }

// CheckSection refuses a time of a later section, which a Confined node knows nothing of.
func (n *Node) CheckSection(t lattice.Time) error {
	c := n.thread.crew
	if depth := c.block.depth; t.Prefix(depth) != c.at {
		return fmt.Errorf("time %v is after the section at %v, but with concurrency: each section has instances of its own; "+
			"leave that out, or move the operator out of the stable block", t.In(n.Depth), c.at.In(depth))
	}
	return nil
}

// Transient marks an error that a stable block should answer with a rollback.
type Transient struct{ error }

// NewTransient marks an error.
func NewTransient(err error) error { return &Transient{err} }

// Unwrap gives the error that was marked.
func (t *Transient) Unwrap() error { return t.error }

// Stabilizes reports whether an error would roll back the node's section.
func (n *Node) Stabilizes(err error) bool {
	if n.thread == nil {
		return false
	}
	_, transient := errors.AsType[*Transient](err)
	return transient
}
