package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dfgen/dfgen/runtime/internal/wire"
	"github.com/dfgen/dfgen/runtime/peers"
)

// How the processes of a run end alike. Each says farewell to all the others, and
// passes on what it heard, so none takes an orderly end for a lost peer.

const (
	completedFarewell = iota // the leader has committed all the output
	lostFarewell
	failedFarewell
	farewells
)

// hearsay is why another process ended.
type hearsay struct {
	text string
	lost bool
}

func (h *hearsay) Error() string { return h.text }

func (h *hearsay) Is(target error) bool { return h.lost && target == peers.ErrLost }

func stopped(process int) error {
	return &hearsay{fmt.Sprintf("%s: process %d was stopped", clusterSite, process), true}
}

func (p *peer) hearFarewell(r *wire.Reader) {
	kind, run := r.Below(farewells), p.cluster.run
	if r.Err != nil {
		return
	}
	p.mutex.Lock()
	p.departed = true
	p.mutex.Unlock()
	switch {
	case kind == completedFarewell:
		p.cluster.complete()
	case kind == lostFarewell && run.parent.Err() != nil:
		run.abort(context.Cause(run.parent))
	default:
		run.abort(&hearsay{string(r.Rest), kind == lostFarewell})
	}
}

// awaitLeader keeps a process whose own work is done until the output is committed.
func (c *cluster) awaitLeader() {
	select {
	case <-c.completed:
	case <-c.run.ctx.Done():
	}
}

// leave takes the outcome of the process's part, and gives that of the run.
func (c *cluster) leave(outcome error) error {
	defer c.trunk.Close()
	completed := outcome == nil
	select {
	case <-c.completed:
		if completed = true; errors.Is(outcome, peers.ErrLost) {
			outcome = nil
		}
	default:
	}
	if completed {
		c.tellOthers(farewellTopic, []byte{completedFarewell})
		return outcome
	}
	told, heard := errors.AsType[*hearsay](outcome)
	switch parent := c.run.parent; {
	case heard:
	case parent.Err() != nil && errors.Is(outcome, parent.Err()):
		told, _ = errors.AsType[*hearsay](stopped(c.index))
	default:
		told = &hearsay{fmt.Sprintf("process %d: %v", c.index, outcome), errors.Is(outcome, peers.ErrLost)}
	}
	kind := byte(failedFarewell)
	if told.lost {
		kind = lostFarewell
	}
	c.tellOthers(farewellTopic, []byte{kind}, []byte(told.text))
	return outcome
}

// probePeriod is how often the leader looks whether the run can never finish.
const probePeriod = time.Second

// detectStuck ends the run if every worker sleeps through a meeting, with nothing to wake
// it but another. Whatever was on its way before the meeting has come by its end.
func (c *cluster) detectStuck() {
	for r := c.run; ; {
		if c.index > 0 {
			c.peers[0].await(probeTopic)
		} else {
			c.awaitHopeless()
			c.tellOthers(probeTopic)
		}
		before, _ := r.hopelessSince()
		c.meet(probeTopic)
		after, stuck := r.hopelessSince()
		stuck = stuck && after == before
		c.confer(probeTopic, appendBool(nil, stuck), func(_ *peer, said *wire.Reader) { stuck = readBool(said) && stuck })
		if !stuck {
			continue
		}
		r.sleep.Lock()
		var err error
		if r.wakings == after { // and so its nodes can be read
			err = r.workers[0].stuck()
		}
		if r.sleep.Unlock(); err != nil {
			r.abort(err)
		}
	}
}

func (c *cluster) awaitHopeless() {
	for hopeless := false; !hopeless; _, hopeless = c.run.hopelessSince() {
		select {
		case <-time.After(probePeriod):
		case <-c.run.ctx.Done():
			panic(unwind{})
		}
	}
}

// hopelessSince gives a count that changes when such a worker falls asleep or wakes, and
// whether all of this process's are asleep with nothing to wake them but another.
func (r *Run) hopelessSince() (uint64, bool) {
	r.sleep.Lock()
	defer r.sleep.Unlock()
	return r.wakings, r.hopeless == len(r.workers)
}
