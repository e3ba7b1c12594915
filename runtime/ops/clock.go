package ops

import (
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/internal/handle"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Clock is one split's event time. It sees nothing but that split's records, so
// which of them are late does not depend on scheduling.
type Clock struct {
	lateness  uint64
	watermark uint64 // earlier epochs are late

	// With unit:, the last count of this batch, and its epoch if it was admitted or else [NoEpoch].
	Count int64
	Epoch uint64

	// With idle:. Only a split's own worker can tell that it is silent, and not just unread.
	shown atomic.Uint64 // the watermark, for the other splits
	away  atomic.Bool   // it follows the others, or has stopped
	heard time.Duration // when it last had a record, since the run began

	// Without idle:, for a split that has caught up and had no record since.
	sighted  time.Time // zero for any other
	furthest uint64    // the greatest watermark of the input's at that time
}

// Admit reports whether a record is in range and not late, and moves the watermark if so.
func (c *Clock) Admit(epoch uint64) bool {
	if epoch < c.watermark || epoch == NoEpoch {
		return false
	}
	c.watermark = max(c.watermark, epoch-min(epoch, c.lateness))
	return true
}

// Stamp is Admit for a count that is not the same as the last.
func (c *Clock) Stamp(count int64, epoch uint64) {
	if c.Count, c.Epoch = count, NoEpoch; c.Admit(epoch) {
		c.Epoch = epoch
	}
}

// Watermark gives the time of a record that has none of its own.
func (c *Clock) Watermark(at lattice.Time) lattice.Time { return at.WithEpoch(c.watermark) }

// Late explains to a run that does not read .late why it has stopped.
func (c *Clock) Late(epoch uint64) error {
	return fmt.Errorf("a record at %v is late, since its split has reached %v; raise lateness:, or read .late",
		lattice.Wall(epoch), lattice.Wall(c.watermark))
}

// EventTime has a source's epochs follow its records' own times.
func (s *Source[T]) EventTime(lateness, idle time.Duration) {
	s.timed, s.idle, s.lateness = true, idle, uint64(lateness)
	if idle > 0 {
		s.beacon = s.run.Beacon()
	}
	if lateness == flow.Unsorted {
		s.lateness = ^uint64(0)
	}
	for _, split := range s.splits {
		split.clock.lateness = s.lateness
	}
}

// leader gives the epoch that a silent split may move to: that of the slowest
// split that is not silent, or else the present less the lateness.
func (s *Source[T]) leader(now time.Time) uint64 {
	least := s.slowestHeard()
	for theirs := range s.beacon.Others {
		least = min(least, theirs)
	}
	if least != noLeader {
		return least
	}
	epoch, _ := lattice.EpochOf(now)
	return epoch - min(epoch, s.lateness)
}

func (in *Input[T]) showWatermark() {
	if s := in.source; s.beacon != nil {
		s.beacon.Show(s.slowestHeard)
	}
}

// Clock gives that of the split whose records are being read, at the start of a batch.
func (in *Input[T]) Clock() *Clock {
	c := &in.current.clock
	c.Count, c.Epoch = math.MinInt64, NoEpoch // out of range in any unit; the watermark may have been moved
	return c
}

// tick notes what a split's batch did to its clock, and gives its new epoch.
func (in *Input[T]) tick(s *split[T], records int) uint64 {
	c := &s.clock
	if in.source.idle > 0 {
		if records > 0 {
			c.shown.Store(c.watermark)
			c.away.Store(false)
			c.heard = time.Since(in.source.started)
		} else if now := time.Now(); s.isSilence(s.control.Signal) && in.overdue(s, now) {
			c.follow(in.source.leader, now)
		}
	}
	if records > 0 {
		c.sighted = time.Time{}
		in.noteLead(s, records)
	}
	if in.source.idle == 0 && s.control.Signal&handle.CaughtUp != 0 {
		in.trail(c)
	}
	return c.watermark
}

func (s *split[T]) isSilence(signal handle.Signal) bool {
	return signal&(handle.Idled|handle.CaughtUp) != 0 || signal&handle.Starved != 0 && !s.waits
}

// grace is how long a record may take to reach its split's source, after later ones have reached another's.
const grace = 5 * time.Second

// trail moves a split that has caught up to where the furthest was a while ago. Any record that it
// gives afterwards was written after those that had put that one there, however slow the reading is.
func (in *Input[T]) trail(c *Clock) {
	now := time.Now()
	if !c.sighted.IsZero() {
		if now.Sub(c.sighted) < grace {
			return
		}
		c.watermark = max(c.watermark, c.furthest)
	}
	c.sighted, c.furthest = now, in.node.Furthest(in.node.Outputs[0])
}

func (in *Input[T]) overdue(s *split[T], now time.Time) bool {
	return now.Sub(in.source.started)-s.clock.heard >= in.source.idle
}

func (c *Clock) follow(leader func(time.Time) uint64, now time.Time) {
	c.away.Store(true)
	c.watermark = max(c.watermark, leader(now))
}

// followLeader moves the splits that have been silent too long, and reports whether it looked.
func (in *Input[T]) followLeader() bool {
	now, source := time.Now(), in.source
	if now.Before(in.nextLook) {
		in.node.ActivateAt(in.nextLook)
		return false
	}
	open := false
	for _, s := range in.splits {
		if s.stopped {
			continue
		}
		open = true
		switch {
		case !s.silent:
			s.clock.heard = now.Sub(source.started)
		case !in.overdue(s, now):
		case s.starved:
			// Records may have come while the worker was busy, so it is asked again first.
			s.starved = false
			in.node.Expect(-1)
		case now.Before(s.until):
			s.clock.follow(source.leader, now)
			in.move(s, s.at.WithEpoch(s.clock.watermark))
		}
	}
	in.showWatermark()
	if in.nextLook = now.Add(max(source.idle/4, time.Millisecond)); open {
		in.node.ActivateAt(in.nextLook)
	}
	return true
}

// mostLingering is how many batches partial aggregates may wait for while event time moves on.
const mostLingering = 32

// linger is a capability that covers them meanwhile.
type linger struct {
	at      lattice.Time
	batches int
}

// coverPartials follows a batch that was read from a time, and may withdraw its leave to linger.
func (in *Input[T]) coverPartials(from lattice.Time) {
	l := &in.linger
	if in.node.Linger = in.node.Linger && in.node.Deferring() && l.batches < mostLingering && (l.batches == 0 || l.at.LessEq(from)); !in.node.Linger {
		in.stopLingering()
	} else if l.batches++; l.batches == 1 {
		l.at = from
		in.node.Hold(in.node.Outputs[0], from)
	}
}

func (in *Input[T]) stopLingering() {
	if in.linger.batches > 0 {
		in.node.Release(in.node.Outputs[0], in.linger.at)
		in.linger.batches = 0
	}
}
