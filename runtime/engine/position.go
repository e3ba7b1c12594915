package engine

import (
	"slices"

	"github.com/dfgen/dfgen/runtime/lattice"
)

// How a checkpoint saves a queue, even while its loop is in the middle of a batch.

// position is how far a loop has got in the batch that it is reading.
type position struct {
	done    int    // records that it has finished with
	next    int    // the index of the record that it will take next
	emitted uint64 // elements of the sequence for the record after those
	skip    uint64 // of those, how many were sent before a restore
}

// Positioned says that the loop of the node's one queue calls Next for each record, and Repeats
// for each element of a sequence, or else that it waits only before it has done
// anything with its records. A checkpoint then need not wait for the step to end.
func (n *Node) Positioned() { n.positioned = true }

// Next is called before the loop takes a record.
func (n *Node) Next() {
	if n.done, n.emitted = n.next, 0; n.next > 0 {
		n.skip = 0
	}
	if n.next++; n.Worker.interrupted() {
		n.rest()
	}
}

// Repeats is called before the loop takes an element of a sequence, and reports
// whether that was sent before the checkpoint that the run resumed from.
func (n *Node) Repeats() bool {
	if n.burnt++; n.burnt >= tank || n.Worker.interrupted() {
		n.rest()
	}
	n.emitted++
	return n.emitted <= n.skip
}

func (w *Worker) interrupted() bool { return w.halting || w.savingAhead || w.signalled.Load() }

// rest lets the worker's other nodes run, and a cut be taken, if either is due.
func (n *Node) rest() {
	w := n.Worker
	if w.signalled.Load() {
		w.answerSignal()
	}
	if n.burnt < tank && (!w.halting || n.index > w.thawed) && !w.overdueToSave() {
		return
	}
	for _, outlet := range n.outlets {
		outlet.Flush()
	}
	n.flushSenders()
	n.burnt, n.resting = 0, true
	n.Activate()
	n.suspend()
	n.resting = false
}

// KeepQueue has the batches at one of a node's inputs replayed after a rollback, or
// saved by checkpoints. Inside a stable block, queues are empty between sections.
func KeepQueue[T any](n *Node, input int) *Queue[T] {
	q := n.Worker.queueAt[n.Inputs[input]].(*Queue[T])
	if n.keptQueues++; n.Worker.guest != nil {
		q.admit = func(b *batch[T]) bool { return admit(q, b) }
	} else {
		n.OnRestore(func() { restoreQueue(q) })
	}
	return q
}

func restoreQueue[T any](q *Queue[T]) {
	n := q.node
	var log *Log[T]
	// This comes before the log's own part of a save.
	n.OnSave(func(*Saver) { saveQueue(q, log) })
	log = NewLog[T](n, queuePart+n.ShortName(q.at))
	log.eager = q.Changes
	log.part.requireCopies()
	for chunk, records := range log.Inherited(q.Owned) {
		q.push(&batch[T]{to: q.at, at: chunk.At, epochs: chunk.Epochs, records: records, from: chunk.Worker, skip: chunk.Skip})
		n.Worker.count(q.at, chunk.At, 1)
	}
}

func saveQueue[T any](q *Queue[T], log *Log[T]) {
	log.Drop(lattice.Time{})
	here := q.node.Worker.index
	if q.Unfinished != nil {
		for at, record := range q.Unfinished {
			log.Append(Chunk{At: at, Worker: here}, []T{record})
		}
	}
	add := func(b *batch[T], from int, skip uint64) {
		log.Append(Chunk{At: b.at, Epochs: b.epochs[min(from, len(b.epochs)):], Worker: here, Skip: skip}, b.records[from:])
	}
	if q.reading != nil {
		add(q.reading, q.node.done, max(q.node.emitted, q.node.skip))
	}
	for b := q.first; b != nil; b = b.next {
		add(b, 0, b.skip)
	}
}

// Carrying reports whether records may be queued on the worker in an order that matters.
func (w *Worker) Carrying() bool {
	return len(w.run.blocks) > 0 || slices.ContainsFunc(w.nodes, func(n *Node) bool {
		return n.positioned && (n.mail || n.suspended != nil || n.expecting > 0)
	})
}

// restore is that of the block's nodes on this worker.
func (h *Host) restore() {
	for _, w := range h.guests {
		w.restoreNodes()
		w.closed = new(Saver)
		w.saveNodes(w.closed)
	}
	if h.Worker.index > 0 {
		return
	}
	h.OnSave(func(s *Saver) {
		for _, w := range h.guest.run.workers {
			s.inner, w.closed = append(s.inner, w.closed), new(Saver)
		}
	})
}

// save keeps what a section changed for the next checkpoint. So a checkpoint
// need not stop a section that is open, and has it as of its start.
func (c *crew) save() {
	if c.run.checkpointer != nil {
		for _, w := range c.run.workers {
			w.saveNodes(w.closed)
		}
	}
}
