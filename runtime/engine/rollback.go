package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dfgen/dfgen/runtime/internal/causal"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// recovery is a crew's record of what has gone wrong in its outermost section.
type recovery struct {
	helperEnded chan struct{}
	tries       map[sectionOf]uint64 // retries so far; no rollback resets them
	gaveUp      error

	mutex         sync.Mutex
	faults        []fault
	compensations []compensation
	timers        []timer
}

type sectionOf struct {
	block *Stable
	at    lattice.Time
}

type fault struct {
	block  *Stable
	thread *thread // nil for a timeout
	err    error
}

// report halts the crew, and has it rolled back.
func (c *crew) report(f fault) {
	c.mutex.Lock()
	c.faults = append(c.faults, f)
	c.mutex.Unlock()
	if c.halted.CompareAndSwap(false, true) {
		// A rollback waits for calls, compensations and its backoff. No worker should.
		c.run.Go(c.block.site, c.rollBack)
	}
}

func (c *crew) rollBack() {
	for _, w := range c.run.workers {
		w.turn.Lock()
		w.turn.Unlock() //nolint:gocritic,staticcheck // This only waits for its pass to end.
	}
	seeds, wait, err := c.judge()
	if err != nil && c.gaveUp != nil {
		c.run.Fail(c.block.site, c.gaveUp)
	}
	undone := causal.Stabilize(c.graphThreads(), seeds, c.upstream)
	c.cancelHelpers(undone)
	c.compensateFor(undone)
	if err != nil {
		c.gaveUp, c.replaying = err, false
	}
	for _, s := range undone {
		t := c.threads[s.Thread.Ordinal]
		t.revert(s.Index())
		t.renew()
		t.enter(s.At)
		// What was due at the section's time still has to be cleared away.
		t.node.muted = c.gaveUp != nil
	}
	c.agree()
	c.backOff(wait)
	c.startTimer(c.block, c.at) // an inner block's starts with its next record
	c.resume()
	c.leader.Wake()
}

// judge charges each fault to the innermost block that has a retry left. It gives
// an error, and every thread's first section, if the outermost has none.
func (c *crew) judge() (seeds []causal.Fault, wait time.Duration, err error) {
	charged := map[sectionOf]bool{}
	for _, f := range c.takeFaults() {
		section := f.thread.sectionIn(f.block)
		for !charged[section] && c.tries[section] >= section.block.Retries {
			if section.block.outer == nil {
				return c.everything(), 0, fmt.Errorf("the section at time %v gave up after %d retries: %w", c.at.In(c.block.depth), c.block.Retries, f.err)
			}
			section = f.thread.sectionIn(section.block.outer)
		}
		if !charged[section] {
			if charged[section] = true; c.tries == nil {
				c.tries = map[sectionOf]uint64{}
			}
			c.tries[section]++
			wait = max(wait, Backoff(section.block.Backoff, c.tries[section]))
			c.renewTimers(section.block)
		}
		first := slices.IndexFunc(f.thread.Sections, func(s *causal.Section) bool {
			return section.block.outer == nil || s.At.Prefix(section.block.depth) == section.at
		})
		seeds = append(seeds, causal.Fault{Section: f.thread.Sections[first], Block: &section.block.place})
	}
	return seeds, wait, nil
}

// sectionIn gives the section of an enclosing block that the thread is in.
func (t *thread) sectionIn(b *Stable) sectionOf {
	if b.outer == nil {
		return sectionOf{b, t.crew.at}
	}
	return sectionOf{b, t.section.At.Prefix(b.depth)}
}

// takeFaults puts a timeout down to the threads in its block that are at work.
func (c *crew) takeFaults() (faults []fault) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, f := range c.faults {
		if f.thread != nil {
			faults = append(faults, f)
			continue
		}
		for _, t := range c.threads {
			if n := t.node; t.Block.Within(&f.block.place) && (n.suspended != nil || n.mail || n.expecting > 0) {
				faults = append(faults, fault{f.block, t, f.err})
			}
		}
	}
	c.faults = nil
	return faults
}

func (c *crew) everything() (seeds []causal.Fault) {
	for _, t := range c.threads {
		seeds = append(seeds, causal.Fault{Section: t.Sections[0], Block: t.Block})
	}
	c.renewTimers(c.block)
	return seeds
}

func (c *crew) graphThreads() []*causal.Thread {
	threads := make([]*causal.Thread, len(c.threads))
	for i, t := range c.threads {
		threads[i] = &t.Thread
	}
	return threads
}

// upstream gives the threads that can hold back the frontier at a port.
func (c *crew) upstream(port int) (threads []*causal.Thread) {
	reaches := c.block.graph.Table.Reaching(progress.Location(port))
	reached := func(at progress.Location) bool { return reaches[at] }
	for _, t := range c.threads {
		if slices.ContainsFunc(t.node.Inputs, reached) || slices.ContainsFunc(t.node.Outputs, reached) {
			threads = append(threads, &t.Thread)
		}
	}
	return threads
}

// cancelHelpers returns when no call is running for the threads that are to revert.
func (c *crew) cancelHelpers(undone []*causal.Section) {
	for _, s := range undone {
		c.threads[s.Thread.Ordinal].attempt.cancel()
	}
	for _, s := range undone {
		for t := c.threads[s.Thread.Ordinal]; t.helpers.Load() > 0; {
			select {
			case <-c.helperEnded:
			case <-c.run.ctx.Done():
				panic(unwind{})
			}
		}
	}
}

func (c *crew) backOff(wait time.Duration) {
	if wait > 0 {
		select {
		case <-time.After(wait):
		case <-c.run.ctx.Done():
		}
	}
}

func (c *crew) forgetFaults() {
	clear(c.tries)
	c.gaveUp = nil
	c.mutex.Lock()
	defer c.mutex.Unlock()
	clear(c.compensations)
	c.compensations, c.timers, c.faults = c.compensations[:0], c.timers[:0], nil
}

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
