package ops

import (
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/internal/handle"
)

// A body that gives numbers is mostly a few instructions, so a pass of its own over a
// batch would cost as much again. The input's loop calls it instead, for each record.

type drawnReader[T, B any] struct {
	bodyReader[T]
	body B
}

// drawing is the state of a batch whose records the loop draws.
type drawing struct {
	size, given int
	signalled   int // as a [Fill] gives it
}

// AddDrawn is [AddBody] for a body that the input's loop calls, unless it has [neighbours].
func AddDrawn[T, B any](s *Source[T], body B, fill Fill[T]) {
	r := &drawnReader[T, B]{bodyReader[T]{fill: fill}, body}
	s.drawn = true
	addNextTo(s, &split[T]{reader: r, fill: &r.fill, extent: extentOf(body), close: closerFor(s, body)}, &r.bodyReader, body)
}

// Drawing starts such a loop. Its batch has only so many records; the body is to give the rest.
func Drawing[B, T any](in *Input[T]) (body B, c *flow.Control, given int) {
	return in.current.reader.(*drawnReader[T, B]).body, handle.Cast[flow.Control](&in.current.control), in.drawing.given
}

// Interrupt ends it, at a call that is [Signalled].
func (in *Input[T]) Interrupt(index int, result T) {
	in.buffer[index], in.drawing.signalled = result, index-in.drawing.given
}

// runLoop is the [Fill] of such a body.
func (in *Input[T]) runLoop(_ *flow.Control, into []T) int {
	d := &in.drawing
	d.given, d.signalled = d.size-len(into), Filled
	in.Read(in.current.at, in.buffer[:d.size])
	return d.signalled
}
