package engine

import (
	"errors"
	"slices"
	"time"

	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// Host is the node that stands for an outermost stable block. Each worker's runs
// one of the block's workers. Worker zero's is also the leader: it holds what
// enters, opens and closes sections, and sends on what a closed one gave. A rollback
// needs shared memory, so process zero's hosts also run the other processes' workers.
//
// Its inputs are the block's entries. Its outputs hold, in order: the times that
// have input or are open; all that is held inside; and what can reach each exit.
type Host struct {
	*Node
	// GiveUp, if set, is told of a section that is out of retries. Otherwise that ends the run.
	GiveUp func(at lattice.Time, err error)

	block   *Stable
	guests  []*Worker // none if the block has Concurrency
	guest   *Worker   // the first of them
	entries []entry
	senders map[progress.Location]Buffer // to the exits' outer sides
	pending *Agenda[struct{}]            // the times that have input
	held    []lattice.Antichain          // by output, after the first
	inside  lattice.Antichain            // the times held inside that the gate has yet to pass
	opened  int                          // sections
	started bool
	stalled time.Time // if not zero, since when it has waited to send on a section's output

	frontier, scratch lattice.Antichain
}

// NewHost makes a node a block's host.
func NewHost(n *Node, block *Stable) *Host {
	h := &Host{Node: n, block: block, senders: map[progress.Location]Buffer{}, pending: NewAgenda[struct{}](n, n.Outputs[0])}
	n.Listen()
	if r := n.Worker.run; block.Concurrency == 0 && !r.follows() {
		for index := n.Worker.index; index < r.width; index += len(r.workers) {
			h.guests = append(h.guests, block.crews[0].lodge(index, n))
		}
		h.guest = h.guests[0]
		n.OnRestore(h.restore)
	}
	if n.Start, n.Advance = h.start, h.lead; n.Worker.index > 0 {
		n.Advance = h.follow
		return h
	}
	for _, input := range n.Inputs {
		n.Watch(input)
	}
	n.Waiting, n.Stuck = true, h.stuck
	return h
}

func (h *Host) start() {
	for _, at := range h.Outputs[1:] {
		if h.Worker.index > 0 {
			h.Release(at, lattice.Time{})
		} else {
			h.held = append(h.held, lattice.Antichain{{}})
		}
	}
	if h.guest != nil && int(h.guest.crew.built.Add(int32(len(h.guests)))) == h.Worker.run.width {
		h.guest.crew.leader.Wake()
	}
}

func (h *Host) follow() {
	for _, w := range h.guests {
		w.takeTurn()
	}
}

func (h *Host) lead() {
	if !h.started && !h.assemble() {
		return
	}
	for h.excuseStall(); !h.Blocked() && h.openNext(); {
	}
	// A block that has a section ready needs no more input to make progress.
	_, h.Behind = h.firstComplete(h.pending.Earliest())
	rung := h.stalled.IsZero() && h.block.alarm.rung.Load() && h.block.alarm.rung.Swap(false)
	for _, c := range h.block.crews {
		if !c.open {
			continue
		}
		if h.guest == nil {
			c.run.workers[0].takeTurn()
		}
		if h.follow(); c.haltIfDone() {
			if h.block.alarm.used.Load() && h.opened > 1 && h.stalled.IsZero() {
				h.stalled = h.block.alarm.now()
			}
			if h.closeSection(c); !h.stalled.IsZero() {
				h.commit()
				h.excuseStall()
			}
			if !h.pending.Empty() || len(h.inside) > 0 || h.Depth > 1 {
				h.Activate() // for the next section
			}
		} else if rung {
			c.watchTimers()
		}
	}
}

func (h *Host) assemble() bool {
	if h.guest == nil {
		h.holdInside(nil)
	} else if c := h.guest.crew; int(c.built.Load()) == len(c.run.workers) {
		c.assemble()
		h.holdInside(c)
	} else {
		return false
	}
	h.started = true
	return true
}

// entering gives the times of the block's scope that can still come to an entry.
func (h *Host) entering() lattice.Antichain {
	h.frontier = h.frontier[:0]
	for _, input := range h.Inputs {
		for _, t := range h.Frontier(input) {
			h.frontier = h.frontier.With(t.Prefix(h.Depth))
		}
	}
	return h.frontier
}

func (h *Host) firstComplete(times lattice.Antichain) (lattice.Time, bool) {
	for _, t := range times {
		if !h.entering().LessEq(t) {
			return t, true
		}
	}
	return lattice.Time{}, false
}

// openNext opens the least section that is ready, and reports whether there was one.
func (h *Host) openNext() bool {
	if uint64(h.opened) == max(h.block.Concurrency, 1) {
		return false
	}
	at, hasInput := h.firstComplete(h.pending.Earliest())
	due, hasWork := h.firstComplete(h.inside)
	if hasWork && (!hasInput || due.Before(at)) {
		at, hasInput = due, false
	}
	var gate lattice.Antichain
	switch {
	case hasInput && h.guest == nil: // the section is the only one that its instances see
	case hasInput || hasWork:
		gate = h.gateAfter(at)
	case !h.scopeMayEnd():
		return false
	default:
		at, gate = h.held[0][0], h.frontier
	}
	c := h.idleCrew()
	if c.fed = hasInput; hasInput {
		h.pending.Take(at)
		h.Hold(h.Outputs[0], at)
		for _, e := range h.entries {
			e.feed(c, at)
		}
	}
	h.opened++
	h.Expect(1)
	h.Worker.sections++
	c.moveGate(gate)
	c.begin(at)
	return true
}

// gateAfter gives the gate that completes a time, and none that is lexicographically later.
func (h *Host) gateAfter(at lattice.Time) lattice.Antichain {
	gate := h.entering()
	for depth := h.Depth; depth > 0; depth-- {
		if next, ok := at.Prefix(depth).Next(depth - 1); ok {
			gate = gate.With(next)
		}
	}
	h.frontier = gate
	return gate
}

// scopeMayEnd reports whether something inside may be waiting for an earlier epoch
// to leave a loop round the block. It leaves the gate for that in frontier.
func (h *Host) scopeMayEnd() bool {
	return h.Depth > 1 && len(h.held[0]) > 0 && !slices.Equal(h.entering(), h.guest.crew.gate)
}

func (h *Host) idleCrew() *crew {
	if i := slices.IndexFunc(h.block.crews, func(c *crew) bool { return !c.open }); i >= 0 {
		return h.block.crews[i]
	}
	c := newCrew(h.block, 1)
	h.block.crews = append(h.block.crews, c)
	c.lodge(0, h.Node)
	c.assemble()
	return c
}

func (h *Host) closeSection(c *crew) {
	h.block.tally().countSection(c.gaveUp != nil)
	switch {
	case c.gaveUp != nil && h.GiveUp == nil:
		h.Fail(c.gaveUp)
	case c.gaveUp != nil:
		h.GiveUp(c.at, c.gaveUp)
	case h.guest == nil && !c.run.workers[0].tracker.Done():
		h.Fail(c.run.workers[0].stuck())
	}
	for _, w := range c.run.workers {
		for _, e := range w.exits {
			e.forward(h)
		}
	}
	c.end()
	if c.fed {
		for _, e := range h.entries {
			e.retire(c.at)
		}
		h.Release(h.Outputs[0], c.at)
	}
	if h.guest != nil {
		h.holdInside(c)
		c.save()
	}
	h.opened--
	h.Expect(-1)
	h.Worker.sections--
}

// holdInside has the host's capabilities stand for those in the block.
func (h *Host) holdInside(c *crew) {
	if c == nil {
		for output := range h.held {
			h.hold(output, nil)
		}
		return
	}
	w, all := c.run.workers[0], h.scratch[:0]
	h.inside = h.inside[:0]
	for at, port := range h.block.graph.Table.Ports[1:] {
		for _, t := range w.tracker.Held(progress.Location(at + 1)) {
			// What is held outside a loop round the block is due after its every round.
			for round := port.Depth; round < h.Depth; round++ {
				t = t.With(round, lattice.Max(round))
			}
			if t = t.Prefix(h.Depth); c.gate.LessEq(t) {
				h.inside = h.inside.With(t)
			}
			all = all.With(t)
		}
	}
	h.scratch = all
	if h.hold(0, all); len(all) == 0 {
		for i := range w.exits {
			h.hold(1+i, nil)
		}
		return
	}
	// What can reach an exit through the gate, the outer table accounts for.
	for _, t := range c.gate {
		w.tracker.Update(gate, t, -1)
	}
	w.propagate()
	for i, e := range w.exits {
		h.hold(1+i, w.tracker.Frontier(e.location()))
	}
	for _, t := range c.gate {
		w.tracker.Update(gate, t, 1)
	}
}

func (h *Host) hold(output int, times lattice.Antichain) {
	if slices.Equal(times, h.held[output]) {
		return
	}
	for _, t := range times {
		h.Hold(h.Outputs[1+output], t)
	}
	for _, t := range h.held[output] {
		h.Release(h.Outputs[1+output], t)
	}
	h.held[output] = append(h.held[output][:0], times...)
}

func (h *Host) stuck() error {
	if h.guest == nil {
		return nil
	}
	return errors.Join(h.guest.blames()...)
}
