package handle

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/dfgen/dfgen/runtime/lattice"
)

// pipeSize is how many records may wait in a pipe.
const pipeSize = 1024

// Pipe carries records and advances from goroutines that may block to an input
// node, which may not. The zero value is empty and open.
type Pipe[T any] struct {
	mutex    sync.Mutex
	waiting  Load[T]
	at       lattice.Time
	closed   bool
	wake     func() // set while the reader has found nothing
	attached bool
	ended    error // why the last reader left
	changed  broadcast
}

// Load is what a pipe's reader takes at once.
type Load[T any] struct {
	Records []T
	Marks   []Mark
}

// Mark says that the records from Index on are at a later time.
type Mark struct {
	Index int
	At    lattice.Time
}

var errClosed = errors.New("the feed is closed")

// Put adds records, waiting for room as needed.
func (p *Pipe[T]) Put(ctx context.Context, records ...T) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for {
		if err := p.refusal(); err != nil {
			return err
		}
		n := min(len(records), pipeSize-len(p.waiting.Records))
		p.waiting.Records = append(p.waiting.Records, records[:n]...)
		p.wakeReader()
		if records = records[n:]; len(records) == 0 {
			return nil
		}
		if err := p.changed.wait(ctx, &p.mutex); err != nil {
			return err
		}
	}
}

// Advance moves the time of later records to what next makes of it.
func (p *Pipe[T]) Advance(next func(lattice.Time) lattice.Time) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if err := p.refusal(); err != nil {
		return err
	}
	to, depth := next(p.at), 1
	for depth < lattice.MaxCoords && to.Join(p.at).Suffix(depth) != (lattice.Time{}) {
		depth++
	}
	if err := CheckAdvance(p.at, to, depth); err != nil {
		return err
	}
	p.at = to
	marks, index := p.waiting.Marks, len(p.waiting.Records)
	if last := len(marks) - 1; last >= 0 && marks[last].Index == index {
		marks = marks[:last] // an empty epoch needs no memory
	}
	marks = append(marks, Mark{Index: index, At: to})
	p.waiting.Marks = marks
	p.wakeReader()
	return nil
}

// Close ends the stream after what has been put.
func (p *Pipe[T]) Close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.closed = true
	p.wakeReader()
	p.changed.notify()
}

func (p *Pipe[T]) refusal() error {
	if p.closed {
		return errClosed
	}
	return p.ended
}

func (p *Pipe[T]) wakeReader() {
	if p.wake != nil {
		p.wake()
		p.wake = nil
	}
}

// Attach claims the pipe for one reader.
func (p *Pipe[T]) Attach() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.attached {
		return errors.New("this feed is already being read; name the input's stream and read that twice")
	}
	p.attached, p.ended = true, nil
	return nil
}

// Detach tells writers that the reader's run has ended.
func (p *Pipe[T]) Detach(outcome error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.attached, p.wake = false, nil
	if outcome != nil {
		p.ended = fmt.Errorf("the dataflow has stopped: %w", outcome)
	}
	p.changed.notify()
}

// Take swaps what is waiting for a used load. If that is nothing and the pipe
// is open, wake is called when there is more.
func (p *Pipe[T]) Take(load *Load[T], wake func()) (closed bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	*load, p.waiting = p.waiting, Load[T]{load.Records[:0], load.Marks[:0]}
	if len(load.Records)+len(load.Marks) == 0 {
		p.wake = wake
	}
	p.changed.notify()
	return p.closed
}
