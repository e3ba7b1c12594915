package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// audit checks a simulation in two ways. The first trusts neither the table nor
// the counts: no frontier goes back, and no real record is read behind one.
// The second finds a fault even when no record happens to suffer from it: no
// worker's frontier is ahead of the true one, which follows from every batch,
// capability and pending notification, counted the moment that it changes.
type audit struct {
	sim   *simulator
	table *progress.Table
	views []view // by worker
	truth view   // its tracker is nil with one worker, whose view is the truth
}

type view struct {
	tracker  *progress.Tracker
	reported []lattice.Antichain // by row: the frontier after the last step
	unsent   []progress.Change   // what the truth has of this worker's unsent changes
}

type pointstamp struct {
	at   progress.Location
	time lattice.Time
}

// tappedQueue is a [Queue] of any type.
type tappedQueue interface {
	// tap has a function called before each read.
	tap(func(pointstamp))
	// unread gives the first batch that is waiting, if there is one.
	unread() (pointstamp, bool)
}

func (q *Queue[T]) tap(before func(pointstamp)) {
	read := q.Read
	q.Read = func(at lattice.Time, records []T) {
		before(pointstamp{q.at, at})
		read(at, records)
	}
}

func (q *Queue[T]) unread() (pointstamp, bool) {
	if q.first == nil {
		return pointstamp{}, false
	}
	return pointstamp{q.at, q.first.at}, true
}

func (a *audit) init(s *simulator) {
	workers := len(s.actors)
	a.sim, a.table, a.views = s, &s.run.graph.Table, make([]view, workers)
	for i := range a.views {
		a.views[i].reported = a.initialFrontiers()
	}
	if workers > 1 {
		a.truth = view{tracker: progress.NewTracker(a.table, workers), reported: a.initialFrontiers()}
	}
}

// initialFrontiers allow any time.
func (a *audit) initialFrontiers() []lattice.Antichain {
	frontiers, zeros := make([]lattice.Antichain, len(a.table.Rows)), make([]lattice.Time, len(a.table.Rows))
	for row := range frontiers {
		frontiers[row] = zeros[row : row+1 : row+1]
	}
	return frontiers
}

func (a *audit) count(changes []progress.Change, sign int32) {
	for _, c := range changes {
		a.truth.tracker.Update(c.At, c.Time, sign*c.Delta)
	}
}

// onRead covers batches that are queued or in flight too: frontiers only
// advance, so a batch that was ever behind one still is when it is read.
func (a *audit) onRead(reader *Worker, read pointstamp) {
	// An input with no frontier of its own, such as a fold's for partial results,
	// counts on that of its node's first.
	at := read.at
	if !a.observed(at) {
		if at = reader.current.Inputs[0]; !a.observed(at) {
			return
		}
	}
	for _, w := range a.sim.run.workers {
		if w.nodes != nil && !w.tracker.Frontier(at).LessEq(read.time) {
			a.sim.violate("worker %d reads records at %s, behind the frontier %s that worker %d reported",
				reader.index, a.describe(read), a.describeFrontier(at, w.tracker.Frontier(at)), w.index)
		}
	}
}

func (a *audit) observed(at progress.Location) bool {
	return slices.ContainsFunc(a.table.Rows, func(row progress.Row) bool { return row.At == at })
}

// NotificationCheck gives nil in a real run. In a simulation it gives a function
// to call before each notification, with the inputs that it had to wait for.
func (n *Node) NotificationCheck() func(awaited []progress.Location, t lattice.Time) {
	w, s := n.Worker, n.Worker.run.simulator
	if s == nil {
		return nil
	}
	return func(awaited []progress.Location, t lattice.Time) {
		for _, at := range awaited {
			// The other checks see to it that this frontier can be trusted.
			if frontier := w.tracker.Frontier(at); frontier.LessEq(t) {
				s.violate("worker %d is notified at %s, while its frontier there is %s",
					w.index, s.audit.describe(pointstamp{at, t}), s.audit.describeFrontier(at, frontier))
			}
		}
	}
}

