package engine

import (
	"iter"

	"github.com/dfgen/dfgen/runtime/internal/causal"
	"github.com/dfgen/dfgen/runtime/internal/codec"
	"github.com/dfgen/dfgen/runtime/internal/wire"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// Loop is fused code that takes some records, all at one time. The slice is
// good for that call only.
type Loop[T any] = func(at lattice.Time, records []T)

// batch is the unit of sending, and counts as one pointstamp at its target.
// Once read it goes back to its lane, which is how the lane regains credit.
type batch[T any] struct {
	// Arriving reads to and read, which fetches both cache lines at once.
	to      progress.Location
	at      lattice.Time
	records []T
	read    bool
	from    int       // the sending worker
	epochs  []uint64  // if not empty, each record's own; at has the least, and the other coordinates
	next    *batch[T] // in a queue or a free list
	only    [1]T      // holds a lone record, which saves its reader a cache miss

	spare     []T             // the buffer that goes back to the lane
	lane      *Lane[T]        // nil for a batch that was restored or kept, or is far
	sentIn    *causal.Section // within a stable block
	skip      uint64          // as in [Chunk]
	far       bool            // it came from another process
	ascending bool            // its epochs are known to be in order
	bill      bill
}

func (b *batch[T]) arrive(w *Worker) {
	if b.read {
		b.lane.reclaim(b)
	} else {
		w.queueAt[b.to].(*Queue[T]).push(b)
	}
}

func (b *batch[T]) goHome(w *Worker) {
	b.read = true
	w.net.send(b.from, b)
}

type spent interface{ goHome(*Worker) }

type inbound interface {
	drain()
	// abandon finishes with the batch that a step was reading when it was cut short.
	abandon()
	claim(*Report)
	peek() glimpse
	land(*wire.Reader, bill)
}

// Queue holds the batches that have reached one input of a node.
type Queue[T any] struct {
	// Read is called for each batch, or for each run of one time within it.
	Read Loop[T]
	// Bound is the time of the batch being read, at or before that of each record.
	Bound lattice.Time
	// Whole has Read called once for a batch, at Bound. TimeOf gives the records' times.
	Whole bool
	// Divisible says that Read takes its time by the record, so it may get a batch in parts.
	Divisible bool
	// Epochs has the epoch of each record in the batch, unless all are at Bound.
	Epochs []uint64
	// Owned is as for [Log.Inherited].
	Owned func(*T) bool
	// Changes says that the reader changes the records, so a checkpoint cannot encode them later.
	Changes bool
	// Unfinished, if set, gives the records that were read and that a checkpoint must save as unread.
	Unfinished iter.Seq2[lattice.Time, T]

	node        *Node
	at          progress.Location
	first, last *batch[T]
	reading     *batch[T]
	stride      stride
	admit       func(*batch[T]) bool // in a stable block
	carrier     *codec.Carrier       // once a batch has come from another process
	landed      *batch[T]            // such batches that have been read

	arrived, taken uint64 // records
}

// NewQueue makes a queue at one of a node's inputs.
func NewQueue[T any](n *Node, input int) *Queue[T] {
	// A node that keeps nothing is only a generated loop.
	q := &Queue[T]{node: n, at: n.Inputs[input], Divisible: len(n.Outputs) == 0 && n.Advance == nil}
	n.Worker.queueAt[q.at] = q
	n.Worker.queues = append(n.Worker.queues, q)
	n.queues = append(n.queues, q)
	return q
}

func (q *Queue[T]) push(b *batch[T]) {
	if q.first == nil {
		q.first = b
	} else {
		q.last.next = b
	}
	q.last = b
	q.arrived += uint64(len(b.records))
	q.node.mail = true
	q.node.Activate()
}

// drain leaves what arrives meanwhile to the next step, so that a cycle cannot
// keep the worker to itself.
func (q *Queue[T]) drain() {
	n := q.node
	for final := q.last; q.first != nil && !n.Blocked(); {
		if n.thread != nil {
			n.thread.approach(q.first.at)
		}
		b := q.first
		q.first = b.next // its lane resets next: a write here would take the cache line
		q.taken += uint64(len(b.records))
		if q.reading = b; q.admit == nil || q.admit(b) {
			q.read(b)
		}
		q.finish(b)
		// A step that has waited or was signalled commits early: it may be slow.
		if b == final || n.errands != nil || n.Worker.interrupted() {
			break
		}
	}
	if q.first != nil {
		n.mail = true
		n.Activate()
	}
}

func (q *Queue[T]) finish(b *batch[T]) {
	q.reading = nil
	q.node.release(q.at, b.at)
	switch w := q.node.Worker; {
	case b.far:
		w.bridge.pay(b.from, b.bill)
		q.landed, b.next = b, q.landed
	case b.lane == nil:
	case b.from == w.index:
		b.lane.reclaim(b)
	default:
		w.spent = append(w.spent, b)
	}
}

func (q *Queue[T]) abandon() {
	if q.reading != nil {
		q.finish(q.reading)
	}
	q.node.mail = q.node.mail || q.first != nil
}

func (q *Queue[T]) read(b *batch[T]) {
	if q.node.positioned {
		q.node.position = position{skip: b.skip}
	}
	switch q.Bound, q.Epochs = b.at, b.epochs; {
	case q.Divisible && q.stride.cuts(len(b.records)):
		q.stride.walk(q.node, len(b.records), q.readPart)
	case q.Whole || len(b.epochs) == 0:
		q.Read(b.at, b.records)
	default:
		q.readPart(0, len(b.records))
	}
}

func (q *Queue[T]) readPart(from, to int) {
	b := q.reading
	if q.node.done = from; len(b.epochs) == 0 || q.Whole {
		q.Epochs = b.epochs[min(from, len(b.epochs)):min(to, len(b.epochs))]
		q.Read(b.at, b.records[from:to:to])
		return
	}
	for i := from + 1; i < to; i++ {
		if b.epochs[i] != b.epochs[from] {
			q.Read(b.at.WithEpoch(b.epochs[from]), b.records[from:i:i])
			from, q.node.done = i, i
		}
	}
	q.Read(b.at.WithEpoch(b.epochs[from]), b.records[from:to:to])
}

// Ascending reports whether the records of the batch being read are known to be in order of time.
func (q *Queue[T]) Ascending() bool { return q.reading.ascending }

// TimeOf gives the time of a record in the batch being read.
func (q *Queue[T]) TimeOf(i int) lattice.Time {
	if i < len(q.Epochs) {
		return q.Bound.WithEpoch(q.Epochs[i])
	}
	return q.Bound
}

func (q *Queue[T]) claim(r *Report) {
	if q.reading != nil {
		r.Claim(Claim{Kind: HeldByMessage, At: q.at, Time: q.reading.at})
	}
	// A cycle's queue has no limit. The rest are still seen, in the counts of pointstamps.
	for b, left := q.first, 256; b != nil && left > 0; b, left = b.next, left-1 {
		r.Claim(Claim{Kind: HeldByMessage, At: q.at, Time: b.at})
	}
}

func (q *Queue[T]) peek() glimpse {
	g := glimpse{at: q.at, taken: peek(&q.taken), arrived: peek(&q.arrived)}
	if b := peek(&q.reading); b != nil {
		g.reading = &b.at
	}
	return g
}
