package main

import "github.com/dfgen/dfgen/runtime/flow"

// span is an input body that counts up to end, which it leaves out.
type span struct{ next, end uint64 }

func (s *span) Next(c *flow.Control) uint64 {
	if s.next == s.end {
		c.Stop()
		return 0
	}
	s.next++
	return s.next - 1
}

// below divides the numbers below n into a span for each worker.
func below(n uint64, workers int) []*span {
	spans, parts := make([]*span, workers), uint64(workers)
	for i := range parts {
		spans[i] = &span{n * i / parts, n * (i + 1) / parts}
	}
	return spans
}

// ones is an input body that gives the record 1 a number of times.
type ones struct{ left int }

func (o *ones) Next(c *flow.Control) uint64 {
	if o.left == 0 {
		c.Stop()
		return 0
	}
	o.left--
	return 1
}

// onesForEach gives each worker a body with n records.
func onesForEach(workers, n int) []*ones {
	bodies := make([]*ones, workers)
	for i := range bodies {
		bodies[i] = &ones{n}
	}
	return bodies
}