func (a *audit) afterStep(w *Worker) {
	v := &a.views[w.index]
	v.tracker = &w.tracker
	if a.truth.tracker != nil {
		a.updateTruth(v, w.unsent.Peek())
	}
	for row := range a.table.Rows {
		at := a.table.Rows[row].At
		if frontier := w.tracker.Frontier(at); !slices.Equal(frontier, v.reported[row]) {
			a.advance(v, row, w)
			if truth := a.truth.tracker; truth != nil && !covers(frontier, truth.Frontier(at)) {
				a.sim.violate("worker %d reported the frontier %s at %s, ahead of the true frontier %s", w.index,
					a.describeFrontier(at, frontier), a.table.Ports[at].Name, a.describeFrontier(at, truth.Frontier(at)))
			}
		}
	}
	if truth := a.truth.tracker; truth != nil && w.finished && !truth.Done() {
		a.sim.violate("worker %d finished before the run did%s", w.index, a.outstanding())
	}
}

func (a *audit) updateTruth(v *view, unsent []progress.Change) {
	if !slices.Equal(unsent, v.unsent) {
		a.count(unsent, 1)
		a.count(v.unsent, -1)
		v.unsent = append(v.unsent[:0], unsent...)
	}
	if truth := a.truth.tracker; truth.Dirty() {
		truth.Propagate()
		for row := range a.table.Rows {
			a.advance(&a.truth, row, nil)
		}
	}
}

// advance records a view's frontier. The owner of the true view is nil.
func (a *audit) advance(v *view, row int, owner *Worker) {
	at := a.table.Rows[row].At
	old, frontier := v.reported[row], v.tracker.Frontier(at)
	if !covers(old, frontier) {
		whose := "the true"
		if owner != nil {
			whose = fmt.Sprintf("worker %d's", owner.index)
		}
		a.sim.violate("%s frontier at %s went back from %s to %s",
			whose, a.table.Ports[at].Name, a.describeFrontier(at, old), a.describeFrontier(at, frontier))
	}
	v.reported[row] = append(old[:0], frontier...)
}

// covers reports whether the first frontier allows every time that the second does.
func covers(earlier, later lattice.Antichain) bool {
	return !slices.ContainsFunc(later, func(t lattice.Time) bool { return !earlier.LessEq(t) })
}

// atEnd is for when every worker has finished.
func (a *audit) atEnd() {
	for i := range a.sim.actors {
		w := &a.sim.actors[i]
		w.deliver(never - 1)
		for _, q := range w.queues {
			if batch, found := q.(tappedQueue).unread(); found {
				a.sim.violate("worker %d finished without reading the records at %s", i, a.describe(batch))
			}
		}
		if c, found := w.tracker.Residue(); found {
			a.sim.violate("worker %d is left with a count of %d at %s", i, c.Delta, a.describe(pointstamp{c.At, c.Time}))
		}
		w.tracker.Propagate()
		for _, row := range a.table.Rows {
			if frontier := w.tracker.Frontier(row.At); len(frontier) > 0 {
				a.sim.violate("worker %d is left with the frontier %s at %s", i, a.describeFrontier(row.At, frontier), a.table.Ports[row.At].Name)
			}
		}
	}
}

// outstanding lists, a line each, the ports where the run has yet to finish.
func (a *audit) outstanding() string {
	truth := a.truth.tracker
	if truth == nil {
		truth = &a.sim.run.workers[0].tracker
	}
	var lines strings.Builder
	for i, port := range a.table.Ports {
		if at := progress.Location(i); len(truth.Held(at)) > 0 {
			fmt.Fprintf(&lines, "\n\t%s holds %s", port.Name, a.describeFrontier(at, truth.Held(at)))
		}
	}
	return lines.String()
}

func (a *audit) describe(p pointstamp) string {
	port := a.table.Ports[p.at]
	return fmt.Sprintf("%s, time %v", port.Name, p.time.In(port.Depth))
}

func (a *audit) describeFrontier(at progress.Location, frontier lattice.Antichain) string {
	times := make([]string, len(frontier))
	for i, t := range frontier {
		times[i] = t.In(a.table.Ports[at].Depth).String()
	}
	return "{" + strings.Join(times, ", ") + "}"
}
