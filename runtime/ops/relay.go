package ops

import (
	"context"
	"math"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/internal/handle"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// relay carries the calls of a body that may block to its input, in a ring with a slot for each.
// Any call may be the last for a while, so each is published, with one atomic store and no lock.
//
// A checkpoint cannot wait for a call to end, and the body is ahead of what the input has sent.
// So a slot also has the cursor after its call, in bytes that are reused.
type relay[T any] struct {
	begin   func(*handle.Control) // starts the writer, until it has been called
	records []T
	signals []handle.Signal
	remarks []remark // nil until a call has one
	cursors [][]byte // nil without checkpoints
	cursor  cursor   // likewise
	wake    func()
	moved   chan struct{} // tells the writer that read or asked has changed
	_       margin

	written atomic.Uint64
	room    uint64 // the writer may fill the slots before this one
	_       margin

	asked atomic.Uint64 // where the reader last found nothing
	_     margin

	read      atomic.Uint64
	passed    []byte       // the cursor before that slot
	advancing uint64       // the slot whose advance was last passed on, which comes before its record
	before    lattice.Time // the body's time before that
	_         margin
}

// remark is what goes with a call's signal.
type remark struct {
	at  lattice.Time
	err error
	// caughtUp is when the body said so. After staleAfter, that says nothing of its source.
	caughtUp time.Time
}

const staleAfter = time.Second

// A ring has the most slots that its records fit in relayBytes, within these limits.
const (
	leastSlots = 1 << 6
	mostSlots  = 1 << 11
	relayBytes = 1 << 18
)

func (r *relay[T]) open(wake func()) {
	slots := uintptr(mostSlots)
	for slots > leastSlots && slots*unsafe.Sizeof(r.records[0]) > relayBytes {
		slots /= 2
	}
	r.records, r.signals = make([]T, slots), make([]handle.Signal, slots)
	if r.cursor != nil {
		r.cursors = make([][]byte, slots)
	}
	r.wake, r.moved, r.advancing = wake, make(chan struct{}, 1), math.MaxUint64
	r.asked.Store(math.MaxUint64)
}

func (r *relay[T]) slot(call uint64) int { return int(call) & (len(r.records) - 1) }

// reserve waits for room for the next call, and gives its slot.
func (r *relay[T]) reserve(ctx context.Context) (int, error) {
	call := r.written.Load()
	for call == r.room {
		if r.room = r.read.Load() + uint64(len(r.records)); call == r.room {
			if _, open := receive(ctx, r.moved); !open {
				return 0, ctx.Err()
			}
		}
	}
	return r.slot(call), nil
}

func (r *relay[T]) remark(slot int, c *handle.Control) {
	if r.remarks == nil {
		r.remarks = make([]remark, len(r.records))
	}
	if r.remarks[slot] = (remark{at: c.At, err: c.Err}); c.Signal&handle.CaughtUp != 0 {
		r.remarks[slot].caughtUp = time.Now()
	}
}

func (r *relay[T]) publish() {
	if call := r.written.Add(1) - 1; r.asked.Load() == call {
		r.wake()
	}
}

// awaitDemand returns once the reader has dealt with everything and asked for more.
func (r *relay[T]) awaitDemand(ctx context.Context) error {
	for r.asked.Load() != r.written.Load() {
		if _, open := receive(ctx, r.moved); !open {
			return ctx.Err()
		}
	}
	return nil
}

func (r *relay[T]) Read(_ *engine.Node, c *handle.Control, buffer []T) []T {
	if begin := r.begin; begin != nil {
		r.begin = nil
		r.open(c.Wake)
		begin(c)
	}
	count := r.take(c, buffer)
	for count == 0 && c.Signal == 0 {
		// The writer looks at this after it publishes, so one of the two sees the other.
		read := r.read.Load()
		if r.asked.Store(read); r.written.Load() == read {
			c.Signal = handle.Starved
		} else {
			count = r.take(c, buffer)
		}
	}
	nudge(r.moved)
	return buffer[:count]
}

// take passes calls on until the buffer is full, or the input has a signal to act on.
func (r *relay[T]) take(c *handle.Control, buffer []T) (count int) {
	first, written := r.read.Load(), r.written.Load()
	next := first
	for next < written && count < len(buffer) && c.Signal&^handle.Advanced == 0 {
		slot := r.slot(next)
		signal := r.signals[slot]
		if signal == 0 && c.Signal != 0 {
			break // the record is at the new time
		}
		switch {
		case signal == 0:
			end, limit := slot, min(len(r.records), slot+int(written-next), slot+len(buffer)-count)
			for end < limit && r.signals[end] == 0 {
				end++
			}
			count += copy(buffer[count:], r.records[slot:end])
			next += uint64(end - slot)
		case signal&handle.Advanced != 0:
			r.advancing, r.before = next, c.At
			c.AdvanceTo(r.remarks[slot].at)
			r.signals[slot] &^= handle.Advanced
		default:
			if signal&handle.Rejected != 0 {
				c.Reject(r.remarks[slot].err)
				buffer[count] = r.records[slot]
				count++
			}
			if signal&handle.CaughtUp != 0 && time.Since(r.remarks[slot].caughtUp) > staleAfter {
				signal &^= handle.CaughtUp
			}
			c.Signal |= signal & (handle.Stopped | handle.CaughtUp)
			next++
		}
	}
	if next > first && r.cursors != nil {
		r.passed = append(r.passed[:0], r.cursors[r.slot(next-1)]...)
	}
	r.read.Store(next)
	return count
}

// keep has the relay carry a body's cursor, from where that now is.
func (r *relay[T]) keep(c cursor) (err error) {
	r.cursor = c
	r.passed, err = c.append(nil)
	return err
}

// describe gives a checkpoint the body as it was after the last call that the input has acted on.
func (r *relay[T]) describe(saved *savedSplit) {
	if saved.Cursor = r.passed; r.begin == nil && r.advancing == r.read.Load() {
		saved.Advanced = r.before
	}
}

// nudge fills a channel that has room for one, unless it is full.
func nudge(bell chan<- struct{}) {
	select {
	case bell <- struct{}{}:
	default:
	}
}
