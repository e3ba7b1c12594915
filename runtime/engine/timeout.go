package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dfgen/dfgen/runtime/lattice"
)

// timer is the deadline of a block's open section.
type timer struct {
	sectionOf
	deadline time.Time
}

// alarm wakes an outermost block's leader at or before the first deadline. It is
// not put back when a section closes in time, so most sections never touch it.
type alarm struct {
	used, rung atomic.Bool
	mutex      sync.Mutex
	timer      *time.Timer
	at         time.Time // zero while it is not set
	origin     time.Time
	excused    atomic.Int64 // nanoseconds for which the block's readers have held it up
}

// now reads the clock that deadlines go by, which leaves out the time excused.
func (a *alarm) now() time.Time {
	return a.origin.Add(time.Since(a.origin) - time.Duration(a.excused.Load()))
}

func (a *alarm) set(at time.Time, leader *Node) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	switch {
	case !a.at.IsZero() && !at.Before(a.at):
		return
	case a.timer == nil:
		a.used.Store(true)
		a.timer = time.AfterFunc(at.Sub(a.now()), func() { a.ring(leader) })
	default:
		a.timer.Reset(at.Sub(a.now()))
	}
	a.at = at
}

func (a *alarm) ring(leader *Node) {
	a.mutex.Lock()
	a.at = time.Time{}
	a.mutex.Unlock()
	a.rung.Store(true)
	leader.Wake()
}

func (a *alarm) stop() {
	if a.timer != nil {
		a.timer.Stop()
	}
}

// startTimers is called when a record reaches an inner block.
func (c *crew) startTimers(b *Stable, at lattice.Time) {
	for ; b.outer != nil; b = b.outer {
		c.startTimer(b, at.Prefix(b.depth))
	}
}

// startTimer does nothing if the section has one.
func (c *crew) startTimer(b *Stable, at lattice.Time) {
	if b.Timeout == 0 {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	i := slices.IndexFunc(c.timers, func(t timer) bool { return t.block == b })
	if i < 0 {
		i, c.timers = len(c.timers), append(c.timers, timer{})
	} else if !c.timers[i].at.Before(at) {
		return
	}
	c.timers[i] = timer{sectionOf{b, at}, b.alarm.now().Add(b.Timeout)}
	b.alarm.set(c.timers[i].deadline, c.leader)
}

// watchTimers is the leader's to call when the alarm has rung. A rollback rings it again.
func (c *crew) watchTimers() {
	if c.halted.Load() {
		return
	}
	now, late := c.block.alarm.now(), false
	c.mutex.Lock()
	for _, t := range c.timers {
		if now.Before(t.deadline) {
			c.block.alarm.set(t.deadline, c.leader)
		} else {
			late = true
		}
	}
	c.mutex.Unlock()
	if late {
		c.halt()
	}
}

// timeouts puts each deadline that has passed down to the threads in its block that
// are at work. The crew is halted, and its mutex held.
func (c *crew) timeouts() (faults []fault) {
	now := c.block.alarm.now()
	c.timers = slices.DeleteFunc(c.timers, func(t timer) bool {
		if now.Before(t.deadline) {
			return false
		}
		busy := c.atWork(t.block)
		for _, each := range busy {
			faults = append(faults, fault{t.block, each, fmt.Errorf("%s: timed out after %v: %w", t.block.site, t.block.Timeout, context.DeadlineExceeded)})
		}
		return len(busy) == 0
	})
	return faults
}

func (c *crew) atWork(b *Stable) (threads []*thread) {
	for _, t := range c.threads {
		if n := t.node; t.Block.Within(&b.place) && (n.suspended != nil || n.mail || n.Behind || n.expecting > 0) {
			threads = append(threads, t)
		}
	}
	return threads
}

// renewTimers gives the next attempt at some blocks, and at those in them, the whole of its
// time. An inner block that is idle starts its own with its next record. One that is
// not may get no more, since the rollback need not have reached it.
func (c *crew) renewTimers(retried []*Stable, backoff time.Duration) {
	c.mutex.Lock()
	kept := c.timers[:0]
	for _, t := range c.timers {
		switch {
		case !slices.ContainsFunc(retried, func(b *Stable) bool { return t.block.place.Within(&b.place) }):
			// It could do nothing while another block backed off, unless that was part of its own work.
			if !slices.ContainsFunc(retried, func(b *Stable) bool { return b.place.Within(&t.block.place) }) {
				t.deadline = t.deadline.Add(backoff)
			}
			kept = append(kept, t)
		case len(c.atWork(t.block)) > 0:
			kept = append(kept, timer{sectionOf{t.block, c.at}, c.block.alarm.now().Add(t.block.Timeout)})
		}
	}
	c.timers = kept
	c.mutex.Unlock()
	c.startTimer(c.block, c.at)
}

// excuseStall keeps the time for which the host's readers held it up from counting
// against the sections that were open meanwhile.
func (h *Host) excuseStall() {
	if h.stalled.IsZero() || h.Blocked() {
		return
	}
	h.block.alarm.excused.Add(int64(h.block.alarm.now().Sub(h.stalled)))
	h.stalled = time.Time{}
}
