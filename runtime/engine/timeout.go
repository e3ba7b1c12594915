package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dfgen/dfgen/runtime/lattice"
)

// timer is the deadline of a block's open section.
type timer struct {
	sectionOf
	deadline time.Time
}

// startTimers is called when a record reaches an inner block.
func (c *crew) startTimers(b *Stable, at lattice.Time) {
	for ; b.outer != nil; b = b.outer {
		if c.startTimer(b, at.Prefix(b.depth)) {
			c.leader.Wake()
		}
	}
}

// startTimer reports whether the section needed a timer and had none.
func (c *crew) startTimer(b *Stable, at lattice.Time) bool {
	if b.Timeout == 0 {
		return false
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	i := slices.IndexFunc(c.timers, func(t timer) bool { return t.block == b })
	if i < 0 {
		i, c.timers = len(c.timers), append(c.timers, timer{})
	} else if !c.timers[i].at.Before(at) {
		return false
	}
	c.timers[i] = timer{sectionOf{b, at}, time.Now().Add(b.Timeout)}
	return true
}

// watchTimers is the leader's to call, in each step.
func (c *crew) watchTimers() {
	if c.halted.Load() {
		return
	}
	now := time.Now()
	var late []*Stable
	c.mutex.Lock()
	c.timers = slices.DeleteFunc(c.timers, func(t timer) bool {
		if now.Before(t.deadline) {
			c.leader.ActivateAt(t.deadline)
			return false
		}
		late = append(late, t.block)
		return true
	})
	c.mutex.Unlock()
	for _, b := range late {
		c.report(fault{block: b, err: fmt.Errorf("%s: timed out after %v: %w", b.site, b.Timeout, context.DeadlineExceeded)})
	}
}

// renewTimers gives the next attempt at a block, and at those in it, the whole of its time.
func (c *crew) renewTimers(b *Stable) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.timers = slices.DeleteFunc(c.timers, func(t timer) bool { return t.block.place.Within(&b.place) })
}
