package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

// Simulation describes one schedule of a program. Its workers take turns on one
// goroutine, a step at a time, and the seed makes every choice.
type Simulation struct {
	Config
	Seed     uint64
	MaxSteps int
	// Settle returns when all other goroutines are blocked. The clock must be one
	// that moves only then, as in a testing/synctest bubble.
	Settle func()
}

// Violation is an error that only a simulation finds: progress tracking was
// unsafe, or the run would not have ended.
type Violation struct {
	message string
}

func (v *Violation) Error() string { return v.message }

// patience is how much virtual time a run may spend waiting for something
// outside it before it is thought to be waiting for ever.
const patience = 365 * 24 * time.Hour

type simulator struct {
	Simulation
	run       *Run
	chance    *chance
	actors    []actor
	ready     []*actor // scratch
	unstopped int
	audit     audit
	outside   outside
	violation *Violation

	steps int
	tick  int // counts steps too, but skips ahead when all workers are waiting
}

// An actor is a worker as the simulator sees it.
type actor struct {
	*Worker
	mailbox
	parked  bool // a real worker would now be asleep
	stopped bool
}

// Simulate is [Program.Run] under one schedule, checked after every step.
func (p *Program) Simulate(ctx context.Context, plan Simulation) error {
	r := p.newRun(ctx, plan.Config, nil)
	s := newSimulator(r, plan)
	if build := r.prepare(p.setup); build != nil {
		// As in a real run, user code that calls Goexit does not end the caller.
		var driver sync.WaitGroup
		driver.Go(func() { s.drive(build) })
		driver.Wait()
	}
	if err := r.finish(); s.violation == nil {
		return err
	}
	return s.violation
}

func newSimulator(r *Run, plan Simulation) *simulator {
	n := len(r.workers)
	s := &simulator{Simulation: plan, run: r, chance: newChance(plan.Seed, n), actors: make([]actor, n), unstopped: n}
	r.simulator, r.batch = s, s.chance.batchSize()
	s.audit.init(s)
	s.outside.bell = make(chan struct{}, 1)
	for i, w := range r.workers {
		a := &s.actors[i]
		a.Worker, w.stepwise = w, true
		a.mailbox = mailbox{sim: s, owner: w, from: make([]channel, n), firstDue: never}
		if n > 1 {
			w.net = &a.mailbox
		}
	}
	return s
}

func (s *simulator) drive(build func(*Worker)) {
	defer func() {
		for i := range s.actors {
			s.stop(&s.actors[i])
		}
	}()
	for _, w := range s.run.workers {
		w.start(func(w *Worker) {
			build(w)
			s.tap(w)
		})
	}
	s.settle()
	for s.unstopped > 0 && s.violation == nil {
		s.releaseDue()
		if a := s.chance.pick(s.readyActors()); a != nil {
			s.step(a)
		} else {
			s.wait()
		}
	}
	if s.run.ctx.Err() == nil {
		s.audit.atEnd()
	}
}

// tap has the worker's reads checked, and lets chance cut its steps short.
func (s *simulator) tap(w *Worker) {
	spillFuel := func() { w.current.burnt = tank - s.chance.fuel(tank-w.current.burnt) }
	for _, n := range w.nodes {
		if advance := n.Advance; advance != nil {
			n.Advance = func() {
				spillFuel()
				advance()
			}
		}
	}
	for _, q := range w.queues {
		q.(tappedQueue).tap(func(read pointstamp) {
			if s.audit.onRead(w, read); s.violation != nil {
				panic(unwind{})
			}
			spillFuel()
		})
	}
}

func (s *simulator) readyActors() []*actor {
	s.ready = s.ready[:0]
	for i := range s.actors {
		a := &s.actors[i]
		if !a.stopped && (!a.parked || a.hasMail() || len(a.sleepers) > 0 && !a.firstAlarm().After(time.Now())) {
			s.ready = append(s.ready, a)
		}
	}
	return s.ready
}

func (s *simulator) step(a *actor) {
	s.steps++
	s.tick++
	more := a.resume()
	passEnded := a.cursor == 0
	a.parked = passEnded && !a.finished && a.active.Empty() && !a.tracker.Dirty()
	if s.run.ctx.Err() == nil {
		s.audit.afterStep(a.Worker)
	}
	if !more {
		s.stop(a)
	}
	// The end of a pass runs no user code, and so can wake no goroutine.
	if !passEnded || !more {
		s.settle()
	}
	if pause := s.chance.pause(); pause > 0 {
		time.Sleep(pause)
		s.settle()
	}
	if s.steps >= s.MaxSteps && s.unstopped > 0 {
		s.violate("the run has not ended%s", s.audit.outstanding())
	}
}

func (s *simulator) stop(a *actor) {
	if !a.stopped {
		a.stopped = true
		s.unstopped--
		a.stop()
	}
}

// wait is for when no worker can step. It skips to the next thing that may change that.
func (s *simulator) wait() {
	due, wakeAt, expected := s.outside.firstDue(), time.Time{}, false
	for i := range s.actors {
		if a := &s.actors[i]; !a.stopped {
			due, expected = min(due, a.firstDue), expected || a.expected > 0
			if len(a.sleepers) > 0 && (wakeAt.IsZero() || a.firstAlarm().Before(wakeAt)) {
				wakeAt = a.firstAlarm()
			}
		}
	}
	switch {
	case due != never:
		s.tick = due
	case !wakeAt.IsZero():
		s.sleep(time.Until(wakeAt))
	case !expected:
		s.explainStuck()
	case !s.sleep(patience):
		s.violate("the run waits for ever on an input or a sink that is blocked%s", s.audit.outstanding())
	}
}

// explainStuck ends the run as a real one would if an operator is to blame.
func (s *simulator) explainStuck() {
	w := s.actors[slices.IndexFunc(s.actors, func(a actor) bool { return !a.stopped })].Worker
	blamed := slices.ContainsFunc(w.nodes, func(n *Node) bool { return n.Stuck != nil && n.Stuck() != nil })
	if blamed && s.unstopped == len(s.actors) {
		s.run.abort(w.stuck())
	} else {
		s.violate("%v%s", w.stuck(), s.audit.outstanding())
	}
}

func (s *simulator) violate(format string, args ...any) {
	if s.violation == nil {
		s.violation = &Violation{fmt.Sprintf("%s, step %d: %s", s.run.graph.Name, s.steps, fmt.Sprintf(format, args...))}
		s.run.abort(s.violation)
	}
}
