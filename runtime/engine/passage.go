package engine

import (
	"slices"

	"github.com/dfgen/dfgen/runtime/internal/causal"
	"github.com/dfgen/dfgen/runtime/internal/pages"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// How records enter and leave an outermost stable block.

type entry interface {
	// feed gives a crew the records of a section.
	feed(c *crew, section lattice.Time)
	// retire forgets them.
	retire(section lattice.Time)
}

// entryOf holds one entry's records until their section has closed.
type entryOf[T any] struct {
	host     *Host
	inner    progress.Location
	size     int
	sections progress.TimeMap[[]*batch[T]]
	free     [][]*batch[T] // by the worker whose cache last had them
	log      *Log[T]
}

// spareBatches is how many an entry keeps for later sections, over all workers.
const spareBatches = 256

// NewEntry connects one of a host's inputs to a queue inside its block.
func NewEntry[T any](h *Host, input int, inner progress.Location) {
	q := NewQueue[T](h.Node, input)
	e := &entryOf[T]{host: h, inner: inner, size: BatchSize[T](h.Worker), free: make([][]*batch[T], h.Worker.run.width)}
	q.Read = func(at lattice.Time, records []T) { e.add(q.reading, at, records) }
	KeepQueue[T](h.Node, input)
	h.entries = append(h.entries, e)
	h.OnRestore(func() {
		e.log = NewLog[T](h.Node, "held at "+h.ShortName(q.at))
		e.log.part.requireCopies()
		for chunk, records := range e.log.Restored() {
			if h.Worker.index == 0 {
				e.add(&batch[T]{from: chunk.Worker % len(e.free)}, chunk.At, records)
			}
		}
	})
}

// add keeps some records of a batch that came.
func (e *entryOf[T]) add(came *batch[T], at lattice.Time, records []T) {
	from, section := came.from, at.Prefix(e.host.Depth)
	e.host.pending.Add(section)
	e.log.Append(Chunk{Slot: section, At: at, Worker: from}, records)
	batches, _ := e.sections.Insert(section)
	if last := len(*batches) - 1; last >= 0 {
		if b := (*batches)[last]; b.from == from && b.at == at && len(b.records)+len(records) <= e.size {
			b.records = append(b.records, records...)
			return
		}
	}
	b := e.blank(from)
	if b.at, *batches = at, append(*batches, b); !came.canSpare(records) {
		b.records = append(b.records, records...)
		return
	}
	// A full batch gives its buffer in exchange, so its records stay in their worker's cache.
	b.records, came.spare = records, slices.Grow(b.records, came.lane.size)
}

// canSpare reports whether some records are all of a batch's, and fill most of its own buffer.
func (b *batch[T]) canSpare(records []T) bool {
	return b.lane != nil && len(records) == len(b.records) && len(records) > max(b.lane.size/2, len(b.only))
}

func (e *entryOf[T]) blank(from int) *batch[T] {
	free := e.free[from]
	if len(free) == 0 {
		return &batch[T]{to: e.inner, from: from}
	}
	e.free[from] = free[:len(free)-1]
	return free[len(free)-1]
}

func (e *entryOf[T]) feed(c *crew, section lattice.Time) {
	batches := e.sections.Find(section)
	if batches == nil {
		return
	}
	for _, b := range *batches {
		b.next = nil
		c.count(e.inner, b.at, 1)
		b.arrive(c.run.workers[b.from%len(c.run.workers)])
	}
}

func (e *entryOf[T]) retire(section lattice.Time) {
	if e.sections.Find(section) == nil {
		return
	}
	e.log.Drop(section)
	for _, b := range e.sections.Remove(section) {
		if free := &e.free[b.from]; len(*free)*len(e.free) < spareBatches {
			b.records, *free = pages.Empty(b.records), append(*free, b)
		}
	}
}

type exit interface {
	location() progress.Location
	// forward sends on what a section that has closed gave.
	forward(h *Host)
}

// exitOf holds what one worker sends out of a block. It is not a thread: nothing
// that it has read can matter until the section closes.
type exitOf[T any] struct {
	queue   *Queue[T]
	outer   progress.Location
	records []T
	runs    []exitRun
}

type exitRun struct {
	from *causal.Section
	at   lattice.Time
	end  int
}

// keptOutput is the most records for which an exit keeps room between sections.
const keptOutput = 1 << 18

// NewExit makes a node in a block the way out to a queue of the outer dataflow.
func NewExit[T any](n *Node, outer progress.Location) {
	e := &exitOf[T]{queue: NewQueue[T](n, 0), outer: outer}
	n.thread, n.Worker.exits = nil, append(n.Worker.exits, e)
	KeepQueue[T](n, 0).Read = func(at lattice.Time, records []T) {
		e.records = append(e.records, records...)
		e.runs = append(e.runs, exitRun{e.queue.reading.sentIn, at, len(e.records)})
	}
}

func (e *exitOf[T]) location() progress.Location { return e.queue.at }

func (e *exitOf[T]) forward(h *Host) {
	if len(e.runs) == 0 {
		return
	}
	if h.senders[e.outer] == nil {
		h.senders[e.outer] = NewSender[T](h.Node, e.outer)
	}
	sender, start := h.senders[e.outer].(*Sender[T]), 0
	lane := &sender.lanes[e.queue.node.Worker.index]
	for _, run := range e.runs {
		if !run.from.Undone {
			sender.Begin(run.at)
			PushAll(lane, e.records[start:run.end])
		}
		start = run.end
	}
	e.records, e.runs = slices.Delete(e.records, 0, start), e.runs[:0]
	if cap(e.records) > keptOutput {
		e.records = nil
	}
}

// PushAll is Push for each record.
func PushAll[T any](l *Lane[T], records []T) {
	for len(records) > 0 {
		room := min(l.size-len(l.records), len(records))
		if l.records, records = append(l.records, records[:room]...), records[room:]; len(l.records) == l.size {
			l.ship()
		}
	}
}

// admit is called before a node in a stable block reads a batch, and reports
// whether that batch still counts.
func admit[T any](q *Queue[T], b *batch[T]) bool {
	t := q.node.thread
	if b.sentIn != nil && b.sentIn.Undone || b.sentIn == nil && !t.crew.replaying {
		return false
	}
	if t != nil && t.receive(b.sentIn) {
		kept := b
		if b.lane != nil {
			kept = &batch[T]{to: b.to, at: b.at, records: slices.Clone(b.records), epochs: slices.Clone(b.epochs), sentIn: b.sentIn}
		}
		q.node.OnUndo(func() {
			if t.crew.replaying {
				replay(q, kept)
			}
		})
	}
	return true
}

// replay puts a batch back at the head of the queue.
func replay[T any](q *Queue[T], b *batch[T]) {
	if b.next = q.first; q.first == nil {
		q.last = b
	}
	q.first, q.node.mail = b, true
	q.arrived += uint64(len(b.records))
	q.node.Worker.count(q.at, b.at, 1)
}
