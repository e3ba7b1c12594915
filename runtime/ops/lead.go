package ops

import (
	"cmp"
	"math"
	"sync/atomic"
	"time"

	"github.com/dfgen/dfgen/runtime/progress"
)

// A worker reads only so many records beyond the slowest split's watermark. They
// wait as state, so this is what keeps a sorted file's memory flat.
const (
	// leastLead is enough for splits that cover the same times. Where each follows
	// another, as in a sorted file, a worker needs a whole split more to stay busy.
	leastLead = 1 << 15
	// mostLead is also that of pipes, whose writers may not expect to wait.
	mostLead = 1 << 18
)

// lead counts the records that were read at watermarks which the slowest split has not reached.
type lead struct {
	batches []leadBatch
	records int
	slowest uint64 // when they were last counted
	added   bool   // since then
}

type leadBatch struct {
	watermark uint64
	records   int
}

func (l *lead) add(watermark uint64, records int) {
	l.records, l.added = l.records+records, true
	if last := len(l.batches) - 1; last >= 0 && (l.batches[last].watermark == watermark || l.batches[last].records < 256 || len(l.batches) > 4096) {
		l.batches[last] = leadBatch{max(watermark, l.batches[last].watermark), l.batches[last].records + records}
		return
	}
	l.batches = append(l.batches, leadBatch{watermark, records})
}

func (l *lead) beyond(slowest uint64) int {
	if slowest == l.slowest && !l.added {
		return l.records
	}
	l.slowest, l.added = slowest, false
	kept := l.batches[:0]
	for _, b := range l.batches {
		if b.watermark > slowest {
			kept = append(kept, b)
		} else {
			l.records -= b.records
		}
	}
	l.batches = kept
	return l.records
}

// Convoy is the inputs with event time whose records meet, and which therefore keep
// pace. An input that counts its epochs is one by itself, so that its splits do not drift apart.
type Convoy struct {
	outputs []progress.Location
	draws   atomic.Uint64 // batches from splits that were the slowest, which show that waiting has a point
	awaited atomic.Bool   // until then, nobody needs those counted
	silent  atomic.Int32  // splits that had nothing when they were last asked
	news
}

// NewConvoy gives one in which an input keeps pace only with its own splits.
func NewConvoy() *Convoy { return new(Convoy) }

// KeepPace puts a source in a convoy. Its input holds its capabilities at a location.
// An unsorted one stays out, since its watermark tells nothing until it ends.
func (s *Source[T]) KeepPace(c *Convoy, output progress.Location) {
	if s.lateness != math.MaxUint64 {
		c.beacon = cmp.Or(c.beacon, s.convoy.beacon)
		s.convoy, c.outputs = c, append(c.outputs, output)
	}
}

const (
	// patience is how long an input waits for a convoy whose slowest split gives
	// nothing. That split may be silent, or be waiting for this input's results.
	patience = 100 * time.Millisecond
	// longPatience applies while no split is silent. The likely cause is then a busy
	// machine, but it may be a sink that waits for this input's results.
	longPatience = 10 * time.Second
	// lookAgain is how often it looks meanwhile.
	lookAgain = 500 * time.Microsecond
)

// escort is one worker's share of an input's place in its convoy.
type escort struct {
	lead
	least     int    // doublings
	doublings int    // of the lead allowed: one for each time that patience ran out
	draws     uint64 // the convoy's, when they last changed
	since     time.Time
}

// The records of an input that counts its epochs have usually been aggregated by the
// time that they wait. What costs is a table for each open epoch, in the cache and in
// every checkpoint. So its lead is short, but countedDoublings longer within nearEpochs.
const (
	countedLead      = 1 << 17
	countedDoublings = 5
	nearEpochs       = 2
	// countedLookAgain is short because such records can take a nanosecond each.
	countedLookAgain = 50 * time.Microsecond
)

// noteLead counts a batch, before its split moves on.
func (in *Input[T]) noteLead(s *split[T], records int) {
	s.drawn += records
	in.lead.add(s.clock.watermark, records)
	if convoy := in.source.convoy; s.piped || len(convoy.outputs) > 1 {
		in.noteDraw(s, s.clock.watermark, records)
	}
}

func (in *Input[T]) noteDraw(s *split[T], epoch uint64, records int) {
	in.escort.add(epoch, records)
	if convoy := in.source.convoy; (convoy.awaited.Load() || convoy.beacon != nil) && s.at.Epoch() <= in.slowestOf(convoy) {
		convoy.draws.Add(1)
	}
}

// noteSilence follows each time that a split is asked.
func (in *Input[T]) noteSilence(s *split[T], silent bool) {
	if convoy := in.source.convoy; silent && !s.silent {
		convoy.silent.Add(1)
	} else if !silent && s.silent {
		convoy.silent.Add(-1)
	}
	if s.silent = silent; in.source.convoy.beacon != nil && (in.source.timed || in.escort.least > 0) {
		in.source.convoy.tellOthers()
	}
}

func (in *Input[T]) slowest(output progress.Location) uint64 {
	if held := in.node.Held(output); len(held) > 0 {
		return held[0].Epoch()
	}
	return math.MaxUint64
}

func (in *Input[T]) slowestOf(convoy *Convoy) uint64 {
	slowest := in.slowest(in.node.Outputs[0])
	for _, output := range convoy.outputs {
		slowest = min(slowest, in.slowest(output))
	}
	return slowest
}

func (in *Input[T]) allowedLead(s *split[T]) int {
	switch {
	case in.escort.least > 0:
		return countedLead
	case s.piped || !in.source.timed:
		return mostLead
	}
	return min(leastLead+in.longest, mostLead)
}

// tooFarAhead also sees to it that the node is stepped when that may have changed.
func (in *Input[T]) tooFarAhead(s *split[T]) bool {
	allowed := in.allowedLead(s)
	// The slowest split may be waiting for the goroutine that writes to a pipe.
	if in.lead.records > allowed && !s.piped {
		if slowest := in.slowest(in.node.Outputs[0]); s.at.Epoch() > slowest && in.lead.beyond(slowest) > allowed {
			in.node.Waiting = true
			return true
		}
	}
	return in.escort.records > allowed<<(in.escort.doublings-in.escort.least) && in.awaitsConvoy(s, allowed)
}

func (in *Input[T]) awaitsConvoy(s *split[T], allowed int) bool {
	e, convoy := &in.escort, in.source.convoy
	slowest := in.slowestOf(convoy)
	lead := e.beyond(slowest)
	if s.at.Epoch() <= slowest {
		return false
	}
	if s.at.Epoch()-slowest > nearEpochs && !s.piped {
		allowed >>= e.least
	}
	if lead <= allowed<<e.least {
		e.doublings = e.least
	}
	if lead <= allowed<<e.doublings {
		e.since = time.Time{}
		return false
	}
	now := time.Now()
	convoy.awaited.Store(true)
	draws, silent := convoy.everywhere()
	if draws != e.draws || e.since.IsZero() {
		e.draws, e.since = draws, now
	} else if waited := now.Sub(e.since); waited >= longPatience || waited >= patience && silent {
		e.doublings, e.since = e.doublings+1, time.Time{}
		return false
	}
	wait := lookAgain
	if e.least > 0 && !silent {
		wait = countedLookAgain
	}
	in.node.ActivateAt(now.Add(wait))
	return true
}
