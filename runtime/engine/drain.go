package engine

import (
	"slices"
	"time"

	"github.com/dfgen/dfgen/runtime/progress"
)

// Before the last cut, queues are emptied, upstream first. Records on their way
// are what an edit to the program is most likely to leave with no place.

// drainPatience is how long that may take.
const drainPatience = time.Second

func (c *cut) stopDraining() { c.run.announce(&c.draining, false) }

// awaitsCut reports whether stopDraining, or news of another process, will wake the worker.
func (w *Worker) awaitsCut() bool {
	return w.halting && (w.run.checkpointer.cut.draining.Load() || w.run.cluster != nil)
}

// lastDrained gives the node before the first that has records to come, if one has.
// To report it as a laggard lets all those after it run as usual.
func (w *Worker) lastDrained() int {
	if busy := slices.IndexFunc(w.nodes, (*Node).hasRecordsComing); busy >= 0 {
		return busy - 1
	}
	return noLaggard
}

func (n *Node) hasRecordsComing() bool {
	w := n.Worker
	return n.positioned && n.expecting > 0 || slices.ContainsFunc(n.Inputs, func(at progress.Location) bool {
		return len(w.tracker.Held(at)) > 0 && !slices.Contains(w.loopsBack, at)
	})
}
