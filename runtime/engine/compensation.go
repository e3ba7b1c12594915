package engine

import (
	"context"
	"slices"

	"github.com/dfgen/dfgen/runtime/internal/causal"
)

// compensation undoes an effect that a section had outside the dataflow.
type compensation struct {
	thread  *thread
	section int
	undo    func()
}

// OnRollback registers a compensation with the section that a context is from, if any.
func OnRollback(ctx context.Context, undo func()) {
	a, inSection := ctx.Value(attemptKey{}).(*attempt)
	if !inSection {
		return
	}
	c := a.thread.crew
	c.mutex.Lock()
	tooLate := a.undone
	if !tooLate {
		c.compensations = append(c.compensations, compensation{a.thread, int(a.thread.entered.Load()), undo})
	}
	c.mutex.Unlock()
	if tooLate {
		undo()
	}
}

func (c *crew) compensateFor(undone []*causal.Section) {
	from := map[*thread]int{}
	c.mutex.Lock()
	for _, s := range undone {
		t := c.threads[s.Thread.Ordinal]
		from[t], t.attempt.undone = s.Index(), true
	}
	c.mutex.Unlock()
	c.compensate(func(each compensation) bool {
		first, reverts := from[each.thread]
		return reverts && each.section >= first
	})
}

// compensate runs the compensations that are due, newest first.
func (c *crew) compensate(due func(compensation) bool) {
	c.mutex.Lock()
	var taken []compensation
	c.compensations = slices.DeleteFunc(c.compensations, func(each compensation) bool {
		if due(each) {
			taken = append(taken, each)
			return true
		}
		return false
	})
	c.mutex.Unlock()
	for _, each := range slices.Backward(taken) {
		c.run.guard(func() string { return each.thread.node.Site }, each.undo)
	}
}
