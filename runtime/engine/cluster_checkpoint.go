package engine

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/dfgen/dfgen/runtime/internal/journal"
	"github.com/dfgen/dfgen/runtime/internal/trunk"
	"github.com/dfgen/dfgen/runtime/internal/wire"
)

// How several processes take one checkpoint. Only the leader uses the store: the others
// send it their changes, and it sends them the checkpoint to resume from.

func (c *cluster) shareSnapshot(snapshot *journal.Snapshot) {
	if c == nil {
		return
	}
	var id uint64
	if snapshot != nil {
		id = snapshot.ID
	}
	c.tellOthers(setupTopic, slices.Insert(snapshot.Pack(), 0, binary.AppendUvarint(nil, id))...)
}

func (c *cluster) awaitSnapshot() (snapshot *journal.Snapshot) {
	// With nothing to save yet, a context that ends need not wait for a checkpoint.
	defer context.AfterFunc(c.run.parent, func() { c.run.abort(context.Cause(c.run.parent)) })()
	c.peers[0].read(setupTopic, func(r *wire.Reader) {
		var err error
		snapshot, err = journal.UnpackSnapshot(r.Uint(), r.Take(len(r.Rest)))
		r.Fail(err)
	})
	return snapshot
}

func (c *cluster) askToStop(process int) {
	select {
	case c.stopAsked <- process:
	default:
	}
}

// stopRequests gives a channel that is never ready for a nil cluster.
func (c *cluster) stopRequests() <-chan int {
	if c == nil {
		return nil
	}
	return c.stopAsked
}

// follow is takeAll, in a process that does not lead.
func (c *checkpointer) follow() {
	r := c.run
	leader := r.cluster.peers[0]
	defer context.AfterFunc(r.parent, func() { leader.tell(stopTopic) })()
	for last := false; !last; {
		leader.read(cutTopic, func(said *wire.Reader) { last = readBool(said) })
		savers, pause := c.takeCut(last)
		changes := journal.PackChanges(c.catalog.parts, finishAll(savers))
		leader.tell(cutTopic, slices.Insert(changes, 0, binary.AppendUvarint(nil, uint64(pause)))...)
	}
}

// gather gives the other processes' changes, and the longest that they paused.
func (c *checkpointer) gather() (deltas []*journal.Delta, pause time.Duration) {
	if c.run.cluster == nil {
		return nil, 0
	}
	for p := range c.run.cluster.others {
		r := wire.Reader{Rest: p.await(cutTopic)}
		pause = max(pause, time.Duration(r.Uint()))
		delta, err := journal.UnpackChanges(r.Rest, func(part journal.Part) uint32 {
			index, _ := c.catalog.add(part)
			return index
		})
		if err != nil {
			c.run.Fail(clusterSite, trunk.Malformed(p.index, err))
		}
		deltas = append(deltas, delta)
	}
	return deltas, pause
}

// roundPatience is how long a process that has yet to stop waits before it confers again.
const roundPatience = time.Millisecond

// agree returns when every worker of every process has stopped. Until then the processes
// tell each other their first laggards, in rounds. One that says that it has stopped
// stays so until the round ends.
func (c *cut) agree() {
	for reached := false; !reached; {
		select {
		case <-c.stirred:
		case <-time.After(roundPatience):
		}
		c.mutex.Lock()
		own, still := slices.Min(c.laggards), !slices.Contains(c.still, false)
		c.offered = still
		c.mutex.Unlock()

		first := noLaggard
		reached = still
		c.run.cluster.confer(cutTopic, binary.AppendVarint(appendBool(nil, still), int64(own)), func(_ *peer, r *wire.Reader) {
			reached = readBool(r) && reached
			first = min(first, int(min(r.Int(), math.MaxInt)))
		})

		c.mutex.Lock()
		changed := first != c.elsewhere
		if c.offered, c.reached, c.elsewhere = false, reached, first; changed {
			clear(c.still)
		} else if still {
			ring(c.stirred) // those that have not stopped set the pace
		}
		c.mutex.Unlock()
		if reached || changed {
			c.run.interrupt()
		}
	}
}
