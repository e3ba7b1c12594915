package ops

import (
	"fmt"
	"slices"
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// Input is a node that reads one worker's share of a source's splits, a batch
// a step. Each split has a capability of its own.
type Input[T any] struct {
	node *engine.Node
	// Read is the loop that takes the records.
	Read engine.Loop[T]
	// Rejected gives the records that a body has rejected.
	Rejected engine.Outlet[flow.Failed[T]]

	source    *Source[T]
	sinks     []progress.Location
	splits    []*split[T] // those that have not stopped
	ready     splitQueue[T]
	resting   []*split[T] // idle, starved or paused
	buffer    []T
	size      int
	drawing   drawing
	stretches bool   // see [pace]
	ticks     uint64 // periods that have passed

	closing  func(*split[T]) // if set, is called before a split is closed
	joining  func(*split[T]) // likewise, before one that came after the setup is read
	current  *split[T]
	upcoming upcoming[T]
	finished int64 // the size of the splits that have stopped
	longest  int   // the most records that a split had which has stopped
	lead     lead
	escort   escort
	linger   linger
	nextLook time.Time // for silent splits
}

// NewInput makes a node an input. With ahead, it keeps pace with the sinks given.
func NewInput[T any](n *engine.Node, source *Source[T], sinks ...progress.Location) *Input[T] {
	own := *source // so that reading it shares no cache line
	own.splits, own.running = slices.Clip(own.splits), true
	in := &Input[T]{node: n, source: &own, sinks: sinks, size: engine.BatchSize[T](n.Worker)}
	// A step's records are shared among the workers, and each share should still be worth sending.
	in.size *= min(max(n.Worker.Run().Workers()/8, 1), 8)
	// A checkpoint waits for the step in progress, so that must stay short if the records turn slow.
	in.stretches = source.drawn && in.size >= leastStretched && !n.Checkpointed()
	in.Rejected.Init(n)
	if own.Every > 0 && own.Ahead == 0 && len(own.splits) > 1 {
		in.escort.least, in.escort.doublings = countedDoublings, countedDoublings
	}
	for i, s := range source.splits {
		if !n.Checkpointed() && in.receives(s, in.deal(i)) {
			in.take(s)
		}
	}
	n.Release(n.Outputs[0], lattice.Time{})
	for _, sink := range sinks {
		n.Watch(sink)
	}
	if source.timed {
		n.Watch(n.Outputs[0])
	}
	n.Listen()
	n.Advance, n.Stuck = in.advance, in.stuck
	n.OnReport(in.report)
	return in
}

func (in *Input[T]) take(s *split[T]) {
	s.control.Depth, s.pace.batch = in.node.Depth, 1
	s.control.Wake = func() { s.woken.Store(true); in.node.Wake() }
	if s.fill != nil {
		*s.fill = in.runLoop
	}
	in.splits = append(in.splits, s)
	in.enqueue(s)
	in.upcoming.add(s)
	in.node.Hold(in.node.Outputs[0], s.at)
}

func (in *Input[T]) advance() {
	ticked := in.source.Period > 0 && in.followClock() || in.source.idle > 0 && in.followLeader()
	if len(in.resting) > 0 {
		in.wakeSplits()
	}
	s := in.ready.pop(in.tooFarAhead)
	for ; s != nil && in.tooFarAhead(s); s = in.ready.pop(in.tooFarAhead) {
		in.resting = append(in.resting, s)
	}
	if s == nil {
		in.stopLingering()
		return
	}
	in.current = s
	if s.prefetcher != nil {
		in.upcoming.begin(s, in.source.timed)
	}
	before := s.at
	in.draw(s)
	switch {
	case s.stopped:
	case in.mustRest(s):
		in.resting = append(in.resting, s)
	case in.source.timed:
		in.ready.insert(s)
	case s.finite && s.at == before:
		in.ready.pushFront(s)
	default:
		in.ready.push(s)
	}
	if !in.ready.empty() {
		in.node.Activate()
		next := in.ready.first
		takenOver := s.stopped && next != nil && next.finite && next.at == before
		in.node.Linger = !ticked && (takenOver || !s.stopped && s.control.Signal == 0 && (s.at == before || in.source.timed))
	}
	if in.source.timed {
		in.coverPartials(before)
	}
}

// followClock moves every split to the epoch that the clock has reached, and
// reports whether that is a new one.
func (in *Input[T]) followClock() bool {
	period := in.source.Period
	ticks := uint64(time.Since(in.source.started) / period)
	ticked := ticks > in.ticks
	if ticked {
		in.ticks = ticks
		in.splits = slices.DeleteFunc(in.splits, func(s *split[T]) bool { return s.stopped })
		for _, s := range in.splits {
			in.move(s, s.at.WithEpoch(max(ticks, s.at.Epoch())))
		}
	}
	if len(in.splits) > 0 {
		in.node.ActivateAt(in.source.started.Add(time.Duration(ticks+1) * period))
	}
	return ticked
}

// wakeSplits readies the resting splits that may go on.
func (in *Input[T]) wakeSplits() {
	woken := in.node.Woken()
	in.node.Waiting = false
	still := in.resting[:0]
	for _, s := range in.resting {
		if s.starved && woken && s.woken.Swap(false) {
			s.starved = false
			in.node.Expect(-1)
		}
		if !s.until.IsZero() && !time.Now().Before(s.until) {
			s.until = time.Time{}
		}
		if in.mustRest(s) {
			still = append(still, s)
		} else {
			in.enqueue(s)
		}
	}
	in.resting = still
}

func (in *Input[T]) enqueue(s *split[T]) {
	if in.source.timed {
		in.ready.insert(s)
	} else {
		in.ready.push(s)
	}
}

// mustRest also sees to it that the node is stepped when the rest may be over.
func (in *Input[T]) mustRest(s *split[T]) bool {
	if !s.until.IsZero() {
		in.node.ActivateAt(s.until)
		return true
	}
	if s.starved || (s.silent || s.piped) && in.tooFarAhead(s) {
		return true
	}
	_, paused := in.laggingSink(s.at.Epoch())
	in.node.Waiting = in.node.Waiting || paused
	return paused
}

// laggingSink reports whether a sink is too far behind an epoch, and gives the epoch that it is at.
func (in *Input[T]) laggingSink(epoch uint64) (uint64, bool) {
	for _, sink := range in.sinks {
		// The first of a frontier has its least epoch.
		if frontier := in.node.Frontier(sink); len(frontier) > 0 {
			if behind := frontier[0].Epoch(); epoch > behind && epoch-behind >= in.source.Ahead {
				return behind, true
			}
		}
	}
	return 0, false
}

// stuck goes by the capabilities of all workers, since only one is asked.
func (in *Input[T]) stuck() error {
	if held := in.node.Held(in.node.Outputs[0]); len(held) > 0 {
		if epoch, paused := in.laggingSink(held[0].Epoch()); paused {
			return fmt.Errorf("ahead: has paused it until a sink completes epoch %d; leave that out if the sink waits for later input, "+
				"as it does behind .left or .right with over: all", epoch)
		}
	}
	return nil
}
