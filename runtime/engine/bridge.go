package engine

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/dfgen/dfgen/runtime/internal/trunk"
	"github.com/dfgen/dfgen/runtime/internal/wire"
	"github.com/dfgen/dfgen/runtime/progress"
)

// bridge is a worker's transport in a run of several processes. It encodes what leaves
// this one, and decodes what comes.
type bridge struct {
	worker   *Worker
	cluster  *cluster
	local    transport        // nil if the process has one worker
	unposted []trunk.Messages // by process
	changes  progress.Changes // likewise unposted
	waiting  bool             // there is something to post
	deferred bool             // there was in the last pass too
	accounts []*account
	taken    load // being read

	_     cacheLine
	inbox inbox
}

// inbox has what other processes have sent one worker.
type inbox struct {
	full  atomic.Bool
	mutex sync.Mutex
	load
}

type load struct {
	changes    progress.Changes
	deliveries []delivery
	bodies     []byte
}

type delivery struct {
	peer  int
	about topic
	end   int // of its body
}

func (in *inbox) addChanges(changes []progress.Change) {
	in.mutex.Lock()
	for _, c := range changes {
		in.changes.Add(c.At, c.Time, c.Delta)
	}
	in.full.Store(true)
	in.mutex.Unlock()
}

func (in *inbox) addMessage(d delivery, body []byte) {
	in.mutex.Lock()
	in.bodies = append(in.bodies, body...)
	d.end = len(in.bodies)
	in.deliveries = append(in.deliveries, d)
	in.full.Store(true)
	in.mutex.Unlock()
}

func (b *bridge) isFar(worker int) bool {
	return b != nil && b.cluster.homes[worker] != b.cluster.index
}

func (b *bridge) send(to int, p parcel) { b.local.send(to, p) }

// broadcast leaves the other processes to the next post.
func (b *bridge) broadcast(changes []progress.Change) {
	if b.local != nil {
		b.local.broadcast(changes)
	}
	for _, c := range changes {
		b.changes.Add(c.At, c.Time, c.Delta)
	}
	b.waiting = true
}

func (b *bridge) flush() {
	if b.local != nil {
		b.local.flush()
	}
	b.post()
}

// postSoon ends a pass. A frame costs far more than most passes do, so it waits for one more if there is one.
func (b *bridge) postSoon() {
	if b.deferred || b.worker.active.Empty() {
		b.post()
	} else {
		b.deferred = b.waiting
	}
}

func (b *bridge) post() {
	if b == nil || !b.waiting {
		return
	}
	changes := b.changes.Take()
	for p := range b.cluster.others {
		if messages := &b.unposted[p.index]; len(changes) > 0 || !messages.Empty() {
			b.cluster.trunk.Post(p.index, messages, changes)
		}
	}
	b.waiting, b.deferred = false, false
	if !b.worker.active.Empty() {
		runtime.Gosched() // for the goroutines that send, since busy workers may have every processor
	}
}

func (b *bridge) pending() bool { return b.inbox.full.Load() || b.local != nil && b.local.pending() }

func (b *bridge) receive() {
	if b.local != nil {
		b.local.receive()
	}
	in, got := &b.inbox, &b.taken
	if !in.full.Load() {
		return
	}
	in.mutex.Lock()
	*got, in.load = in.load, *got
	in.full.Store(false)
	in.mutex.Unlock()
	start := 0
	for _, d := range got.deliveries {
		r := wire.Reader{Rest: got.bodies[start:d.end]}
		if start = d.end; d.about == batchTopic {
			b.takeBatch(&r)
		} else {
			b.takeReceipt(&r)
		}
		if r.Err != nil {
			b.worker.run.Fail(clusterSite, trunk.Malformed(d.peer, r.Err))
		}
	}
	got.deliveries, got.bodies = got.deliveries[:0], got.bodies[:0]
	for _, c := range got.changes.Take() {
		b.worker.tracker.Update(c.At, c.Time, c.Delta)
	}
}

// messagesFor gives the list for a worker's process.
func (b *bridge) messagesFor(worker int) *trunk.Messages {
	b.waiting = true
	return &b.unposted[b.cluster.homes[worker]]
}
