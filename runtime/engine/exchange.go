package engine

import (
	"runtime"
	"slices"

	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// How a worker keeps its counts, and shares them and its batches with the others.

// count changes a pointstamp's count, here at once and elsewhere when the pass ends.
func (w *Worker) count(at progress.Location, t lattice.Time, delta int32) {
	w.tracker.Update(at, t, delta)
	if w.net != nil {
		w.unsent.Add(at, t, delta)
	}
}

// move is count, for one capability that is exchanged for another.
func (w *Worker) move(at progress.Location, from, to lattice.Time) {
	w.tracker.Move(at, from, to)
	if w.net != nil {
		w.unsent.Move(at, from, to)
	}
}

// exchange ends a pass's dealings with the other workers. Batches that were read
// go home with a later message, so that they delay no progress that others wait for.
func (w *Worker) exchange() {
	if w.run.crowded && w.withhold() {
		return
	}
	w.sendHome(w.overdue)
	if w.unsent.Empty() {
		w.net.flush()
	} else {
		w.net.broadcast(w.unsent.Take())
	}
	w.propagate()
	if w.overdue = len(w.spent); w.overdue > 0 && w.active.Empty() {
		w.sendHome(w.overdue)
		w.net.flush()
	}
	if w.bridge != nil {
		w.bridge.postSoon()
	}
	w.net.receive()
}

// withhold reports whether the worker has more to do before it tells its progress.
// Among many workers that is dear, so one that shares its core first lets work gather.
func (w *Worker) withhold() bool {
	const mostWithheld = 16
	if !w.unsent.Empty() && w.withheld < mostWithheld {
		w.sendHome(len(w.spent))
		if w.net.flush(); w.active.Empty() {
			runtime.Gosched()
		}
		w.net.receive()
		if w.propagate(); !w.active.Empty() {
			w.withheld++
			return true
		}
	}
	w.withheld = 0
	return false
}

func (w *Worker) sendHome(batches int) {
	if batches == 0 {
		return
	}
	for _, b := range w.spent[:batches] {
		b.goHome(w)
	}
	w.spent, w.overdue = slices.Delete(w.spent, 0, batches), 0
}
