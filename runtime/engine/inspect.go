package engine

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dfgen/dfgen/runtime/lattice"
)

// Inspector tells the state of a run. Its caller makes one inspection at a time.
//
// Each worker describes its own nodes when it is signalled, as it does between
// passes and wherever it sends. A parked one is described where it sleeps. One
// that does not answer is in user code, and is only peeked at.
type Inspector struct {
	run       *Run
	stirred   func()
	keepsLast bool

	serial   atomic.Uint64
	answered chan struct{}
	aside    atomic.Pointer[aside]
	asides   atomic.Uint64
	mutex    sync.Mutex
	enrolled []*Worker // with the guests

	silent map[*Worker]*answer // those that did not answer last time, with their answers before
	memory map[holdKey]*recollection
}

// answerTime is how long an inspection waits for a worker.
const answerTime = 50 * time.Millisecond

// Inspector gives the run one, from [Config.Begin]. stirred is called when a worker that
// was not parked answers, or first does anything after an inspection. With keepLast,
// the run can also be inspected when it has ended.
func (r *Run) Inspector(stirred func(), keepLast bool) *Inspector {
	r.inspector = &Inspector{run: r, stirred: stirred, keepsLast: keepLast, answered: make(chan struct{}, 1)}
	return r.inspector
}

// Graph gives the run's graph.
func (in *Inspector) Graph() *Graph { return in.run.graph }

// Inspection is the state of a run.
type Inspection struct {
	At        time.Time
	Restoring bool
	Nodes     []NodeStatus // those of the stable blocks come last
	Busy      []*Hold      // by worker
	Diverted  [][]Diverted // by worker, then by step
	Blocks    []BlockStatus
	Holds     []*Hold // also those that are no node's first
}

// NodeStatus is the state of a node on all workers.
type NodeStatus struct {
	*NodeSpec
	Workers  []Counts
	Frontier lattice.Antichain
	Progress Progress
	// Waiting says that it has work that it cannot finish, and Pending that this is output.
	Waiting, Pending bool

	Hold *Hold
	Via  *Waypoint // the last on the way from the hold to here
}

// Counts are a node's records on one worker.
type Counts struct{ In, Out, Queued, State uint64 }

// BlockStatus has the counts of an outermost stable block.
type BlockStatus struct{ Sections, Rollbacks, Failed uint64 }

// Inspect looks at the run. A hold gets its stack once it has lasted for stackAfter.
func (in *Inspector) Inspect(stackAfter time.Duration) *Inspection {
	q := in.ask()
	result := &Inspection{At: time.Now(), Restoring: in.restoring()}
	q.aside = q.findAside(in.aside.Load())
	q.findHolds()
	for _, v := range q.surveys {
		result.Nodes = append(result.Nodes, q.statusOf(v)...)
	}
	result.Diverted = make([][]Diverted, in.run.width)
	for _, v := range q.surveys {
		for _, w := range v.workers {
			result.Diverted[w.index] = addDiverted(result.Diverted[w.index], q.answers[w])
		}
	}
	for i := range in.run.tallies {
		t := &in.run.tallies[i]
		result.Blocks = append(result.Blocks, BlockStatus{t.sections.Load(), t.rollbacks.Load(), t.failed.Load()})
	}
	for index := range in.run.width {
		result.Busy = append(result.Busy, q.busy[in.run.local(index)])
	}
	result.Holds = q.holds
	in.date(q.holds, result.At, stackAfter)
	return result
}

func addDiverted(sums []Diverted, a *answer) []Diverted {
	for step := 0; a != nil && step < len(a.diverted); step++ {
		if step == len(sums) {
			sums = append(sums, Diverted{})
		}
		sums[step].Late += a.diverted[step].Late
		sums[step].Failed += a.diverted[step].Failed
	}
	return sums
}

func (in *Inspector) workers() []*Worker {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	return slices.Clone(in.enrolled)
}

func (in *Inspector) restoring() bool {
	// Enrolment comes after the checkpointer is made.
	if len(in.workers()) == 0 || in.run.checkpointer == nil {
		return false
	}
	select {
	case <-in.run.checkpointer.resumed:
		return false
	default:
		return in.run.ctx.Err() == nil
	}
}

// ask gathers the workers' answers.
func (in *Inspector) ask() *inquiry {
	serial := in.serial.Add(1)
	for _, w := range in.run.workers {
		in.prompt(w, serial)
	}
	enrolled := in.workers()
	unanswered := func(w *Worker) bool {
		a := w.answer.Load()
		return w.guest == nil && (a == nil || a.serial < serial)
	}
	awaited := func(w *Worker) bool {
		last, wasSilent := in.silent[w]
		return unanswered(w) && (!wasSilent || last != w.answer.Load())
	}
	limit := time.NewTimer(answerTime)
	defer limit.Stop()
	for waiting := true; waiting && slices.ContainsFunc(enrolled, awaited); {
		select {
		case <-in.answered:
		case <-limit.C:
			waiting = false
		}
	}
	q := newInquiry(in.run, enrolled, serial)
	in.silent = map[*Worker]*answer{}
	for _, w := range q.surveys[0].workers {
		if q.fresh(w) == nil {
			in.silent[w] = q.answers[w]
		}
	}
	return q
}

// prompt wakes no worker, so a run that is idle stays so. A parked one answers again when it wakes.
func (in *Inspector) prompt(w *Worker, serial uint64) {
	r := in.run
	var err error
	r.sleep.Lock()
	// The last to park goes on to look at its nodes, if nothing could wake it.
	if w.asleep.Load() && !r.isStuck() {
		w.catchUp()
		err = w.respond(serial)
	}
	w.prompted.Store(true)
	w.signalled.Store(true)
	r.sleep.Unlock()
	if err != nil {
		r.abort(err)
	}
}

// recollection is what is kept of a hold from one inspection to the next.
type recollection struct {
	since  time.Time
	stack  []Frame
	traced bool
}

// date tells each hold since when it has been seen, and traces those that have lasted.
func (in *Inspector) date(holds []*Hold, now time.Time, stackAfter time.Duration) {
	memory, stacks := make(map[holdKey]*recollection, len(holds)), sync.OnceValue(allStacks)
	for _, h := range holds {
		known := in.memory[h.key()]
		if known == nil {
			known = &recollection{since: now}
		}
		if h.Kind <= HeldByCall && !known.traced && now.Sub(known.since) >= stackAfter {
			known.stack, known.traced = userFrames(stacks(), h.receiver()), true
		}
		memory[h.key()], h.Since, h.Stack = known, known.since, known.stack
		if h.Kind == HeldByRollback && h.Retrial != nil {
			h.Since = h.Retrial.First
		}
	}
	in.memory = memory
}
