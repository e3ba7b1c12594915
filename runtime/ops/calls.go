package ops

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Policy is how one operator makes slow calls, on all workers together.
type Policy struct {
	// Retries is how many more times a call that fails is made.
	Retries uint64
	// Backoff is the wait before the first retry. Each later one is twice as long.
	Backoff time.Duration
	// Timeout, if not zero, is how long an attempt's context lasts.
	Timeout time.Duration

	concurrency int
	divided     sync.Once
	permits     chan struct{} // one for each call in progress in this process
}

// mostConcurrency bounds the goroutines and results that an operator holds.
const mostConcurrency = 1 << 16

// NewPolicy allows so many calls at once.
func NewPolicy(concurrency uint64) *Policy {
	return &Policy{concurrency: int(min(concurrency, mostConcurrency))}
}

// Calls makes a slow call for each record, off the worker, and emits the
// outcomes in the order of the records.
type Calls[T, U any] struct {
	node *engine.Node
	Out  TimedOutlet[Outcome[T, U]]

	policy  *Policy
	call    func(context.Context, lattice.Time, T) (U, error)
	pending []*slowCall[T, U]
	spare   []*slowCall[T, U]
	bell    chan struct{} // has a token once a call has finished
}

type slowCall[T, U any] struct {
	Timed[Outcome[T, U]]
	finished atomic.Bool // once set, the call's goroutine leaves it alone
	retrial  atomic.Pointer[engine.Retrial]
	perform  func()
}

// NewCalls makes a node one that makes slow calls.
func NewCalls[T, U any](n *engine.Node, policy *Policy, call func(context.Context, lattice.Time, T) (U, error)) *Calls[T, U] {
	c := &Calls[T, U]{node: n, policy: policy, call: call, bell: make(chan struct{}, 1)}
	policy.divided.Do(func() { policy.permits = make(chan struct{}, n.Worker.Run().Share(policy.concurrency)) })
	c.Out.Init(n)
	n.Listen()
	q := engine.NewQueue[T](n, 0)
	n.Positioned()
	q.Read = func(at lattice.Time, records []T) {
		for _, record := range records {
			n.Next()
			c.makeRoom()
			c.begin(at, record)
		}
	}
	// A checkpoint does not wait for calls. They are made again after a restore.
	q.Unfinished = func(yield func(lattice.Time, T) bool) {
		for i := 0; i < len(c.pending) && yield(c.pending[i].At, c.pending[i].Record.Record); i++ {
		}
	}
	n.OnRevert(func() { c.pending = nil }) // no section begins while a call is pending
	n.Advance = c.emitFinished
	n.OnReport(c.report)
	return c
}

// makeRoom waits for the oldest call if there are too many. Unless calls are to be
// made one by one, finished ones may queue behind a slow one.
func (c *Calls[T, U]) makeRoom() {
	if most := cap(c.policy.permits); len(c.pending) >= most+(most-1)*3 {
		if oldest := c.pending[0]; !oldest.finished.Load() {
			c.Out.Flush()
			c.node.Await(func() {
				for open := true; open && !oldest.finished.Load(); {
					_, open = receive(c.node.Context(), c.bell)
				}
			})
			c.node.Worker.CheckRun()
		}
		c.emitFinished()
	}
}

func (c *Calls[T, U]) begin(at lattice.Time, record T) {
	call := c.newCall()
	call.At, call.Record.Record = at, record
	c.pending = append(c.pending, call)
	c.node.Hold(c.node.Outputs[0], at)
	c.node.Expect(1)
	c.node.Go(call.perform)
}

func (c *Calls[T, U]) newCall() (call *slowCall[T, U]) {
	if last := len(c.spare) - 1; last >= 0 {
		call, c.spare = c.spare[last], c.spare[:last]
		return call
	}
	fresh := new(slowCall[T, U])
	fresh.perform = func() { c.perform(fresh) }
	return fresh
}

func (c *Calls[T, U]) perform(call *slowCall[T, U]) {
	ctx := c.node.Context()
	if send(ctx, c.policy.permits, struct{}{}) != nil {
		return
	}
	call.Record.Value, call.Record.Err = c.try(ctx, call)
	<-c.policy.permits
	if ctx.Err() == nil {
		call.finished.Store(true)
		select {
		case c.bell <- struct{}{}:
		default:
		}
		c.node.Wake()
	}
}

func (c *Calls[T, U]) try(ctx context.Context, call *slowCall[T, U]) (U, error) {
	for retries := uint64(0); ; retries++ {
		value, err := c.attempt(ctx, call.At, call.Record.Record)
		if err == nil || retries == c.policy.Retries || c.node.Stabilizes(err) {
			return value, err
		}
		if call.retrial.Store(call.retrial.Load().After(err)); sleep(ctx, engine.Backoff(c.policy.Backoff, retries+1)) != nil {
			return value, err
		}
	}
}

func (c *Calls[T, U]) attempt(ctx context.Context, at lattice.Time, record T) (value U, err error) {
	if ctx.Err() != nil {
		return value, ctx.Err()
	}
	if c.policy.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.policy.Timeout)
		defer cancel()
	}
	return c.call(ctx, at, record)
}

func (c *Calls[T, U]) emitFinished() {
	for len(c.pending) > 0 && c.pending[0].finished.Load() {
		call := c.pending[0]
		c.pending[0], c.pending = nil, c.pending[1:]
		c.node.Expect(-1)
		c.node.Release(c.node.Outputs[0], call.At)
		c.Out.emit(call.At, call.Record)
		*call = slowCall[T, U]{perform: call.perform}
		c.spare = append(c.spare, call)
	}
}
