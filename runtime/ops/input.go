package ops

import (
	"slices"
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/internal/handle"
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

	source  *Source[T]
	sinks   []progress.Location
	splits  []*split[T] // those that have not stopped
	ready   splitQueue[T]
	resting []*split[T] // idle, starved or paused
	buffer  []T
	size    int
	ticks   uint64 // periods that have passed

	closing  func(*split[T]) // if set, is called before a split is closed
	current  *split[T]
	lead     lead
	escort   escort
	linger   linger
	nextLook time.Time // for silent splits
}

// margin keeps what one worker writes off the cache lines of another's splits,
// which were all made on one goroutine.
type margin [64]byte

type split[T any] struct {
	_      margin
	reader reader[T]
	close  func() error
	finite bool
	piped  bool // another goroutine writes it
	clock  Clock
	silent bool // it had nothing when it was last asked

	control handle.Control
	at      lattice.Time
	inEpoch uint64 // records since the time last moved
	pace    pace
	until   time.Time // when it may be asked again, if it is idle
	starved bool
	stopped bool
	next    *split[T] // in the ready queue

	cursor         cursor // nil if it has none
	label          string // what checkpoints know it by
	begun, changed bool
	last           *savedSplit // once it has stopped
	_              margin
}

// NewInput makes a node an input. With ahead, it keeps pace with the sinks given.
func NewInput[T any](n *engine.Node, source *Source[T], sinks ...progress.Location) *Input[T] {
	own := *source // so that reading it shares no cache line
	in := &Input[T]{node: n, source: &own, sinks: sinks, size: engine.BatchSize[T](n.Worker)}
	in.Rejected.Init(n)
	if own.Every > 0 && own.Ahead == 0 && len(own.splits) > 1 {
		in.escort.least, in.escort.doublings = countedDoublings, countedDoublings
	}
	for i, s := range source.splits {
		if !n.Checkpointed() && in.isDealt(i) {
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
	n.Advance = in.advance
	return in
}

// isDealt reports whether a split is this worker's. Inputs start from different
// workers, so that those with one split spread out.
func (in *Input[T]) isDealt(split int) bool { return in.node.Inherits(split + in.node.Index()) }

func (in *Input[T]) take(s *split[T]) {
	s.control.Depth, s.pace.batch = in.node.Depth, 1
	in.splits = append(in.splits, s)
	in.enqueue(s)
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

// draw sends one batch from a split, and acts on what its body said.
func (in *Input[T]) draw(s *split[T]) {
	c, every := &s.control, in.source.Every
	c.Signal, s.begun, s.changed = 0, true, true
	limit := s.pace.batch
	if every > 0 {
		limit = int(min(uint64(limit), every-s.inEpoch))
	}
	if len(in.buffer) < limit {
		in.buffer = make([]T, limit)
	}
	s.pace.start()
	records := s.reader.Read(in.node, c, in.buffer[:limit])
	if c.Signal&handle.Failed != 0 {
		in.node.Fail(c.Err)
	}
	var rejected []T
	if last := len(records) - 1; c.Signal&handle.Rejected != 0 {
		records, rejected = records[:last], records[last:]
	}
	if len(records) > 0 {
		in.Read(s.at, records)
	}
	s.pace.stop(len(records), in.size)
	if c.Signal&handle.Stopped == 0 || rejected != nil {
		in.move(s, in.timeAfter(s, len(records)))
	}
	if rejected != nil {
		in.reject(s, rejected[0])
	}
	if c.Signal&handle.Stopped != 0 {
		in.noteSilence(s, false)
		in.stop(s)
		return
	}
	in.noteSilence(s, c.Signal&(handle.Idled|handle.Starved) != 0)
	if c.Signal&handle.Idled != 0 && c.Pause > 0 {
		s.until = time.Now().Add(c.Pause)
	}
	if s.starved = c.Signal&handle.Starved != 0; s.starved {
		in.node.Expect(1)
	}
}

// timeAfter gives the time that a split has reached with a batch of records.
func (in *Input[T]) timeAfter(s *split[T], records int) lattice.Time {
	c, every, next := &s.control, in.source.Every, s.at
	if in.escort.least > 0 && records > 0 {
		in.noteDraw(s, s.at.Epoch(), records)
	}
	if s.inEpoch += uint64(records); every > 0 && s.inEpoch == every {
		var ok bool
		if next, ok = next.Next(0); !ok {
			in.node.Fail(ErrLastRound)
		}
	}
	// A body can count its records, but cannot know where the clock has put it.
	if every > 0 && c.Signal&handle.Advanced != 0 && c.At.Epoch() < s.at.Epoch() {
		in.node.Fail(handle.CheckAdvance(s.at, c.At, in.node.Depth))
	}
	if next = next.Join(c.At); in.source.timed {
		s.clock.watermark = max(s.clock.watermark, next.Epoch())
		next = next.WithEpoch(in.tick(s, records))
	}
	return next
}

func (in *Input[T]) reject(s *split[T], record T) {
	if in.Rejected.Read == nil {
		in.node.Fail(s.control.Err)
	}
	in.Rejected.Begin(s.at)
	in.Rejected.Push(flow.Failed[T]{Record: record, Err: s.control.Err})
}

func (in *Input[T]) move(s *split[T], to lattice.Time) {
	if to != s.at {
		in.node.Hold(in.node.Outputs[0], to)
		in.node.Release(in.node.Outputs[0], s.at)
		s.at, s.inEpoch, s.changed = to, 0, true
	}
}

func (in *Input[T]) stop(s *split[T]) {
	in.node.Release(in.node.Outputs[0], s.at)
	in.end(s)
}

func (in *Input[T]) end(s *split[T]) {
	if s.stopped = true; in.closing != nil {
		in.closing(s)
	}
	s.reader = nil
	s.clock.away.Store(true)
	if s.close != nil {
		if err := s.close(); err != nil {
			in.node.Fail(err)
		}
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
		if s.starved && woken {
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
	for _, sink := range in.sinks {
		// The first of a frontier has its least epoch.
		if frontier := in.node.Frontier(sink); len(frontier) > 0 {
			if behind := frontier[0].Epoch(); s.at.Epoch() > behind && s.at.Epoch()-behind >= in.source.Ahead {
				in.node.Waiting = true
				return true
			}
		}
	}
	return false
}
