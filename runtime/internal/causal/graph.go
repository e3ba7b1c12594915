// Package causal is the communication graph of Ziarek, Schatz and Jagannathan's
// stabilizers. It records which thread consumed from which while a stable
// section is open, and finds how far each must go back when one stabilizes.
package causal

import (
	"slices"
	"sync/atomic"

	"github.com/dfgen/dfgen/runtime/lattice"
)

// Block is a stable block's place among the others.
type Block struct {
	Outer *Block // nil for an outermost one
}

// Within reports whether b is another block, or is nested in it.
func (b *Block) Within(other *Block) bool {
	for ; b != nil; b = b.Outer {
		if b == other {
			return true
		}
	}
	return false
}

// Keeps reports whether records that one block sends to another are kept for
// replay, so that their sender need not revert with their receiver.
func Keeps(sender, receiver *Block) bool { return receiver.Outer.Within(sender) }

// Graph is the history of one outermost section. Threads may add to it
// concurrently, each to its own sections.
type Graph struct {
	clock atomic.Uint64
}

// Thread is an operator's instance on one worker.
type Thread struct {
	Block *Block // its innermost
	// Sections has those that it has entered, oldest first. The last is open.
	Sections []*Section
	// Ordinal is the caller's to set.
	Ordinal int
}

// Section is a vertex: all that one thread did in one section of its block.
type Section struct {
	Thread *Thread
	At     lattice.Time
	// Undone says that the records sent in it no longer count.
	Undone bool

	index    int
	began    uint64
	senders  []*Section
	observed []int // the ports whose frontiers it acted on
}

// Enter ends a thread's open section, if it has one, and begins another.
func (g *Graph) Enter(t *Thread, at lattice.Time) *Section {
	index := len(t.Sections)
	t.Sections = slices.Grow(t.Sections, 1)[:index+1]
	s := t.Sections[index]
	// Records in flight may still point at one that was undone.
	if s == nil || s.Undone {
		s = new(Section)
		t.Sections[index] = s
	}
	s.Thread, s.At, s.index, s.began = t, at, index, 0
	s.senders, s.observed = s.senders[:0], s.observed[:0]
	if index > 0 {
		s.began = g.clock.Add(1)
	}
	return s
}

// Prune frees a thread's history, once no open section can reach it.
func (t *Thread) Prune() { t.Sections = t.Sections[:0] }

// Index gives the section's place among its thread's.
func (s *Section) Index() int { return s.index }

// recentSenders bounds the search for an edge that is there already. A section may read
// from one for each round of a loop, and a repeated edge does no harm.
const recentSenders = 32

// Consume records that the section read something that another sent.
func (s *Section) Consume(sender *Section) {
	if !slices.Contains(s.senders[max(len(s.senders)-recentSenders, 0):], sender) {
		s.senders = append(s.senders, sender)
	}
}

// Observe records that the section acted on the frontier at a port.
func (s *Section) Observe(port int) {
	if !slices.Contains(s.observed, port) {
		s.observed = append(s.observed, port)
	}
}

// outlasted reports whether the section was still open when another began.
func (s *Section) outlasted(other *Section) bool {
	later := s.Thread.Sections[s.index+1:]
	return len(later) == 0 || later[0].began > other.began
}
