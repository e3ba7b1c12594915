package flow

import (
	"errors"
	"time"

	"github.com/dfgen/dfgen/runtime/internal/handle"
)

// Control is how an input body says more than its record. A body is a
// func(*Control) T, or a value with that method, named Next. It is called on
// demand and never concurrently with itself. One that takes a context.Context
// first may block.
//
// A Control is good for the call that it was passed to.
type Control struct {
	state handle.Control
}

// Stop ends the input for good. What this call returns is discarded.
func (c *Control) Stop() { c.state.Signal |= handle.Stopped }

// Advance puts this call's record, and all later ones, at an epoch. Going back
// stops the run with an error.
func (c *Control) Advance(epoch uint64) {
	if epoch != c.state.At.Epoch() {
		c.state.AdvanceEpoch(epoch)
	}
}

// AdvanceTo is Advance for a dataflow that declares its coordinates. None of
// them may go back.
func (c *Control) AdvanceTo(t Time) { c.state.AdvanceTo(t.coords()) }

// Idle says that this call has no record, and to ask again after d.
func (c *Control) Idle(d time.Duration) {
	c.state.Signal |= handle.Idled
	c.state.Pause = d
}

// Wait says that this call has no record, and to ask again once wake has been called,
// which any goroutine may do, any number of times. The body may be asked sooner. It lets one
// that cannot block take batches from a goroutine of its own. Unlike Idle, it does not
// count as silence for the input's idle:, since records may be on their way.
func (c *Control) Wait() (wake func()) {
	if c.state.Signal |= handle.Starved; c.state.Wake == nil {
		return func() {} // no run is calling the body
	}
	return c.state.Wake
}

// CaughtUp says that this call has no record, and that the body's source has just confirmed
// that there is none. The body is asked again at once. With event time, a split that keeps
// saying so stops holding back the input's others.
func (c *Control) CaughtUp() { c.state.Signal |= handle.CaughtUp }

// Reject sends what this call returns to the input's .failed, with an error, and
// the input goes on. If nothing reads .failed, the run stops with the error.
func (c *Control) Reject(err error) {
	if err == nil {
		err = errors.New("the body called Reject with a nil error")
	}
	c.state.Reject(err)
}

// Fail stops the run with an error. What this call returns is discarded.
func (c *Control) Fail(err error) {
	if err == nil {
		err = errors.New("the body called Fail with a nil error")
	}
	c.state.Fail(err)
}
