package engine

import (
	"errors"
	"sync/atomic"
)

const (
	// turnPolls is long enough for a quick sink to get through a batch.
	turnPolls = 8 * polls
	// mostOvertaken is how often a waiting worker may wake to find the turn taken again.
	mostOvertaken = 2
)

// turn is the right to call the sinks that run on any worker. A mutex would stop a fake
// clock, and could not be given up on when the run ends. A channel alone would hand the turn to a
// worker that has yet to wake, for which the next would then park too, and so on for ever.
type turn struct {
	_       [64]byte
	held    atomic.Bool
	holder  int  // the worker that last took it, for inspections
	line    Lock // held by the first of those who wait
	waiting atomic.Bool
	starved atomic.Bool // nobody may overtake that one
	freed   chan struct{}
	_       [64]byte
}

func newTurn() *turn { return &turn{line: make(Lock, 1), freed: make(chan struct{}, 1)} }

func (t *turn) take(w *Worker) bool {
	if t.held.Load() || !t.held.CompareAndSwap(false, true) {
		return false
	}
	t.holder = w.index
	return true
}

// TakeTurn waits until no sink is running on another worker. A sink that fails
// never ends its turn, so that none is called afterwards.
func (n *Node) TakeTurn() {
	r := n.Worker.run
	if r.follows() {
		n.Fail(errors.New(`only process 0 may call it; run "go generate"`))
	}
	if len(r.workers) == 1 {
		return
	}
	t := r.turn
	for i := 0; (i == 0 || r.spin && i < turnPolls) && !t.starved.Load(); i++ {
		if t.take(n.Worker) {
			return
		}
	}
	n.Worker.inLine = true
	select {
	case t.line <- struct{}{}:
	case <-r.ctx.Done():
		panic(unwind{})
	}
	t.waiting.Store(true)
	for overtaken := 0; !t.take(n.Worker); overtaken++ {
		t.starved.Store(overtaken >= mostOvertaken)
		select {
		case <-t.freed:
		case <-r.ctx.Done():
			panic(unwind{})
		}
	}
	n.Worker.inLine = false
	t.waiting.Store(false)
	t.starved.Store(false)
	<-t.line
}

// EndTurn follows TakeTurn.
func (n *Node) EndTurn() {
	r := n.Worker.run
	if len(r.workers) == 1 {
		return
	}
	if r.turn.held.Store(false); r.turn.waiting.Load() {
		select {
		case r.turn.freed <- struct{}{}:
		default:
		}
	}
}
