package ops

import (
	"iter"
	"sync"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/internal/handle"
)

// A reader draws on one split. It gives at most len(buffer) records, in the
// buffer or not, all at the time that the split had before the call. What comes
// after them, it signals on the control. If that is Rejected, the last of them is
// the one.
type reader[T any] interface {
	Read(n *engine.Node, c *handle.Control, buffer []T) []T
}

type bodyReader[T any] struct {
	_       margin
	fill    Fill[T]
	carried bool // a call advanced, and its record is the first of the new time
	first   T
	_       margin
}

// carrier is a reader that is a bodyReader, or has one.
type carrier[T any] interface{ Body() *bodyReader[T] }

func (r *bodyReader[T]) Body() *bodyReader[T] { return r }

func (r *bodyReader[T]) Read(_ *engine.Node, c *handle.Control, buffer []T) []T {
	count := 0
	if r.carried {
		buffer[0], r.carried, count = r.first, false, 1
	}
	signalled := r.fill(handle.Cast[flow.Control](c), buffer[count:])
	if signalled == Filled {
		return buffer
	}
	if count += signalled; c.Signal == handle.Advanced {
		r.first, r.carried = buffer[count], true
	} else if c.Signal&handle.Rejected != 0 {
		count++
	}
	return buffer[:count]
}

type sliceReader[T any] struct {
	records []T
	next    int
}

func (r *sliceReader[T]) Read(_ *engine.Node, c *handle.Control, buffer []T) []T {
	records := r.records[r.next:min(len(r.records), r.next+len(buffer))]
	if r.next += len(records); r.next == len(r.records) {
		c.Signal = handle.Stopped
	}
	return records
}

// seqReader pulls a buffer at a time, so a record costs no switch of stacks.
type seqReader[T any] struct {
	records iter.Seq[T]
	buffer  []T
	count   int
	next    func() (struct{}, bool)
	stop    func()
}

func (r *seqReader[T]) Read(n *engine.Node, c *handle.Control, buffer []T) []T {
	if r.next == nil {
		r.next, r.stop = iter.Pull(func(full func(struct{}) bool) {
			// A panic is caught on this stack, where its trace is.
			n.Guard(func() { r.draw(full) })
		})
	}
	r.buffer, r.count = buffer, 0
	if _, more := r.next(); !more {
		n.Worker.CheckRun()
		c.Signal = handle.Stopped
	}
	return buffer[:r.count]
}

func (r *seqReader[T]) draw(full func(struct{}) bool) {
	for record := range r.records {
		r.buffer[r.count] = record
		if r.count++; r.count == len(r.buffer) && !full(struct{}{}) {
			return
		}
	}
}

func (r *seqReader[T]) end(error) error {
	if r.stop != nil {
		// Run's own goroutine may be locked to its thread, which Go forbids here.
		var stopping sync.WaitGroup
		stopping.Go(r.stop)
		stopping.Wait()
	}
	return nil
}

type feedReader[T any] struct {
	pipe         *handle.Pipe[T]
	load         handle.Load[T]
	record, mark int // how far the load has been read
}

func (r *feedReader[T]) Read(_ *engine.Node, c *handle.Control, buffer []T) []T {
	if r.record == len(r.load.Records) && r.mark == len(r.load.Marks) {
		closed := r.pipe.Take(&r.load, c.Wake)
		if r.record, r.mark = 0, 0; len(r.load.Records)+len(r.load.Marks) == 0 {
			if c.Signal = handle.Starved; closed {
				c.Signal = handle.Stopped
			}
			return nil
		}
	}
	start, end := r.record, min(len(r.load.Records), r.record+len(buffer))
	if r.mark < len(r.load.Marks) && r.load.Marks[r.mark].Index <= end {
		mark := &r.load.Marks[r.mark]
		end = mark.Index
		c.AdvanceTo(mark.At)
		r.mark++
	}
	r.record = end
	return r.load.Records[start:end]
}
