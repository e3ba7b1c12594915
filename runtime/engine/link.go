package engine

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// A slot is one cache line. Moving a line between cores costs more than all else
// that a round of a loop does, so the usual message, one capability given up and
// another taken, fits in one.
type slot struct {
	// header is written last, in a message's first slot: the message's position
	// in the link plus one, above whether it has a parcel and the number of its changes.
	header atomic.Uint64
	times  [2][2]uint64
	at     [2]uint16
	deltas [2]int16
	parcel parcel
}

const (
	countBits = 11
	hasParcel = 1 << (countBits - 1)
	// scatter keeps consecutive slots apart, or the processor would prefetch for
	// the reader the lines that the writer is about to need.
	scatter = 37
	// lookEvery is how often a reader looks for a second message although there
	// was none last time.
	lookEvery = 64
)

// link carries messages from one worker to another through a ring. Those that
// find no room, or do not fit a slot, wait in the spill, where changes cancel out.
type link struct {
	ring []slot // a power of two of them
	to   *Worker

	_       cacheLine
	written uint64 // the writer's
	limit   uint64 // how far the writer knows that it may write
	held    parcel // waits to share a message with the changes that count it

	_      cacheLine
	next   uint64 // the reader's
	warm   uint16 // keeps loads from being optimised away
	unseen int    // messages until the reader looks for a second one

	_    cacheLine
	read atomic.Uint64 // lags behind next

	_       cacheLine
	spilled atomic.Bool // while set, the ring is not written
	mutex   sync.Mutex
	parcels []parcel
	changes progress.Changes
}

func (l *link) slot(position uint64) *slot { return &l.ring[position*scatter&uint64(len(l.ring)-1)] }

func (l *link) sendParcel(p parcel) {
	l.flush()
	l.held = p
}

func (l *link) flush() {
	if l.held != nil {
		l.send(nil)
	}
}

// send writes one message, with the parcel that is held, if any.
func (l *link) send(changes []progress.Change) {
	p, slots := l.held, max((len(changes)+1)/2, 1)
	if l.held = nil; !l.hasRoom(slots) {
		l.spill(p, changes)
		return
	}
	for i := range changes {
		c, s := &changes[i], l.slot(l.written+uint64(i/2))
		if !c.Time.Shallow() || c.At > math.MaxUint16 || c.Delta != int32(int16(c.Delta)) {
			l.spill(p, changes)
			return
		}
		s.times[i&1][0], s.times[i&1][1], s.at[i&1], s.deltas[i&1] = c.Time.Epoch(), c.Time.Second(), uint16(c.At), int16(c.Delta)
	}
	if p == nil {
		l.publish(len(changes), slots)
		return
	}
	l.slot(l.written).parcel = p
	l.publish(len(changes)|hasParcel, slots)
}

func (l *link) hasRoom(slots int) bool {
	if l.written+uint64(slots) >= l.limit {
		l.limit = l.read.Load() + uint64(len(l.ring))
	}
	return l.written+uint64(slots) <= l.limit && !l.spilled.Load()
}

func (l *link) publish(contents, slots int) {
	l.slot(l.written).header.Store((l.written+1)<<countBits | uint64(contents))
	l.written += uint64(slots)
	if l.to.asleep.Load() && (contents&hasParcel != 0 || !l.to.dozing.Load()) {
		l.to.ring()
	}
	if l.written+1 < l.limit {
		l.slot(l.written + 1).at[0] = 0 // takes the line now, while there is time
	}
}

func (l *link) spill(p parcel, changes []progress.Change) {
	l.mutex.Lock()
	if p != nil {
		l.parcels = append(l.parcels, p)
	}
	for _, c := range changes {
		l.changes.Add(c.At, c.Time, c.Delta)
	}
	l.spilled.Store(true)
	l.mutex.Unlock()
	l.to.rouse()
}

func (l *link) pending() bool {
	return l.slot(l.next).header.Load()>>countBits == l.next+1 || l.spilled.Load()
}

// receive takes one message where they have been coming singly. To look at the
// next slot too soon takes its line from the writer, which doubles that message's cost.
func (l *link) receive() {
	// All that is in the ring when the spill is seen came before the spill.
	spilled := l.spilled.Load()
	taken, more := 0, true
	for more {
		header := l.slot(l.next).header.Load()
		if header>>countBits != l.next+1 {
			break
		}
		changes := header & (hasParcel - 1)
		l.deliver(changes, header&hasParcel != 0)
		taken++
		l.unseen--
		more = spilled || changes == 0 || l.unseen < 0
	}
	if taken == 1 && l.unseen < 0 {
		l.unseen = lookEvery
	} else if taken > 1 {
		l.unseen = 0
	}
	if l.next-l.read.Load() >= uint64(len(l.ring)/4) {
		l.read.Store(l.next)
	}
	if spilled {
		l.readSpill()
	}
}

func (l *link) deliver(changes uint64, withParcel bool) {
	for i := uint64(2); i < changes; i += 2 {
		l.warm += l.slot(l.next + i/2).at[0] // so that the misses overlap
	}
	if withParcel {
		l.slot(l.next).parcel.arrive(l.to)
	}
	for i := uint64(0); i < changes; i += 2 {
		s, tracker := l.slot(l.next+i/2), &l.to.tracker
		first, second := lattice.Pair(s.times[0][0], s.times[0][1]), lattice.Pair(s.times[1][0], s.times[1][1])
		if i+1 < changes && s.at[0] == s.at[1] && s.deltas == [2]int16{1, -1} {
			tracker.Move(progress.Location(s.at[0]), second, first)
		} else if tracker.Update(progress.Location(s.at[0]), first, int32(s.deltas[0])); i+1 < changes {
			tracker.Update(progress.Location(s.at[1]), second, int32(s.deltas[1]))
		}
	}
	l.next += max((changes+1)/2, 1)
}

func (l *link) readSpill() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, p := range l.parcels {
		p.arrive(l.to)
	}
	l.parcels = l.parcels[:0]
	for _, c := range l.changes.Take() {
		l.to.tracker.Update(c.At, c.Time, c.Delta)
	}
	l.spilled.Store(false)
}
