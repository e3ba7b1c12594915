package engine

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/dfgen/dfgen/runtime/progress"
)

// Node is one worker's copy of a stateful operator or of an exchange's far
// side, together with the fused loops that read its outputs.
type Node struct {
	// What every step reads comes first, to share cache lines.
	Worker *Worker
	// Start, if set, is called first in the first step.
	Start func()
	// Advance, if set, is called in each step after the queued batches.
	Advance func()
	// Waiting asks for a step whenever a watched frontier moves.
	Waiting bool
	// Linger lets this step leave partial aggregates unsent. The node must hold
	// a capability that covers them, and be sure to step again.
	Linger bool
	// Behind keeps the queues from being read. A node that has work that needs no more
	// input sets it in each step, and must be sure to step again.
	Behind bool

	mail      bool // a queue may have a batch
	awaiting  bool
	index     int
	full      int // lanes that are out of credit
	burnt     int // records produced in this step
	suspended *fiber
	thread    *thread // nil outside stable blocks

	outlets  []Buffer // written to since the last commit
	senders  []Buffer // likewise
	lazy     []Buffer // likewise, and allowed to linger
	holders  []holder // changed since the last commit
	released []release

	*NodeSpec
	// Stuck, if set, gives what the node did to keep the run from finishing.
	Stuck func() error

	finishers []func()
	queues    []inbound
	alarm     time.Time
	errands   chan func()
	away      atomic.Bool // an errand is running
	woken     atomic.Bool
	wakeSeen  bool
	expecting int
	muted     bool // what it emits is dropped
	durable
	Tally
}

// Buffer holds records that a step has produced and not yet sent.
type Buffer interface {
	// Flush sends them.
	Flush()
	// Commit sends them, and takes the buffer off the node's list.
	Commit()
	// Discard is Commit for a step that is rolled back: it drops them.
	Discard()
}

// A holder works out its capabilities when a step commits.
type holder interface{ settle() }

// visit steps the node, if it can go on.
func (n *Node) visit() {
	if n.full > 0 || n.awaiting && n.away.Load() {
		return // returning credit or the errand's end activates it again
	}
	if n.suspended != nil {
		n.carryOn()
		return
	}
	n.burnt = 0
	if start := n.Start; start != nil {
		n.Start = nil
		start()
	}
	behind := n.Behind
	if n.Behind = false; n.mail && !behind {
		n.mail = false
		for _, q := range n.queues {
			q.drain()
		}
	}
	if n.Advance != nil {
		if len(n.released) > 0 {
			n.commit() // so that the frontier moves past what was just consumed
		}
		if n.Advance(); behind && n.mail && !n.Behind {
			n.Activate()
		}
	}
	n.commit()
}

// commit sends the step's output, and only then gives up what covered it.
func (n *Node) commit() {
	if len(n.outlets)+len(n.senders)+len(n.lazy) > 0 {
		n.commitBuffers()
	}
	if n.Linger = false; len(n.holders) > 0 {
		for _, h := range n.holders {
			h.settle()
		}
		n.holders = n.holders[:0]
	}
	if len(n.released) == 0 {
		return
	}
	for i := range n.released {
		if r := &n.released[i]; r.replaced {
			n.Worker.move(r.at, r.time, r.next)
		} else {
			n.Worker.count(r.at, r.time, -1)
		}
	}
	n.released = n.released[:0]
}

func (n *Node) commitBuffers() {
	n.Linger = n.Linger && n.thread == nil // a section must leave nothing unsent
	n.outlets = commitAll(n.outlets)
	if !n.Linger {
		n.lazy = commitAll(n.lazy)
	}
	n.senders = commitAll(n.senders)
	if n.Linger && n.Blocked() {
		// The next step may be far off.
		n.lazy = commitAll(n.lazy)
		n.senders = commitAll(n.senders)
	}
}

func commitAll(list []Buffer) []Buffer {
	for _, buffer := range list {
		buffer.Commit()
	}
	return list[:0]
}

// flushSenders keeps records from waiting on a step that is about to pause.
func (n *Node) flushSenders() {
	for _, sender := range n.senders {
		sender.Flush()
	}
}

// Defer lists a buffer that is to be committed with the first step that does not linger.
func (n *Node) Defer(b Buffer) { n.lazy = append(n.lazy, b) }

// Deferring reports whether a buffer is waiting for a step that does not linger.
func (n *Node) Deferring() bool { return len(n.lazy) > 0 }

// OnBuilt has a function called once generated code has finished setting the node up.
func (n *Node) OnBuilt(finish func()) { n.finishers = append(n.finishers, finish) }

func (n *Node) build(define func(*Node)) {
	n.Worker.current = n
	define(n)
	for _, finish := range n.finishers {
		finish()
	}
	if (n.Checkpointed() || n.Worker.guest != nil) && n.keptQueues != len(n.queues) {
		n.Fail(errors.New("its queues could not be recovered, which is a bug in dfgen"))
	}
}

// Activate has the node stepped soon.
func (n *Node) Activate() { n.Worker.active.Add(n.index) }

// Blocked reports whether the node's readers have fallen behind, so that it
// should end its step. It is stepped again when they have caught up.
func (n *Node) Blocked() bool { return n.full > 0 }

// Listen must be called on the worker before any call of Wake.
func (n *Node) Listen() { n.Worker.outside = append(n.Worker.outside, n) }

// Expect counts the calls of Wake that the node is waiting for, so that the
// run is not thought stuck meanwhile.
func (n *Node) Expect(delta int) {
	n.Worker.expected += delta
	n.expecting += delta
}

// Wake is Activate for other goroutines.
func (n *Node) Wake() {
	if s := n.Worker.run.simulator; s != nil {
		s.wake(n)
	} else {
		n.wakeNow()
	}
}

func (n *Node) wakeNow() {
	n.woken.Store(true)
	n.Worker.signal()
}

// Woken reports whether Wake has been called since the last time of asking.
func (n *Node) Woken() bool {
	woken := n.wakeSeen
	n.wakeSeen = false
	return woken
}

// Index gives the node's place in the graph.
func (n *Node) Index() int { return n.index }

// Guard runs user code on a stack of the caller's making, and ends the run if it panics.
func (n *Node) Guard(code func()) { n.Worker.run.guard(func() string { return n.Site }, code) }

// Fail ends the run with an error at the node's site, and does not return.
func (n *Node) Fail(err error) { n.Worker.run.Fail(n.Site, err) }

// Watch has the node stepped, while it is Waiting, when a frontier moves.
func (n *Node) Watch(at progress.Location) {
	n.Worker.tracker.Watch(at, &n.Waiting, n.Worker.active.Member(n.index))
}

// PortName gives a location's name in the .df file.
func (n *Node) PortName(at progress.Location) string { return n.Worker.run.graph.Table.Ports[at].Name }
