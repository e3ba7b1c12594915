// Package durable tests checkpoints: what they save, and what survives a crash or an edit.
package durable

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync/atomic"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

//go:generate go tool dfgen

type event struct {
	Key, ID int
	At      int // in milliseconds
}

// script is a body that gives a few events in each run, and then waits to be restarted.
type script struct {
	events   []event `df:"-"`
	quota    int     `df:"-"`
	perEpoch int     `df:"-"` // of At; zero for a body that never advances
	next     int
}

func (s *script) Next(c *flow.Control) (e event) {
	switch {
	case s.next == len(s.events):
		c.Stop()
		return e
	case s.quota == 0:
		c.Idle(time.Hour)
		return e
	}
	e = s.events[s.next]
	if s.next, s.quota = s.next+1, s.quota-1; e.ID%31 == 30 {
		c.Reject(errors.New("unlucky"))
	} else if s.perEpoch > 0 {
		c.Advance(uint64(e.At / s.perEpoch))
	}
	return e
}

// blockingScript is a script that waits inside a call.
type blockingScript struct{ script script }

func (b *blockingScript) Next(ctx context.Context, c *flow.Control) event {
	if s := &b.script; s.quota == 0 && s.next < len(s.events) {
		<-ctx.Done()
	}
	return b.script.Next(c)
}

// metered goes round some keys, as far as it is allowed to.
type metered struct {
	keys           int64        `df:"-"`
	given, allowed atomic.Int64 `df:"-"`
}

func (m *metered) Next(c *flow.Control) int {
	if m.given.Load() == m.allowed.Load() {
		c.Idle(100 * time.Microsecond)
		return 0
	}
	return int(m.given.Add(1) % m.keys)
}

// stepper advances with each number, so one is always waiting for its epoch at a cut.
type stepper struct{ given, last int }

func (s *stepper) Next(c *flow.Control) int {
	if s.given++; s.given > s.last {
		c.Stop()
	}
	time.Sleep(50 * time.Microsecond)
	c.Advance(uint64(s.given))
	return s.given
}

// lines is a sink whose methods the dataflow learns of only when it runs.
type lines interface {
	Write(ctx context.Context, t flow.Time, records []string) error
}

func say[T any](what string, at flow.Time, record T) string {
	return fmt.Sprintf("%s at %v: %v", what, at, record)
}

func addID(sum *int, e event) { *sum += e.ID }

// chain depends on the order of a key's events.
func chain(hash *int, e event) int {
	*hash = (*hash*31 + e.ID) % 1_000_003
	return *hash
}

func repeat(e event) iter.Seq[event] {
	return func(yield func(event) bool) {
		for i := 0; i < 3 && yield(event{e.Key, 3*e.ID + i, e.At}); i++ {
		}
	}
}

func dawdle(ctx context.Context, e event) (event, error) {
	if e.ID%16 == 0 {
		time.Sleep(50 * time.Microsecond)
	}
	return e, ctx.Err()
}

// Holder keeps a capability for each epoch until two more have passed. It is
// forgotten at once by every third key, which still has its notification.
type Holder struct {
	sums map[uint64]*holding
}

type holding struct {
	sum int
	out *flow.Capability[int]
}

// Start leaves nothing in the worker's own instance, so the workers can change.
func (*Holder) Start(op *flow.Op, out *flow.Out[int]) {
	if op.Worker() == 0 {
		out.Emit(-1)
	}
}

// In adds an event to its epoch.
func (h *Holder) In(op *flow.Op, e event, out *flow.Out[int]) {
	epoch := op.Time().Epoch()
	if h.sums == nil {
		h.sums = map[uint64]*holding{}
	}
	if h.sums[epoch] == nil {
		h.sums[epoch] = &holding{out: out.Hold()}
		op.NotifyAt(op.Time().Add(2))
	}
	if h.sums[epoch].sum += e.ID; e.Key%3 == 0 {
		op.Forget()
	}
}

// Notify emits the sum of the epoch before last, at that epoch.
func (h *Holder) Notify(op *flow.Op, _ *flow.Out[int]) {
	epoch := op.Time().Epoch() - 2
	held := h.sums[epoch]
	held.out.Emit(held.sum)
	held.out.Drop()
	delete(h.sums, epoch)
}

// Tally counts what its worker sees, and reports that under the capability of its start.
type Tally struct {
	count int
	out   *flow.Capability[int]
}

// Start waits for every epoch that the tests use.
func (t *Tally) Start(op *flow.Op, out *flow.Out[int]) {
	t.out = out.Hold()
	op.NotifyAt(op.Time().Add(1 << 20))
}

// In counts an event.
func (t *Tally) In(*flow.Op, event, *flow.Out[int]) { t.count++ }

// Notify reports the count.
func (t *Tally) Notify(*flow.Op, *flow.Out[int]) {
	t.out.Emit(t.count)
	t.out.Drop()
}

// Above has a setting, and no state.
type Above struct {
	least int `df:"-"`
}

// In passes the events from the least ID on.
func (a *Above) In(_ *flow.Op, e event, out *flow.Out[event]) {
	if e.ID >= a.least {
		out.Emit(e)
	}
}

// transient fails the first attempt at some events.
type transient = func(event) error

func countFrom(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := n; yield(i); i++ {
		}
	}
}

func collatz(n int) int {
	if n%2 == 0 {
		return n / 2
	}
	return 3*n + 1
}
