package engine

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

// outside holds back all that passes between the workers and other goroutines,
// and lets it through between steps. So how fast those goroutines happen to run
// cannot change a schedule.
type outside struct {
	held []dueItem[func()] // soonest first

	mutex sync.Mutex
	woken []*Node // in no order that can be relied on
	bell  chan struct{}
}

func (o *outside) firstDue() int {
	if len(o.held) == 0 {
		return never
	}
	return o.held[0].due
}

// later has something done between two steps to come. It must not block.
func (s *simulator) later(do func()) {
	o, due := &s.outside, s.tick+s.chance.outsideDelay()
	i := len(o.held)
	for i > 0 && o.held[i-1].due > due {
		i--
	}
	o.held = slices.Insert(o.held, i, dueItem[func()]{due, do})
}

func (s *simulator) releaseDue() {
	for o := &s.outside; o.firstDue() <= s.tick; {
		do := o.held[0].item
		o.held = slices.Delete(o.held, 0, 1)
		do()
		s.settle()
	}
}

// startHelper stands in for the end of [Run.Go].
func (s *simulator) startHelper(helper func()) { s.later(func() { s.run.helpers.Go(helper) }) }

// sendErrand stands in for the hand-over in [Node.Await].
func (s *simulator) sendErrand(n *Node, code func()) { s.later(func() { n.errands <- code }) }

// wake stands in for [Node.Wake], on any goroutine.
func (s *simulator) wake(n *Node) {
	o := &s.outside
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.woken = append(o.woken, n)
	select {
	case o.bell <- struct{}{}:
	default:
	}
}

// settle lets the other goroutines run until they block, and takes in what they did.
func (s *simulator) settle() {
	s.Settle()
	if s.run.ctx.Err() != nil {
		s.run.interrupt()
	}
	o := &s.outside
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if len(o.woken) == 0 {
		return
	}
	slices.SortFunc(o.woken, func(a, b *Node) int {
		return cmp.Or(cmp.Compare(a.Worker.run.serial, b.Worker.run.serial), cmp.Compare(a.Worker.index, b.Worker.index), cmp.Compare(a.index, b.index))
	})
	for _, n := range o.woken {
		s.later(n.wakeNow)
	}
	o.woken = o.woken[:0]
}

// sleep lets the clock run for at most d, and reports whether anything happened.
func (s *simulator) sleep(d time.Duration) bool {
	select {
	case <-s.outside.bell: // rung for a wake that settle has taken in since
	default:
	}
	select {
	case <-s.outside.bell:
	case <-s.run.ctx.Done():
	case <-time.After(d):
	}
	s.settle()
	return len(s.outside.held) > 0 || s.run.ctx.Err() != nil
}
