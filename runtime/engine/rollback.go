package engine

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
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
	setback     atomic.Pointer[setback]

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
	thread *thread
	err    error
}

// report halts the crew, and has it rolled back.
func (c *crew) report(f fault) {
	c.mutex.Lock()
	c.faults = append(c.faults, f)
	c.mutex.Unlock()
	c.halt()
}

func (c *crew) halt() {
	if c.halted.CompareAndSwap(false, true) {
		// A rollback waits for calls, compensations and its backoff. No worker should.
		c.run.Go(c.block.site, c.rollBack)
	}
}

func (c *crew) rollBack() {
	c.block.tally().rollbacks.Add(1)
	defer c.block.tally().resumed.Add(1)
	for _, w := range c.run.workers {
		w.turn.Lock()
		w.turn.Unlock() //nolint:staticcheck // This only waits for its pass to end.
	}
	c.agree() // so that a timeout sees the records that were on their way
	v, err := c.judge()
	if err != nil && c.gaveUp != nil {
		c.run.Fail(c.block.site, c.gaveUp)
	}
	undone := causal.Stabilize(c.graphThreads(), v.seeds, c.upstream)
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
	c.backOff(v.wait)
	c.renewTimers(v.retried, v.wait)
	c.resume()
	c.block.alarm.ring(c.leader)
}

// verdict is what some faults call for.
type verdict struct {
	seeds   []causal.Fault
	retried []*Stable
	wait    time.Duration
}

// judge charges each fault to the innermost block that has a retry left. It gives
// an error, and every thread's first section, if the outermost has none.
func (c *crew) judge() (v verdict, err error) {
	charged := map[sectionOf]bool{}
	faults := c.takeFaults()
	if len(faults) > 0 {
		c.noteFailure(faults[0])
	}
	for _, f := range faults {
		section := f.thread.sectionIn(f.block)
		for !charged[section] && c.tries[section] >= section.block.Retries {
			if section.block.outer == nil {
				return c.everything(), fmt.Errorf("the section at time %v gave up after %d retries: %w", c.at.In(c.block.depth), c.block.Retries, f.err)
			}
			section = f.thread.sectionIn(section.block.outer)
		}
		if !charged[section] {
			if charged[section] = true; c.tries == nil {
				c.tries = map[sectionOf]uint64{}
			}
			c.tries[section]++
			v.retried, v.wait = append(v.retried, section.block), max(v.wait, Backoff(section.block.Backoff, c.tries[section]))
		}
		first := slices.IndexFunc(f.thread.Sections, func(s *causal.Section) bool {
			return section.block.outer == nil || s.At.Prefix(section.block.depth) == section.at
		})
		v.seeds = append(v.seeds, causal.Fault{Section: f.thread.Sections[first], Block: &section.block.place})
	}
	return v, nil
}

// sectionIn gives the section of an enclosing block that the thread is in.
func (t *thread) sectionIn(b *Stable) sectionOf {
	if b.outer == nil {
		return sectionOf{b, t.crew.at}
	}
	return sectionOf{b, t.section.At.Prefix(b.depth)}
}

func (c *crew) takeFaults() []fault {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	faults := slices.Concat(c.faults, c.timeouts())
	c.faults = nil
	return faults
}

func (c *crew) everything() verdict {
	v := verdict{retried: []*Stable{c.block}}
	for _, t := range c.threads {
		v.seeds = append(v.seeds, causal.Fault{Section: t.Sections[0], Block: t.Block})
	}
	return v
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
	if c.gaveUp = nil; c.setback.Load() != nil {
		c.setback.Store(nil)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	clear(c.compensations)
	c.compensations, c.timers, c.faults = c.compensations[:0], c.timers[:0], nil
}
