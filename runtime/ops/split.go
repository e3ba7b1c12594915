package ops

import (
	"sync/atomic"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/internal/handle"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// How an input reads one split. Which it reads next is in input.go.

// margin keeps what one worker writes off the cache lines of another's splits,
// which were all made on one goroutine.
type margin [64]byte

type split[T any] struct {
	_      margin
	reader reader[T]
	fill   *Fill[T] // the reader's, if the input is to set it to its loop
	close  func() error
	extent
	elsewhere atomic.Bool      // another process reads it
	private   bool             // it is a feed or a channel, so each process reads its own
	piped     bool             // another goroutine writes it
	waits     bool             // that is the body's own, so to be starved is not to be silent
	grow      func(*Source[T]) // if set, adds the splits that the body has found
	clock     Clock
	silent    bool // it had nothing when it was last asked

	control handle.Control
	at      lattice.Time
	inEpoch uint64 // records since the time last moved
	drawn   int    // records, with event time
	pace    pace
	until   time.Time // when it may be asked again, if it is idle
	starved bool
	woken   atomic.Bool // it may no longer be
	stopped bool
	next    *split[T] // in the ready queue

	cursor         cursor // nil if it has none
	label          string // what checkpoints know it by
	begun, changed bool
	last           *savedSplit // once it has stopped
	_              margin
}

// dry is the signals which say that a split has nothing for now.
const dry = handle.Idled | handle.Starved | handle.CaughtUp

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
	in.node.Drawing = &s.at
	in.drawing.size = limit
	s.pace.start()
	records := s.reader.Read(in.node, c, in.buffer[:limit])
	if c.Signal&handle.Failed != 0 {
		in.node.Fail(c.Err)
	}
	var rejected []T
	if last := len(records) - 1; c.Signal&handle.Rejected != 0 {
		records, rejected = records[:last], records[last:]
	}
	if in.node.Gave(len(records)); len(records) > 0 && s.fill == nil {
		in.drawing.given = len(records)
		in.Read(s.at, records)
	}
	s.pace.stop(len(records), in.size, in.stretches)
	if s.grow != nil && c.Signal&(dry|handle.Stopped) != 0 {
		in.grow(s)
	}
	if c.Signal&handle.Starved != 0 && !s.piped {
		s.piped, s.waits = true, true
	}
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
	in.noteSilence(s, c.Signal&dry != 0)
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
		in.node.Downgrade(in.node.Outputs[0], s.at, to)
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
	s.reader, in.longest = nil, max(in.longest, s.drawn)
	in.finished += s.size
	s.clock.away.Store(true)
	in.showWatermark()
	if s.close != nil {
		if err := s.close(); err != nil {
			in.node.Fail(err)
		}
	}
}
