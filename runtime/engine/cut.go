package engine

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dfgen/dfgen/runtime/progress"
)

// cut brings all the workers to a stop at which their state can be saved.
//
// Most nodes are between steps, and are just not stepped again. One whose step
// is suspended where it cannot be saved is a laggard, and must go on. It may
// overdraw its credit, and the nodes after the first laggard run as usual, so it
// gets there under backpressure. Nodes thus stop in order, upstream first.
type cut struct {
	run        *Run
	headStarts atomic.Uint64
	wanted     atomic.Bool
	draining   atomic.Bool
	barrier    barrier
	saved      chan struct{}
	savers     []*Saver // by worker

	mutex    sync.Mutex
	laggards []int  // by worker, the first node that is one
	still    []bool // by worker: it knows of no laggard
	reached  bool
	last     bool
	complete bool // the dataflow had finished

	// With other processes.
	elsewhere int           // their first laggard
	offered   bool          // they have been told that these workers have stopped
	stirred   chan struct{} // there is something new to tell them
}

const (
	noLaggard = math.MaxInt
	// overdraft is how many times its credit a laggard's lane may have unread.
	overdraft = 32
)

func (c *cut) init(r *Run) {
	n := len(r.workers)
	c.run, c.saved, c.stirred = r, make(chan struct{}, n), make(chan struct{}, 1)
	c.savers, c.laggards, c.still = make([]*Saver, n), make([]int, n), make([]bool, n)
	c.barrier = barrier{parties: n, passed: make(chan struct{})}
}

// take gives each worker's changes since the last cut, and how long they were
// held up. After the last, the workers end.
func (c *cut) take(last bool) ([]*Saver, time.Duration) {
	if !last {
		c.headStart()
		c.run.cluster.meet(cutTopic)
	}
	c.mutex.Lock()
	for i := range c.still {
		c.laggards[i], c.still[i] = noLaggard, false
	}
	c.reached, c.last, c.elsewhere = false, last, noLaggard
	c.mutex.Unlock()
	began := time.Now()
	if c.draining.Store(last); last {
		defer time.AfterFunc(drainPatience, c.stopDraining).Stop()
	}
	if c.run.announce(&c.wanted, true); c.run.cluster != nil {
		c.agree()
	}
	c.awaitWorkers()
	var pause time.Duration
	for _, s := range c.savers {
		pause = max(pause, s.finished.Sub(began))
	}
	return slices.Concat(c.savers, c.savers[0].inner), pause
}

func (c *cut) awaitWorkers() {
	for range c.savers {
		select {
		case <-c.saved:
		case <-c.run.ctx.Done():
			panic(unwind{})
		}
	}
}

// report gives the first laggard on any worker, and whether all have stopped.
func (c *cut) report(worker, laggard int) (first int, reached bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.reached || c.offered {
		return noLaggard, c.reached
	}
	before := min(slices.Min(c.laggards), c.elsewhere)
	c.laggards[worker] = laggard
	first = min(slices.Min(c.laggards), c.elsewhere)
	c.still[worker] = first == noLaggard
	still := !slices.Contains(c.still, false)
	if c.reached = still && c.run.cluster == nil; c.reached || first != before {
		c.run.interrupt()
	}
	if still || first != before {
		ring(c.stirred)
	}
	return first, c.reached
}

// stopping is the part of a worker that serves a cut.
type stopping struct {
	halting      bool // a cut is wanted
	thawed       int  // nodes after this one run as usual meanwhile
	postponed    []*Node
	loopsBack    []progress.Location // the queues that end a cycle, and so may never be empty
	holdingStill bool                // sending must not suspend

	headStarts  uint64 // that it has begun
	savingAhead bool
	savedAhead  int // nodes
	lastSaved   time.Time
	ahead       *Saver
}

func (n *Node) lags() bool { return n.suspended != nil && !n.resting || n.Start != nil }

// Halting reports whether a step should end soon, because a checkpoint is waiting for it.
func (n *Node) Halting() bool { return n.Worker.halting }

// visitBeforeCut is visit, while a cut is wanted.
func (n *Node) visitBeforeCut() {
	switch w := n.Worker; {
	case n.suspended != nil && n.lags() && !n.overdrawn && (!n.awaiting || !n.away.Load()):
		n.carryOn()
	case n.lags() || n.index > w.thawed:
		n.visit()
	case !slices.Contains(w.postponed, n):
		w.postponed = append(w.postponed, n)
	}
}

func (w *Worker) noticeCut() {
	c := w.run.checkpointer
	if c == nil || w.guest != nil || w.halting {
		return
	}
	if asked := c.cut.headStarts.Load(); asked > w.headStarts {
		w.headStarts, w.savingAhead, w.savedAhead, w.ahead = asked, true, 0, new(Saver)
	}
	if !c.cut.wanted.Load() {
		return
	}
	w.halting, w.thawed = true, noLaggard
	w.urgeLaggards()
}

func (w *Worker) urgeLaggards() {
	for _, n := range w.nodes {
		if n.lags() {
			n.Activate()
		}
	}
}

// approachCut ends each pass while a cut is wanted.
func (w *Worker) approachCut() {
	laggard := slices.IndexFunc(w.nodes, (*Node).lags)
	if laggard < 0 {
		laggard = noLaggard
	}
	c := &w.run.checkpointer.cut
	if c.draining.Load() {
		laggard = min(laggard, w.lastDrained())
	}
	first, reached := c.report(w.place(), laggard)
	if reached {
		w.save()
	} else if first == w.thawed {
		return
	}
	for _, n := range w.postponed {
		n.Activate()
	}
	w.thawed, w.postponed = first, w.postponed[:0]
	w.urgeLaggards()
}

func (w *Worker) save() {
	c := &w.run.checkpointer.cut
	w.holdingStill = true
	for _, n := range w.nodes {
		w.current = n
		for _, buffer := range n.lazy {
			buffer.Flush()
		}
		n.flushSenders()
	}
	w.holdingStill = false
	w.tellAll()
	c.barrier.wait(w)
	w.hearAll()
	if w.place() == 0 {
		c.complete = w.tracker.Done()
		c.wanted.Store(false)
	}
	// Once any worker goes on, what it sends is no part of this cut.
	c.barrier.wait(w)
	s := cmp.Or(w.ahead, new(Saver))
	w.saveNodes(s)
	w.halting, w.finished, w.ahead = false, c.last, nil
	s.finished, c.savers[w.place()] = time.Now(), s
	c.saved <- struct{}{}
}

func (w *Worker) saveNodes(s *Saver) {
	for _, n := range w.nodes {
		w.current = n
		for _, save := range n.savers {
			save(s)
		}
	}
}

// tellAll sends all that the worker has to send. Once every worker has, hearAll
// leaves nothing on its way.
func (w *Worker) tellAll() {
	if w.net == nil {
		return
	}
	w.sendHome(len(w.spent))
	if !w.unsent.Empty() {
		w.net.broadcast(w.unsent.Take())
	}
	w.net.flush()
}

func (w *Worker) hearAll() {
	for w.net != nil && w.net.pending() {
		w.net.receive()
	}
	w.propagate()
}
