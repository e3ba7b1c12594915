package engine

import (
	"iter"
	"slices"
)

// A fiber is a stack on which a worker runs. When a step must wait in the
// middle of user code, it keeps its fiber and the worker goes on with another.
// Steps that do not wait pay nothing for this.
type fiber struct {
	next  func() (struct{}, bool)
	stop  func()
	yield func(struct{}) bool
}

type fibers struct {
	running *fiber
	spare   []*fiber
	all     []*fiber
}

func (w *Worker) newFiber(body func()) *fiber {
	f := new(fiber)
	f.next, f.stop = iter.Pull(func(yield func(struct{}) bool) {
		f.yield = yield
		w.run.guard(w.site, body)
	})
	w.all = append(w.all, f)
	return f
}

func (w *Worker) site() string {
	if w.current == nil {
		return w.run.graph.Name
	}
	return w.current.Site
}

func (w *Worker) start(wire func(*Worker)) {
	w.running = w.newFiber(func() {
		if w.build(wire); w.run.checkpointer != nil {
			w.restore()
		}
		w.work()
	})
}

// resume runs the worker until it pauses, and reports whether it has more to do.
func (w *Worker) resume() bool {
	_, paused := w.running.next()
	return paused
}

// stop unwinds the steps that are still waiting, so that their defers run.
func (w *Worker) stop() {
	w.finished = true
	for _, f := range w.all {
		f.stop()
	}
	if w.timer != nil {
		w.timer.Stop()
	}
}

// abandon unwinds a node's suspended step.
func (w *Worker) abandon(n *Node) {
	step := n.suspended
	n.suspended, w.current, w.finished = nil, n, true
	step.stop()
	w.finished = false
	w.all = slices.DeleteFunc(w.all, func(f *fiber) bool { return f == step })
}

func (w *Worker) pause() { w.switchTo(w.running) }

func (w *Worker) switchTo(next *fiber) {
	self := w.running
	w.running = next
	if !self.yield(struct{}{}) {
		panic(unwind{})
	}
}

// suspend leaves the node's step where it is until the node is next visited.
func (n *Node) suspend() {
	w := n.Worker
	if w.finished {
		panic(unwind{}) // user code recovered from the first one
	}
	n.suspended = w.running
	if len(w.spare) == 0 {
		w.spare = append(w.spare, w.newFiber(w.work))
	}
	next := w.spare[len(w.spare)-1]
	w.spare = w.spare[:len(w.spare)-1]
	w.switchTo(next)
	// What activated the node may have been news that this step has passed by.
	n.Activate()
}

// carryOn continues the node's suspended step.
func (n *Node) carryOn() {
	w, step := n.Worker, n.suspended
	n.suspended = nil
	w.spare = append(w.spare, w.running)
	w.switchTo(step)
}

// Await runs code that may block on another goroutine. The node's step waits
// for it, and the worker does not.
func (n *Node) Await(code func()) {
	w := n.Worker
	n.openErrands()
	n.flushSenders()
	n.Expect(1)
	n.calls++
	n.away.Store(true)
	n.thread.helperBegins()
	if s := w.run.simulator; s != nil {
		s.sendErrand(n, code)
	} else {
		n.errands <- code
	}
	for n.away.Load() {
		n.awaiting, n.resting = true, n.positioned
		n.suspend()
	}
	n.awaiting, n.resting = false, false
	n.Expect(-1)
}

func (n *Node) openErrands() {
	if n.errands == nil {
		n.errands = make(chan func(), 1)
		n.Listen()
		n.Worker.run.Go(n.Site, n.runErrands)
	}
}

func (n *Node) runErrands() {
	for {
		select {
		case code := <-n.errands:
			code()
			n.away.Store(false)
			n.Wake()
			n.thread.helperEnds()
		case <-n.Worker.run.ctx.Done():
			return
		}
	}
}

// tank is how many records a node may produce before it lets the worker's other
// nodes run, even in the middle of a step.
const tank = 1 << 16

// Tick is called for each record of a sequence that may have no end.
func (n *Node) Tick() {
	if n.burnt++; n.burnt >= tank {
		n.refuel()
	}
}

func (n *Node) refuel() {
	n.burnt = 0
	n.flushSenders()
	n.Activate()
	n.suspend()
}
