package engine

import (
	"slices"
	"sync/atomic"

	"github.com/dfgen/dfgen/runtime/internal/causal"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// gate is the first location of a block's table. It stands for all that has yet
// to enter the block.
const gate progress.Location = 0

// crew is the workers inside an outermost block. They run one section at a time,
// each on the goroutine of an outer worker. While the crew is halted, whoever
// halted it may touch any of them.
type crew struct {
	block  *Stable
	run    *Run
	leader *Node // the block's host on worker zero
	built  atomic.Int32
	halted atomic.Bool

	graph     causal.Graph
	threads   []*thread
	open      bool
	fed       bool // the section has input, and not only work that was left by earlier ones
	replaying bool // what was read from outside comes again after a rollback
	at        lattice.Time
	gate      lattice.Antichain
	opening   []lattice.Antichain // by location, the frontiers when the section opened
	recovery
}

func newCrew(b *Stable, workers int) *crew {
	outer := b.run
	c := &crew{block: b, opening: make([]lattice.Antichain, len(b.graph.Table.Ports))}
	c.run = &Run{
		graph: b.graph, outer: outer, ctx: outer.ctx, cancel: outer.cancel, batch: outer.batch, simulator: outer.simulator,
		workers: make([]*Worker, workers), width: workers, serial: slices.Index(outer.blocks, b)<<32 + len(b.crews) + 1,
	}
	if b.Concurrency == 0 {
		c.run.checkpointer = outer.checkpointer
	}
	for i := range workers {
		w := newWorker(c.run, i)
		w.guest, w.stepwise = &guest{crew: c}, outer.simulator != nil
		c.run.workers[i] = w
	}
	connect(c.run.workers)
	c.helperEnded = make(chan struct{}, 1)
	c.halted.Store(true)
	return c
}

// lodge builds one of the workers, which a node is to run.
func (c *crew) lodge(index int, host *Node) *Worker {
	w := c.run.workers[index]
	if w.host = host; index == 0 {
		c.leader = host
	}
	w.build(func(w *Worker) {
		for i, defined := range c.block.nodes {
			n := w.nodes[i]
			n.thread = &thread{Thread: causal.Thread{Block: &defined.block.place}, node: n, crew: c, block: defined.block}
			n.thread.renew()
			n.build(defined.build)
		}
	})
	w.running = w.newFiber(w.work)
	return w
}

// assemble is called once all the workers are built.
func (c *crew) assemble() {
	for _, w := range c.run.workers {
		for _, n := range w.nodes {
			if n.thread != nil {
				n.thread.Ordinal, c.threads = len(c.threads), append(c.threads, n.thread)
			}
		}
	}
	c.moveGate(lattice.Antichain{{}})
	c.agree()
}

// agree has every worker hear all that the others have sent.
func (c *crew) agree() {
	for _, w := range c.run.workers {
		w.tellAll()
	}
	for _, w := range c.run.workers {
		w.hearAll()
	}
}

// count changes a count on every worker of a halted crew.
func (c *crew) count(at progress.Location, t lattice.Time, delta int32) {
	for _, w := range c.run.workers {
		w.tracker.Update(at, t, delta)
	}
}

func (c *crew) moveGate(to lattice.Antichain) {
	for _, t := range c.gate {
		c.count(gate, t, -1)
	}
	c.gate = append(c.gate[:0], to...)
	for _, t := range to {
		c.count(gate, t, 1)
	}
}

// begin opens a section, whose records have been fed.
func (c *crew) begin(at lattice.Time) {
	c.open, c.replaying, c.at = true, true, at
	for _, t := range c.threads {
		t.enter(at)
	}
	first := c.run.workers[0]
	first.propagate()
	for i := range c.block.graph.Table.Rows {
		at := c.block.graph.Table.Rows[i].At
		c.opening[at] = append(c.opening[at][:0], first.tracker.Frontier(at)...)
	}
	c.startTimer(c.block, at)
	c.resume()
}

func (c *crew) resume() {
	for _, w := range c.run.workers {
		w.propagate()
		w.fallAsleep()
	}
	c.halted.Store(false)
	for _, w := range c.run.workers[1:] {
		if !w.asleep.Load() {
			w.host.Wake()
		}
	}
}

// allIdle reports whether every worker is asleep, and waits for no call.
func (c *crew) allIdle() bool {
	return !slices.ContainsFunc(c.run.workers, func(w *Worker) bool { return !w.asleep.Load() || w.expectant.Load() })
}

// haltIfDone halts the crew if nothing more can happen in its section. Frontiers
// cannot tell that, because an operator may keep a capability for later ones.
func (c *crew) haltIfDone() bool {
	if !c.allIdle() || c.halted.Load() {
		return false
	}
	workers, taken := c.run.workers, 0
	for taken < len(workers) && workers[taken].turn.TryLock() { // if not, its host will ask again
		taken++
	}
	// A fault may have come just before the turns were taken. None can come now.
	done := taken == len(workers) && c.allIdle() && c.halted.CompareAndSwap(false, true)
	for _, w := range workers[:taken] {
		if done {
			w.hearAll() // only progress, which it dozed through
		}
		w.turn.Unlock()
	}
	return done
}

// end closes the section.
func (c *crew) end() {
	c.replaying = false
	if c.block.Concurrency > 0 {
		for _, t := range c.threads {
			t.revert(0)
		}
	}
	for _, t := range c.threads {
		t.close()
		t.node.muted = false
	}
	c.open = false
	c.forgetFaults()
}

// disband is called when the run has ended. A section that is still open never happened.
func (c *crew) disband() {
	for _, w := range c.run.workers {
		w.stop()
	}
	c.compensate(func(compensation) bool { return true })
}
