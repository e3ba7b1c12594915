package storage

import (
	"sync/atomic"
	"time"
)

const (
	// patience is the longest that a worker waits for a download.
	patience = time.Second
	// mostOverdue errands keep an input from starting more, or an outage would open all its splits.
	mostOverdue = 16
	// Recheck is when to ask again about an errand that has not ended.
	Recheck = 100 * time.Millisecond
)

// Backlog counts an input's errands that have outlasted their workers' patience.
type Backlog struct{ overdue atomic.Int32 }

// Errand runs a split's steps that may wait for a server, so that its worker need not. Decoders
// cannot be suspended, so each step has a goroutine. The zero value is ready.
type Errand struct {
	done     chan struct{} // nil between steps
	panicked any
	timer    *time.Timer
}

// Do starts a step, unless the last is still to be collected, and reports whether it has ended.
// Until it has, the caller must leave alone whatever the step touches.
func (e *Errand) Do(backlog *Backlog, step func()) (ended bool) {
	if !e.Pending() {
		if backlog.overdue.Load() >= mostOverdue {
			return false
		}
		e.attend(backlog, step)
	}
	select {
	case <-e.done:
	default:
		return false
	}
	if e.done = nil; e.panicked != nil {
		panic(e.panicked) // where the run can report it
	}
	return true
}

func (e *Errand) attend(backlog *Backlog, step func()) {
	done := make(chan struct{})
	if e.done = done; e.timer == nil {
		e.timer = time.NewTimer(patience)
	}
	e.timer.Reset(patience)
	defer e.timer.Stop()
	go func() {
		defer close(done)
		defer func() { e.panicked = recover() }()
		step()
	}()
	select {
	case <-done:
	case <-e.timer.C:
		backlog.overdue.Add(1)
		e.Then(func() { backlog.overdue.Add(-1) })
	}
}

// Pending reports whether a step has been started and not collected.
func (e *Errand) Pending() bool { return e.done != nil }

// Then acts in the background once the pending step has ended, which it does with the run at the latest.
func (e *Errand) Then(act func()) {
	done := e.done
	go func() {
		<-done
		act()
	}()
}
