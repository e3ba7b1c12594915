package engine

import (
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
	// flush sends the parcels that were waiting for a broadcast to go with.
	flush()
	// receive hands over some of what has come: parcels arrive, and changes are applied.
	receive()
	pending() bool
}

// mesh is the transport within a process.
type mesh struct {
	first int     // the process's first worker
	out   []*link // by worker, from that; nil for this one
	in    []*link
}

// longestRing is in slots.
const longestRing = 256

func connect(workers []*Worker) {
	n := len(workers)
	if n == 1 {
		return
	}
	size := longestRing
	for size > 8 && size*n > 512 {
		size /= 2
	}
	// Go aligns an allocation of over 32 KiB to a page, and so each slot to a line.
	slots := make([]slot, max(n*(n-1)*size, 513))
	meshes := make([]mesh, n)
	for from, w := range workers {
		m := &meshes[from]
		m.first, m.out, w.net = workers[0].index, make([]*link, n), m
		for to := range workers {
			if to != from {
				m.out[to] = &link{ring: slots[:size], to: workers[to]}
				meshes[to].in = append(meshes[to].in, m.out[to])
				slots = slots[size:]
			}
		}
	}
}

func (m *mesh) send(to int, p parcel) { m.out[to-m.first].sendParcel(p) }

func (m *mesh) broadcast(changes []progress.Change) {
	for _, l := range m.out {
		if l != nil {
			l.send(changes)
		}
	}
}

func (m *mesh) flush() {
	for _, l := range m.out {
		if l != nil {
			l.flush()
		}
	}
}

func (m *mesh) pending() bool {
	for _, l := range m.in {
		if l.pending() {
			return true
		}
	}
	return false
}

func (m *mesh) receive() {
	for _, l := range m.in {
		l.receive()
	}
}
