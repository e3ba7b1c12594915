package handle

import (
	"fmt"
	"time"

	"github.com/dfgen/dfgen/runtime/lattice"
)

// Signal is what a body said during one call, besides its record.
type Signal uint8

// The signals. With any but Advanced, the call has no record.
const (
	Advanced Signal = 1 << iota
	Idled
	Starved // nothing until another goroutine wakes the input
	Stopped
	Failed
	Rejected // the call's result is for .failed
	CaughtUp // its source is known to have nothing more
)

// Control is the state behind a flow.Control.
type Control struct {
	Signal Signal
	At     lattice.Time
	Depth  int
	Pause  time.Duration // with Idled
	Err    error         // with Failed or Rejected
	Wake   func()        // ends Starved, from any goroutine
}

// HasRecord reports whether the call's result is a record.
func (c *Control) HasRecord() bool { return c.Signal&^Advanced == 0 }

// AdvanceEpoch moves the first coordinate.
func (c *Control) AdvanceEpoch(epoch uint64) { c.AdvanceTo(c.At.WithEpoch(epoch)) }

// AdvanceTo moves the time, or fails if that would be going back.
func (c *Control) AdvanceTo(t lattice.Time) {
	if err := CheckAdvance(c.At, t, c.Depth); err != nil {
		c.Fail(err)
	} else if t != c.At {
		c.At = t
		c.Signal |= Advanced
	}
}

// Fail keeps the first error of a call.
func (c *Control) Fail(err error) {
	if c.Signal&Failed == 0 {
		c.Signal |= Failed
		c.Err = err
	}
}

// Reject keeps the first error of a call, which a failure replaces.
func (c *Control) Reject(err error) {
	if c.Signal&(Failed|Rejected) == 0 {
		c.Signal |= Rejected
		c.Err = err
	}
}

// CheckAdvance says why one time cannot follow another in a scope, or gives nil.
func CheckAdvance(from, to lattice.Time, depth int) error {
	if from.LessEq(to) && to.Prefix(depth) == to {
		return nil
	}
	return advanceError(from, to, depth)
}

func advanceError(from, to lattice.Time, depth int) error {
	for given := lattice.MaxCoords; given > depth; given-- {
		if to.Coord(given-1) != 0 {
			return fmt.Errorf("time %v has %d coordinates, but there are only %d here", to.In(given), given, depth)
		}
	}
	return fmt.Errorf("time cannot go back from %v to %v", from.In(depth), to.In(depth))
}
