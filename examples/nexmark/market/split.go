package market

import "github.com/dfgen/dfgen/runtime/flow"

// Split is an input body that gives a share of the events' numbers, ascending, for [Event.Decode].
type Split struct{ next, step, end uint64 }

// Events deals the first n events to the splits in turn. They can be read once.
func Events(n uint64, splits int) []*Split {
	dealt := make([]*Split, splits)
	for i := range dealt {
		dealt[i] = &Split{uint64(i), uint64(splits), n}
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
