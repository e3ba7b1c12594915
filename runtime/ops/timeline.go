package ops

import (
	"math"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// timeline is the core of the nodes that keep a state S for each key, and take
// records in lexicographic order of time. It has one input or two. At one time,
// the right's records come before the left's, and then the keys that fall due.
type timeline[K comparable, L, R, S any] struct {
	node *engine.Node
	keyStates[K, S]

	// onLeft and onRight take records in order. Their times are at with each epoch.
	onLeft  func(at lattice.Time, epochs []uint64, records []keyed.Entry[K, L])
	onRight func(at lattice.Time, epochs []uint64, records []keyed.Entry[K, R])
	// onInstant, if set, replaces onLeft. It takes all the records of a time, and may reorder them.
	onInstant func(at lattice.Time, records []keyed.Entry[K, L])
	// onTimer acts on the first timer.
	onTimer func()
	// forgetAll, if set, stands in for the timers that are left when the input has ended.
	forgetAll func()
	// takeSome is takeNext, unless the node has a quicker way and no use for those.
	takeSome func(s *strand[K, L, R], last uint64, lastComplete bool) bool
	// complete has records wait until their time is complete on the last input,
	// and not just until earlier times are.
	complete bool

	outlets  []outlet
	strands  progress.TimeMap[*strand[K, L, R]] // by rounds
	agenda   *engine.Agenda[*strand[K, L, R]]   // by their first times
	lefts    runMaker[keyed.Entry[K, L]]
	rights   runMaker[keyed.Entry[K, R]]
	instant  []keyed.Entry[K, L]
	budget   int    // the records and timers that this step may yet take
	changing func() // if set, is called before the strands change
}

// strand is all that waits at times which differ only in their epochs. Outside
// loops there is one.
type strand[K comparable, L, R any] struct {
	first lattice.Time // under which it is on the agenda
	left  backlog[keyed.Entry[K, L]]
	right backlog[keyed.Entry[K, R]]
}

type outlet interface {
	Init(*engine.Node)
	Cover(lattice.Time)
}

// A step takes recordsPerStep before it commits, so that those downstream can
// start on them, and catchUp more for each that it received.
const (
	recordsPerStep = 4096
	catchUp        = 4
)

// init leaves the handlers to the caller. A key's state lasts for a span after a write.
func (t *timeline[K, L, R, S]) init(n *engine.Node, span uint64, outlets ...outlet) {
	t.node, t.span, t.outlets, t.takeSome = n, span, outlets, t.takeNext
	t.shelf.init(n, engine.Nowhere, &t.Keys)
	t.onTimer = t.fire
	n.OnBuilt(func() {
		if t.states = t.shelf.at(lattice.Time{}); t.onDue == nil && t.changing == nil {
			t.forgetAll = func() { t.states, t.timers = t.shelf.replace(lattice.Time{}), timers[K]{} }
		}
	})
	t.agenda = engine.NewAgenda[*strand[K, L, R]](n, n.Outputs[0])
	left := engine.NewQueue[keyed.Entry[K, L]](n, 0)
	left.Whole, left.Read = true, func(at lattice.Time, records []keyed.Entry[K, L]) {
		keyed.Prefetch(t.states, records)
		t.admit(at, len(records)).left.add(t.lefts.newRun(at.Epoch(), left.Epochs, left.Ascending(), records))
	}
	if len(n.Inputs) > 1 {
		right := engine.NewQueue[keyed.Entry[K, R]](n, 1)
		right.Whole, right.Read = true, func(at lattice.Time, records []keyed.Entry[K, R]) {
			keyed.Prefetch(t.states, records)
			t.admit(at, len(records)).right.add(t.rights.newRun(at.Epoch(), right.Epochs, right.Ascending(), records))
		}
	}
	for _, input := range n.Inputs {
		n.Watch(input)
	}
	for _, o := range outlets {
		o.Init(n)
	}
	n.Advance = t.advance
	n.Keeps(&t.lefts.waiting)
	n.Keeps(&t.rights.waiting)
}

// Timeline is for [KeepTimeline].
func (t *timeline[K, L, R, S]) Timeline() *timeline[K, L, R, S] { return t }

// admit gives the strand for records that start at a time, and has it on the agenda by then.
func (t *timeline[K, L, R, S]) admit(at lattice.Time, records int) *strand[K, L, R] {
	if t.changing != nil {
		t.changing()
	}
	t.budget += catchUp * records
	slot, added := t.strands.Insert(at.WithEpoch(0))
	if added {
		*slot = new(strand[K, L, R])
		t.file(*slot, at)
	} else if at.Before((*slot).first) {
		t.file(t.agenda.Take((*slot).first), at)
	}
	return *slot
}

func (t *timeline[K, L, R, S]) file(s *strand[K, L, R], first lattice.Time) {
	slot, _ := t.agenda.Add(first)
	*slot, s.first = s, first
}

func (t *timeline[K, L, R, S]) advance() {
	t.budget += recordsPerStep
	for progressing := true; progressing && !t.agenda.Empty(); {
		before := t.budget
		t.takeFirst()
		if progressing = t.budget < before; t.budget <= 0 {
			t.node.Activate()
			break
		}
	}
	t.budget, t.node.Waiting = 0, !t.agenda.Empty()
}

// takeFirst takes what it can from the strand with the first time.
func (t *timeline[K, L, R, S]) takeFirst() {
	first, last, lastComplete := t.agenda.First(), uint64(math.MaxUint64), true
	for i, input := range t.node.Inputs {
		frontier, complete := t.node.Frontier(input), t.complete && i == len(t.node.Inputs)-1
		if frontier.Precedes(first, 0, complete) {
			return
		} else if len(frontier) > 0 {
			last = min(last, lastBefore(frontier[0], first, complete))
		}
	}
	for _, input := range t.node.Inputs {
		lastComplete = lastComplete && !t.node.Frontier(input).Precedes(first.WithEpoch(last), 0, true)
	}
	if t.changing != nil {
		t.changing()
	}
	s := t.agenda.Take(first)
	if !t.agenda.Empty() {
		last = min(last, lastBefore(t.agenda.First(), first, true))
	}
	for _, o := range t.outlets {
		o.Cover(first)
	}
	for t.budget > 0 && t.takeSome(s, last, lastComplete) {
	}
	if last == math.MaxUint64 && lastComplete && len(s.left.runs)+len(s.right.runs) == 0 && t.awaitsTimers() && t.forgetAll != nil {
		t.forgetAll()
	}
	if len(s.left.runs)+len(s.right.runs) == 0 && !t.awaitsTimers() {
		t.strands.Remove(first.WithEpoch(0))
	} else {
		t.file(s, first.WithEpoch(t.firstEpoch(s)))
	}
}

// awaitsTimers is false in a loop, where a capability for a timer would keep its own
// epoch from ending. Timers there only forget keys, which can wait for a later record.
func (t *timeline[K, L, R, S]) awaitsTimers() bool { return t.node.Depth == 1 && !t.timers.empty() }

func (t *timeline[K, L, R, S]) firstEpoch(s *strand[K, L, R]) uint64 {
	first := min(s.left.runs.first(), s.right.runs.first())
	if t.awaitsTimers() {
		return min(first, t.timers.first())
	}
	return first
}

// lastBefore gives the last epoch at which a strand's time is before a bound or, unless strictly, at it.
func lastBefore(bound, strand lattice.Time, strictly bool) uint64 {
	if level := strand.WithEpoch(bound.Epoch()); bound.Before(level) || strictly && bound == level {
		return bound.Epoch() - 1
	}
	return bound.Epoch()
}

// takeNext hands on a timer, or as many records as nothing can come between. It
// reports false if there is nothing up to the last epoch.
func (t *timeline[K, L, R, S]) takeNext(s *strand[K, L, R], last uint64, lastComplete bool) bool {
	left, right, timer := s.left.runs.first(), s.right.runs.first(), t.timers.first()
	// These records may set timers of their own.
	limit := min(last, timer, plus(min(left, right), t.span))
	switch {
	case s.right.reaches(min(limit, left)):
		epochs, records := s.right.front(min(limit, left))
		t.onRight(s.first, epochs, records)
		s.right.drop(len(records), &t.rights)
		t.budget -= len(records)
	case !s.left.reaches(limit):
		if t.timers.empty() || timer > last || timer == last && !lastComplete {
			return false
		}
		if !t.awaitsTimers() && !s.left.reaches(last) && !s.right.reaches(last) {
			return false
		}
		t.onTimer()
		t.budget--
	case t.onInstant != nil:
		t.takeInstant(s, left)
	default:
		if s.right.reaches(limit) {
			limit = right - 1
		}
		epochs, records := s.left.front(limit)
		t.onLeft(s.first, epochs, records)
		s.left.drop(len(records), &t.lefts)
		t.budget -= len(records)
	}
	return true
}

func (t *timeline[K, L, R, S]) takeInstant(s *strand[K, L, R], epoch uint64) {
	for t.instant = t.instant[:0]; s.left.reaches(epoch); {
		_, records := s.left.front(epoch)
		t.instant = append(t.instant, records...)
		s.left.drop(len(records), &t.lefts)
	}
	t.onInstant(s.first.WithEpoch(epoch), t.instant)
	if t.budget -= len(t.instant); len(t.instant) > recordsPerStep {
		t.instant = nil
	}
}
