package ops

import (
	"context"
	"iter"
	"sync"
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/internal/handle"
	"github.com/dfgen/dfgen/runtime/lattice"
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

type pipeReader[T any] struct {
	pipe         *handle.Pipe[T]
	begin        func(depth int) // starts the pipe's writer, if it is ours
	trail        *trail          // likewise
	wake         func()
	load         handle.Load[T]
	record, mark int // how far the load has been read
}

func (r *pipeReader[T]) Read(n *engine.Node, c *handle.Control, buffer []T) []T {
	if r.wake == nil {
		if r.wake = n.Wake; r.begin != nil {
			r.begin(n.Depth)
		}
	}
	if r.record == len(r.load.Records) && r.mark == len(r.load.Marks) {
		closed := r.pipe.Take(&r.load, r.wake)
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
		if end = mark.Index; mark.Err != nil {
			c.Reject(mark.Err)
		}
		c.AdvanceTo(mark.At)
		r.mark++
	}
	if r.record = end; r.trail != nil && r.trail.cursor != nil {
		r.trail.pass(end - start)
	}
	return r.load.Records[start:end]
}

// pump calls a body that may block, and writes what it gives to a pipe.
type pump[T any] struct {
	source *Source[T]
	next   func(context.Context, *flow.Control) T
	close  func() error
	pipe   handle.Pipe[T]
	trail  trail
}

func (p *pump[T]) start(depth int) {
	run, site := p.source.run, p.source.site
	c := &handle.Control{Depth: depth}
	if p.trail.cursor != nil {
		c.At = p.trail.pass(0).at
		p.pipe.StartAt(c.At)
	}
	run.Go(site, func() {
		if err := p.run(run.Context(), c); err != nil {
			run.Fail(site, err)
		}
	})
}

func (p *pump[T]) run(ctx context.Context, c *handle.Control) (err error) {
	for inEpoch := uint64(0); err == nil; c.Signal = 0 {
		record := p.next(ctx, handle.Cast[flow.Control](c))
		switch {
		case ctx.Err() != nil:
			return ctx.Err() // even if the body stopped: the input was cut short
		case c.Signal&handle.Failed != 0:
			return c.Err
		}
		if p.trail.cursor != nil {
			err = p.trail.note(c)
		}
		if err == nil && c.Signal&handle.Advanced != 0 {
			inEpoch, err = 0, p.pipe.Advance(func(lattice.Time) lattice.Time { return c.At })
		}
		if err == nil && c.HasRecord() {
			inEpoch++
			err = p.pipe.Put(ctx, record)
		} else if err == nil && c.Signal&handle.Rejected != 0 {
			err = p.pipe.Reject(ctx, record, c.Err)
		}
		if err == nil && c.Signal&handle.Stopped != 0 {
			return p.finish()
		}
		// An input that may pause must not read on past the start of an epoch.
		every := p.source.Every
		if err == nil && p.source.Ahead > 0 && (c.Signal&handle.Advanced != 0 || every > 0 && inEpoch%every == 0) {
			err = p.pipe.AwaitDemand(ctx)
		}
		if err == nil && c.Signal&handle.Idled != 0 {
			err = sleep(ctx, c.Pause)
		}
	}
	return err
}

func (p *pump[T]) finish() error {
	if p.close != nil {
		if err := p.close(); err != nil {
			return err
		}
	}
	p.pipe.Close()
	return nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
