package engine

import (
	"math"
	"slices"

	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// The workers' side of an inspection.

// answer is all that a worker says of itself. Nothing changes it afterwards.
type answer struct {
	serial   uint64 // of the inspection
	nodes    []Report
	held     []lattice.Antichain // by location, as the worker knows of all workers
	diverted []Diverted
	sections []openSection // in worker zero's
}

type openSection struct {
	crew        *crew
	at          lattice.Time
	rollingBack bool
	setback     *setback
}

// lastSerial is that of a worker's answer when it has ended.
const lastSerial = math.MaxUint64

// enrol makes a worker that has been built known to inspections.
func (w *Worker) enrol() {
	host := w
	if w.guest != nil {
		host = w.host.Worker
		host.guests = append(host.guests, w)
	}
	in := host.run.inspector
	if in == nil {
		return
	}
	in.mutex.Lock()
	in.enrolled = append(in.enrolled, w)
	in.mutex.Unlock()
	if w.prompted.Load() {
		in.stirred() // its first step comes before its first answer
	}
}

// answerInspector follows each signal.
func (w *Worker) answerInspector() {
	if !w.prompted.Load() {
		return
	}
	in := w.run.inspector
	w.prompted.Store(false)
	if err := w.respond(in.serial.Load()); err != nil {
		w.run.abort(err)
	}
	ring(in.answered)
	in.stirred()
}

// leave gives a worker's last answer, which is empty unless a status may be asked for.
func (w *Worker) leave() {
	in := w.run.inspector
	if in == nil {
		return
	}
	if !in.keepsLast || !slices.Contains(in.workers(), w) || w.respond(lastSerial) != nil {
		w.answer.Store(departed)
	}
	ring(in.answered)
}

var departed = &answer{serial: lastSerial}

// respond runs on the worker, or while that is parked. It calls input bodies, which may panic.
func (w *Worker) respond(serial uint64) error {
	return protect(w.run.graph.Name, func() error {
		var sections []openSection
		for _, g := range w.guests {
			switch c := g.crew; {
			case w.index > 0:
				// To hold a sleeper's turn could make the leader miss the section's end.
				if !g.asleep.Load() {
					g.describeInTurn(serial, false)
				}
			case c.threads != nil && g.index == 0:
				for _, member := range c.run.workers {
					member.describeInTurn(serial, !c.open)
				}
				if tally := c.block.tally(); c.open {
					sections = append(sections, openSection{c, c.at, c.halted.Load() && tally.rollbacks.Load() > tally.resumed.Load(), c.setback.Load()})
				}
			}
		}
		a := w.describe(serial)
		a.sections = sections
		w.answer.Store(a)
		return nil
	})
}

// describeInTurn leaves a guest alone if it is running, or if a rollback has it.
func (w *Worker) describeInTurn(serial uint64, betweenSections bool) {
	if !w.turn.TryLock() {
		return
	}
	defer w.turn.Unlock()
	if betweenSections || !w.crew.halted.Load() {
		w.answer.Store(w.describe(serial))
	}
}

func (w *Worker) describe(serial uint64) *answer {
	a := &answer{serial: serial, nodes: make([]Report, len(w.nodes)), diverted: slices.Clone(w.diverted)}
	for i, n := range w.nodes {
		n.report(&a.nodes[i])
	}
	a.held = make([]lattice.Antichain, len(w.run.graph.Table.Ports))
	for at := range a.held {
		a.held[at] = slices.Clone(w.tracker.Held(progress.Location(at)))
	}
	return a
}

func (n *Node) report(r *Report) {
	for _, q := range n.queues {
		q.claim(r)
	}
	for _, report := range n.reporters {
		report(r)
	}
	for _, size := range n.sizes {
		r.state += *size
	}
	if r.waiting = n.Waiting; r.waiting && len(n.Inputs) == 0 && !n.InStable() {
		r.advice = n.blame()
	}
}

// of gives a node's report, which is empty if there is none.
func (a *answer) of(n *Node) *Report {
	if a == nil || a.nodes == nil {
		return &noReport
	}
	return &a.nodes[n.index]
}

var noReport Report
