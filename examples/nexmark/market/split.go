package market

import "github.com/dfgen/dfgen/runtime/flow"

// Split is an input body that gives a share of the events' numbers, ascending, for [Event.Decode].
type Split struct {
	next, step, end uint64
	_               [104]byte // keeps the splits, which different workers write, off each other's cache lines
}

// Events deals the first n events to the splits in turn. They can be read once.
func Events(n uint64, splits int) []*Split {
	dealt := make([]*Split, splits)
	for i := range dealt {
		dealt[i] = &Split{next: uint64(i), step: uint64(splits), end: n}
	}
	return dealt
}

// Next gives the number of the split's next event.
func (s *Split) Next(c *flow.Control) uint64 {
	n := s.next
	if n >= s.end {
		c.Stop()
	}
	s.next += s.step
	return n
}
