package engine

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/dfgen/dfgen/runtime/internal/bitset"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/progress"
)

// cacheLine keeps what other goroutines write apart from what a worker does.
type cacheLine [128]byte

// Worker runs one copy of every node, one step at a time.
type Worker struct {
	_       cacheLine
	run     *Run
	index   int
	nodes   []*Node
	queues  []inbound
	queueAt []inbound // by location
	spent   []spent   // batches to return
	overdue int       // how many of those are from the pass before
	net     transport
	bridge  *bridge // net, in a run of several processes

	tracker  progress.Tracker
	unsent   progress.Changes
	withheld int // passes since that was last sent

	active   bitset.Set // nodes with something to do
	cursor   int        // the next node of this pass
	steps    uint       // so far in it
	current  *Node
	finished bool
	stepwise bool // resume returns after every step, for a simulation
	seed     uint64
	fibers
	stopping
	watched
	*guest // nil unless it is in a stable block

	sleepers []*Node // nodes with an alarm set
	outside  []*Node // nodes that other goroutines may wake
	expected int     // of those, how many are waiting for that
	sections int     // how much of expected is open sections
	timer    *time.Timer
	patient  bool // spinning has been paying off
	onlooker int  // times that it has been idle since it stepped a node

	_         cacheLine
	signalled atomic.Bool // the run failed, or an outside node was woken
	asleep    atomic.Bool
	dozing    atomic.Bool // if it is asleep, progress alone need not wake it
	hopeless  bool        // guarded by run.sleep
	bell      chan struct{}
	_         cacheLine
}

func newWorker(r *Run, index int) *Worker {
	return &Worker{run: r, index: index, seed: uint64(index), patient: true, bell: make(chan struct{}, 1)}
}

// build runs on the worker's own goroutine, so that workers start in parallel
// and their state shares no cache lines.
func (w *Worker) build(wire func(*Worker)) {
	graph := w.run.graph
	w.tracker.Init(&graph.Table, w.run.width)
	w.queueAt = make([]inbound, len(graph.Table.Ports))
	w.active = bitset.New(len(graph.Nodes))
	w.nodes = make([]*Node, len(graph.Nodes))
	nodes := make([]Node, len(graph.Nodes))
	for i := range nodes {
		nodes[i] = Node{NodeSpec: &graph.Nodes[i], Worker: w, index: i}
		w.nodes[i] = &nodes[i]
		w.active.Add(i)
	}
	wire(w)
	w.enrol()
}

// Index gives the worker's number, from zero.
func (w *Worker) Index() int { return w.index }

// Run gives the run that the worker is part of.
func (w *Worker) Run() *Run { return w.run }

// Context ends when the run does.
func (w *Worker) Context() context.Context { return w.run.ctx }

// Seed gives a new seed for a table. The sequence is the same in every run, so
// that a simulation replays.
func (w *Worker) Seed() uint64 {
	w.seed = keyed.Hash(w.seed, uint64(w.index))
	return w.seed
}

// work steps the active nodes in passes, upstream first. All its state is in
// the worker, because any fiber may carry on from where another left off.
func (w *Worker) work() {
	for !w.finished {
		next := w.cursor
		if !w.active.Claim(next) {
			if next = w.active.Take(next); next < 0 && w.cursor < len(w.nodes) && w.tracker.Dirty() {
				w.tracker.Propagate()
				continue
			}
		}
		if next < 0 {
			w.endPass()
		} else {
			w.cursor, w.current, w.onlooker = next+1, w.nodes[next], 0
			if w.halting {
				w.current.visitBeforeCut()
			} else {
				w.current.visit()
			}
			if w.steps++; w.steps%longPass == 0 && !w.unsent.Empty() && !w.run.crowded {
				w.net.broadcast(w.unsent.Take())
				w.bridge.post()
			}
		}
		if w.stepwise {
			w.pause()
		}
	}
}

// longPass is how many steps may go by before the other workers hear of them.
// Otherwise, in a large graph, workers that wait for each other would take turns.
const longPass = 16

func (w *Worker) endPass() {
	w.cursor, w.steps = 0, 0
	if w.net != nil {
		w.exchange()
	}
	w.propagate()
	if w.signalled.Load() {
		w.answerSignal()
	}
	if len(w.sleepers) > 0 {
		w.ringAlarms()
	}
	if w.halting {
		w.approachCut()
	} else if w.savingAhead {
		w.saveSome()
	}
	switch {
	case w.guest != nil:
		w.pause()
	case !w.active.Empty() || w.finished || w.savingAhead:
	case w.tracker.Done():
		w.finish()
	case !w.stepwise:
		if w.idle(); w.net != nil && !w.signalled.Load() {
			w.net.receive() // a pass with nothing to step would only delay it
			w.propagate()
		}
	}
}

func (w *Worker) finish() {
	for _, other := range w.run.workers {
		if other.dozing.Load() {
			other.rouse()
		}
	}
	c := w.run.checkpointer
	if w.finished = c == nil; w.finished {
		return
	}
	// The last checkpoint ends the workers.
	ring(c.completed)
	w.expected++
	w.idle()
	w.expected--
}

func (w *Worker) propagate() {
	if w.tracker.Dirty() {
		w.tracker.Propagate()
	}
}

// signal may be called from any goroutine.
func (w *Worker) signal() {
	w.signalled.Store(true)
	w.rouse()
}

func (w *Worker) answerSignal() {
	w.signalled.Store(false)
	w.CheckRun()
	w.noticeCut()
	w.answerInspector()
	for _, n := range w.outside {
		if n.woken.Swap(false) {
			n.wakeSeen = true
			n.Activate()
		}
	}
}

// CheckRun does not return if the run has ended.
func (w *Worker) CheckRun() {
	if w.run.ctx.Err() != nil {
		panic(unwind{})
	}
}
