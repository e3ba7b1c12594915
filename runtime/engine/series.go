package engine

import "sync/atomic"

// Series makes a call that may block for each record of a batch, in order, on
// another goroutine. To hand each over by itself would cost a microsecond. It is
// not for a node that is saved or rolled back, which must know the call in progress.
type Series[R any] struct {
	node     *Node
	prompt   bool
	call     func(i int) (R, error)
	outcomes []outcome[R]
	running  bool // the calls go on after the last that was asked for
	known    int  // outcomes that the worker has seen to be there

	_    cacheLine
	made atomic.Int64
	_    cacheLine
}

type outcome[R any] struct {
	value R
	err   error
}

// NewSeries is told whether anything waits for a result, which must then not wait for a later call.
func NewSeries[R any](n *Node, prompt bool) *Series[R] { return &Series[R]{node: n, prompt: prompt} }

// BeginSeries starts a batch. Result must then be asked for each of its records in turn.
func BeginSeries[T, R any](s *Series[R], records []T, call func(i int) (R, error)) {
	if len(records) > cap(s.outcomes) {
		s.outcomes = make([]outcome[R], len(records))
	}
	s.call, s.outcomes, s.running, s.known = call, s.outcomes[:len(records)], false, 0
}

// Result waits for a record's call, as [Node.Await] does.
func (s *Series[R]) Result(i int) (R, error) {
	if i >= s.known {
		s.await(i)
	}
	o := s.outcomes[i]
	s.outcomes[i] = outcome[R]{} // it may be large, and its reader may need little of it
	if o.err != nil {
		s.running = false
	}
	return o.value, o.err
}

func (s *Series[R]) await(i int) {
	n := s.node
	if n.Worker.run.simulator != nil { // a replay must not depend on which goroutine is quicker
		n.Await(func() { s.outcomes[i].value, s.outcomes[i].err = s.call(i) })
		return
	}
	if !s.running {
		s.start(i)
	}
	n.flushSenders()
	n.Expect(1)
	for {
		// The calls count themselves and then look at away, so one of the two sides sees the other.
		n.away.Store(true)
		if s.known = int(s.made.Load()); s.known > i {
			break
		}
		n.awaiting = true
		n.suspend()
	}
	n.away.Store(false)
	n.awaiting = false
	n.Expect(-1)
}

// start makes calls until one gives an error, which may be meant to stop the run.
func (s *Series[R]) start(from int) {
	n, call, outcomes := s.node, s.call, s.outcomes
	s.running = true
	s.made.Store(int64(from))
	n.openErrands()
	n.errands <- func() {
		for i, ctx := from, n.Worker.run.ctx; i < len(outcomes) && ctx.Err() == nil; i++ {
			n.calls++
			value, err := call(i)
			outcomes[i].value, outcomes[i].err = value, err
			if s.made.Store(int64(i + 1)); err != nil {
				return
			}
			if s.prompt && n.away.Load() {
				n.away.Store(false)
				n.Wake()
			}
		}
	}
}
