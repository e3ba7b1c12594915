package engine

import (
	"slices"
	"unsafe"

	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

const (
	batchBytes = 24 << 10
	minBatch   = 16
	maxBatch   = 1024
	// window is how many full batches a lane may have unread before its node is
	// blocked. A step that goes on to twice that is suspended.
	window = 8
	// sectionWindows is how many of those a lane to another worker has in a stable block.
	sectionWindows = 4
	// farWindows is how many a lane to another process has, whose credit is longer on its way.
	farWindows    = 8
	endlessCredit = int(^uint(0) >> 2)
)

// BatchSize gives the number of records in a full batch of T.
func BatchSize[T any](w *Worker) int {
	if w.run.batch > 0 {
		return w.run.batch
	}
	size := int(unsafe.Sizeof(*new(T)))
	return min(max(batchBytes/max(size, 1), minBatch), maxBatch)
}

// Sender carries one loop's records to one queue, on any worker.
type Sender[T any] struct {
	node    *Node
	to      progress.Location
	lanes   []Lane[T] // by worker
	local   *Lane[T]
	leading *Lane[T]
	at      lattice.Time
	turn    int
	listed  bool
}

// Lane is the part of a sender that leads to one worker.
type Lane[T any] struct {
	records []T
	size    int // of a full batch
	epochs  []uint64
	rounds  lattice.Time // the other coordinates of those epochs
	sender  *Sender[T]
	to      int
	unread  int // the cost of the batches that have not come back
	credit  int // the most that unread should be
	free    *batch[T]
	sent    uint64   // records
	account *account // once it has sent to another process
}

// NewSender connects a node to the queue at a location.
func NewSender[T any](from *Node, to progress.Location) *Sender[T] {
	workers := from.Worker.run.width
	s := &Sender[T]{node: from, to: to, lanes: make([]Lane[T], workers), turn: from.Worker.index}
	size := BatchSize[T](from.Worker)
	if workers > window {
		size = max(size*window/workers, min(size, minBatch)) // there are workers² lanes
	}
	credit := window * size
	// Locations are numbered in the order of their nodes.
	if len(from.Inputs) > 0 && to <= from.Inputs[len(from.Inputs)-1] {
		// A cycle of bounded queues could deadlock, so its backward edge is state.
		credit, from.Worker.loopsBack = endlessCredit, append(from.Worker.loopsBack, to)
	}
	for i := range s.lanes {
		s.lanes[i] = Lane[T]{size: size, sender: s, to: i, credit: credit}
		// A section's input comes all at once, so each worker's step uses up its credit, and
		// they would wait for one another's.
		if w := from.Worker; w.guest != nil && i != w.index && credit == window*size {
			s.lanes[i].credit *= sectionWindows
		} else if w.bridge.isFar(i) && credit == window*size {
			s.lanes[i].credit *= farWindows
		}
	}
	s.local, s.leading = &s.lanes[from.Worker.index], &s.lanes[from.Worker.leading()]
	from.OnReport(s.report)
	return s
}

func (s *Sender[T]) report(r *Report) {
	for i := range s.lanes {
		if l := &s.lanes[i]; l.sent > 0 {
			r.lanes = append(r.lanes, laneReport{to: s.to, worker: i, sent: l.sent, full: l.unread >= l.credit})
		}
	}
}

// Begin sets the time of the records that follow, or a lower bound on their times.
func (s *Sender[T]) Begin(at lattice.Time) {
	if !s.listed {
		s.listed = true
		s.node.senders = append(s.node.senders, s)
	} else if at != s.at {
		s.Flush()
	}
	s.at = at
}

// Cover is Begin for records that carry their own times, or whose reader does not
// ask: any earlier time of the same step will do.
func (s *Sender[T]) Cover(at lattice.Time) {
	if !s.listed || !s.at.LessEq(at) {
		s.Begin(at)
	}
}

// Local gives the lane to this worker.
func (s *Sender[T]) Local() *Lane[T] { return s.local }

// Leading gives the lane to a worker that may call a sink: this one, or else one of process zero.
func (s *Sender[T]) Leading() *Lane[T] { return s.leading }

// First gives the lane to worker zero, where sinks and whole-stream results live.
func (s *Sender[T]) First() *Lane[T] { return &s.lanes[0] }

// Owner gives the lane to the worker that owns a key's hash.
func (s *Sender[T]) Owner(hash uint64) *Lane[T] {
	if len(s.lanes) == 1 {
		return s.local // whose address does not wait for the hash, so neither do later loads
	}
	return &s.lanes[owner(hash, len(s.lanes))]
}

func owner(hash uint64, workers int) int { return int(hash >> 32 * uint64(workers) >> 32) }

// Modulo gives the lane to worker n % workers.
func (s *Sender[T]) Modulo(n uint64) *Lane[T] {
	workers := uint64(len(s.lanes))
	if workers&(workers-1) == 0 {
		return &s.lanes[n&(workers-1)]
	}
	return &s.lanes[n%workers]
}

// InTurn gives each lane in turn.
func (s *Sender[T]) InTurn() *Lane[T] {
	if s.turn++; s.turn == len(s.lanes) {
		s.turn = 0
	}
	return &s.lanes[s.turn]
}

// Push sends a record to every worker.
func (s *Sender[T]) Push(record T) {
	for i := range s.lanes {
		s.lanes[i].Push(record)
	}
}

// PushAt sends a record to every worker, at a time of its own.
func (s *Sender[T]) PushAt(at lattice.Time, record T) {
	for i := range s.lanes {
		s.lanes[i].PushAt(at, record)
	}
}

// Flush implements [Buffer].
func (s *Sender[T]) Flush() {
	for i := range s.lanes {
		if len(s.lanes[i].records) > 0 {
			s.lanes[i].ship()
		}
	}
}

// Commit implements [Buffer].
func (s *Sender[T]) Commit() {
	s.Flush()
	s.listed = false
}

// Discard implements [Buffer].
func (s *Sender[T]) Discard() {
	for i := range s.lanes {
		l := &s.lanes[i]
		l.records, l.epochs = l.records[:0], l.epochs[:0]
	}
	s.listed = false
}

// Push sends a record at the sender's time.
func (l *Lane[T]) Push(record T) {
	l.records = append(l.records, record)
	if len(l.records) == l.size {
		l.ship()
	}
}

// Next is Push for a record that the caller fills in, before it calls Filled.
func (l *Lane[T]) Next() *T {
	var zero T
	l.records = append(l.records, zero)
	return &l.records[len(l.records)-1]
}

// Filled follows Next.
func (l *Lane[T]) Filled() {
	if len(l.records) == l.size {
		l.ship()
	}
}

// PushAt sends a record at a time of its own. A sender uses either this or Push.
func (l *Lane[T]) PushAt(at lattice.Time, record T) {
	if rounds := at.WithEpoch(0); rounds != l.rounds {
		if len(l.records) > 0 {
			l.ship()
		}
		l.rounds = rounds
	}
	l.At(at.Epoch()).Push(record)
}

// At gives the next record an epoch of its own, where time is an epoch alone.
func (l *Lane[T]) At(epoch uint64) *Lane[T] {
	l.epochs = append(l.epochs, epoch)
	return l
}

func (l *Lane[T]) ship() {
	s := l.sender
	w := s.node.Worker
	b := l.free
	if b == nil {
		b = &batch[T]{to: s.to, from: w.index, lane: l}
		if len(l.records) == l.size {
			b.spare = make([]T, 0, l.size)
		}
	}
	l.free, b.next, b.read, b.at = b.next, nil, false, s.at
	if len(l.records) == 1 {
		b.only[0], b.records, l.records = l.records[0], b.only[:], l.records[:0]
	} else {
		b.records, l.records = l.records, b.spare[:0]
		b.spare = b.records
	}
	if len(l.epochs) > 0 {
		b.epochs, l.epochs = l.epochs, b.epochs[:0]
		least := b.epochs[0]
		if b.ascending = slices.IsSorted(b.epochs); !b.ascending {
			least = slices.Min(b.epochs)
		}
		b.at = l.rounds.WithEpoch(least)
	}
	if t := s.node.thread; t != nil {
		b.sentIn = t.section
	}
	w.count(s.to, b.at, 1)
	l.sent += uint64(len(b.records))
	l.owe(l.cost(b))
	switch {
	case l.to == w.index:
		b.arrive(w)
	case w.bridge.isFar(l.to):
		l.export(b)
	default:
		w.net.send(l.to, b)
	}
	if l.unread >= 2*l.credit {
		l.overdraw()
	} else if w.signalled.Load() {
		w.answerSignal()
	}
}

func (l *Lane[T]) overdraw() {
	n := l.sender.node
	if w := n.Worker; w.holdingStill || w.halting && n.index <= w.thawed && l.unread/overdraft < l.credit {
		return
	}
	n.overdrawn = l.unread/overdraft >= l.credit
	n.suspend()
	n.overdrawn = false
}

// cost charges a small batch for a part of the buffer that it may pin.
func (l *Lane[T]) cost(b *batch[T]) int { return max(len(b.records), l.size/window) }

func (l *Lane[T]) reclaim(b *batch[T]) {
	l.owe(-l.cost(b))
	l.free, b.next = b, l.free
}

func (l *Lane[T]) owe(cost int) {
	n, wasFull := l.sender.node, l.unread >= l.credit
	l.unread += cost
	switch isFull := l.unread >= l.credit; {
	case isFull && !wasFull:
		n.full++
	case wasFull && !isFull:
		n.full--
		n.Activate()
	}
}
