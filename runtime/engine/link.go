package engine

import (
	"sync"
	"sync/atomic"

	"github.com/dfgen/dfgen/runtime/progress"
)

// A parcel is a batch on its way to a queue, or back to its lane.
type parcel interface{ arrive(*Worker) }

// transport is one worker's connection to the others. It loses nothing, never
// blocks, and keeps the order of parcels, and of change batches, between each
// pair of workers. It may merge consecutive change batches but not split one.
type transport interface {
	send(to int, p parcel)
	broadcast(changes []progress.Change)
	// receive hands over what has come: parcels arrive, and changes are applied.
	receive()
	pending() bool
}

// A slot is one cache line, so that a message costs its reader one miss.
type slot struct {
	// header is written last, in a message's first slot: the message's position
	// in the link plus one, above the number of its changes (none for a parcel).
	header atomic.Uint64
	change progress.Change
	parcel parcel
}

const countBits = 8

// link carries messages from one worker to another through a ring. When the
// reader is too busy to make room, they wait in the spill, where changes
// cancel out.
type link struct {
	ring []slot // a power of two of them, below 1<<countBits
	to   *Worker

	_       cacheLine
	written uint64 // the writer's
	limit   uint64 // how far the writer knows that it may write

	_    cacheLine
	read atomic.Uint64

	_       cacheLine
	spilled atomic.Bool // while set, the ring is not written
	mutex   sync.Mutex
	parcels []parcel
	changes progress.Changes
}

// mesh is the transport within a process.
type mesh struct {
	worker *Worker
	out    []*link // by worker; nil for this one
	in     []*link
}

func connect(workers []*Worker) {
	n := len(workers)
	if n == 1 {
		return
	}
	size := 128
	for size > 8 && size*n > 512 {
		size /= 2
	}
	// Go aligns an allocation of over 32 KiB to a page, and so each slot to a line.
	slots := make([]slot, max(n*(n-1)*size, 513))
	meshes := make([]mesh, n)
	for from, w := range workers {
		m := &meshes[from]
		m.worker, m.out, w.net = w, make([]*link, n), m
		for to := range workers {
			if to != from {
				m.out[to] = &link{ring: slots[:size], to: workers[to]}
				meshes[to].in = append(meshes[to].in, m.out[to])
				slots = slots[size:]
			}
		}
	}
}

func (m *mesh) send(to int, p parcel) {
	l := m.out[to]
	if l.hasRoom(1) {
		l.slot(l.written).parcel = p
		l.publish(0, 1)
	} else {
		l.spill(p, nil)
	}
}

func (m *mesh) broadcast(changes []progress.Change) {
	for _, l := range m.out {
		switch {
		case l == nil:
		case l.hasRoom(len(changes)):
			for i := range changes {
				l.slot(l.written + uint64(i)).change = changes[i]
			}
			l.publish(len(changes), len(changes))
		default:
			l.spill(nil, changes)
		}
	}
}

func (m *mesh) pending() bool {
	for _, l := range m.in {
		if at := l.read.Load(); l.slot(at).header.Load()>>countBits == at+1 || l.spilled.Load() {
			return true
		}
	}
	return false
}

func (m *mesh) receive() {
	for _, l := range m.in {
		// All that is in the ring when the spill is seen came before the spill.
		spilled := l.spilled.Load()
		l.readRing(m.worker)
		if spilled {
			l.readSpill(m.worker)
		}
	}
}

func (l *link) slot(position uint64) *slot { return &l.ring[position&uint64(len(l.ring)-1)] }

func (l *link) hasRoom(slots int) bool {
	if l.written+uint64(slots) > l.limit {
		l.limit = l.read.Load() + uint64(len(l.ring))
	}
	return l.written+uint64(slots) <= l.limit && !l.spilled.Load()
}

func (l *link) publish(changes, slots int) {
	l.slot(l.written).header.Store((l.written+1)<<countBits | uint64(changes))
	l.written += uint64(slots)
	l.to.rouse()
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

func (l *link) readRing(w *Worker) {
	start := l.read.Load()
	at := start
	for {
		header := l.slot(at).header.Load()
		if header>>countBits != at+1 {
			break
		}
		changes := header & (1<<countBits - 1)
		if changes == 0 {
			l.slot(at).parcel.arrive(w)
			at++
		}
		for end := at + changes; at < end; at++ {
			c := &l.slot(at).change
			w.tracker.Update(c.At, c.Time, c.Delta)
		}
	}
	if at != start {
		l.read.Store(at)
	}
}

func (l *link) readSpill(w *Worker) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, p := range l.parcels {
		p.arrive(w)
	}
	l.parcels = l.parcels[:0]
	for _, c := range l.changes.Take() {
		w.tracker.Update(c.At, c.Time, c.Delta)
	}
	l.spilled.Store(false)
}
