package engine

import (
	"sync"
	"sync/atomic"
)

// guest is the part of a worker that has no goroutine of its own.
type guest struct {
	crew *crew
	host *Node
	turn sync.Mutex // held while it runs
	// expectant says that it fell asleep with a call still running.
	expectant atomic.Bool
	exits     []exit
	closed    *Saver // the changes of the sections that have closed since the last checkpoint
}

// takeTurn runs a guest for one pass, on its host's goroutine.
func (w *Worker) takeTurn() {
	c := w.crew
	if w.asleep.Load() || c.halted.Load() {
		return
	}
	asleep := w.pass()
	w.host.Worker.CheckRun()
	switch {
	case !asleep:
		w.host.Activate()
	case w.host != c.leader && c.allIdle():
		c.leader.Wake()
	}
}

// pass reports whether the worker has fallen asleep.
func (w *Worker) pass() bool {
	w.turn.Lock()
	defer w.turn.Unlock()
	if w.crew.halted.Load() {
		return false
	}
	if w.signalled.Load() {
		w.answerSignal() // or a whole pass would go to noticing it
	}
	first := w.running
	if !w.runToPause() {
		return false
	}
	// A step that was suspended is followed by another, which seldom has anything to do.
	if w.running != first && !w.active.Empty() && !w.stepwise && !w.crew.halted.Load() && !w.runToPause() {
		return false
	}
	return w.fallAsleep()
}

// runToPause reports false if the run has ended.
func (w *Worker) runToPause() bool {
	// A fiber that hands over to a suspended step has not paused: a rollback could not find that step.
	for last := (*fiber)(nil); last != w.running; {
		if last = w.running; !w.resume() {
			return false
		}
	}
	return true
}

// fallAsleep reports whether a guest that is not running had nothing to do.
func (w *Worker) fallAsleep() bool {
	if w.cursor != 0 || !w.active.Empty() || w.tracker.Dirty() || !w.unsent.Empty() {
		w.asleep.Store(false)
		return false
	}
	w.dozing.Store(w.mayDoze())
	w.expectant.Store(w.expected > 0)
	// As in park, either the sender sees this or the worker sees the mail.
	w.asleep.Store(true)
	if w.hasMail() {
		w.asleep.Store(false)
		return false
	}
	return true
}
