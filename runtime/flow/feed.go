package flow

import (
	"context"

	"github.com/dfgen/dfgen/runtime/internal/handle"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Feed is an input that the program pushes records into, from any goroutines.
// The zero value is ready, at epoch 0. One input of one run reads it.
type Feed[T any] struct {
	pipe handle.Pipe[T]
}

// Send adds records at the current epoch. It waits while 1,024 are unread, also
// before the run starts. It fails if ctx ends first, if the feed is closed, or
// if the run has failed; some of the records may have been sent by then.
func (f *Feed[T]) Send(ctx context.Context, records ...T) error { return f.pipe.Put(ctx, records...) }

// Advance puts later records at an epoch, which lets earlier epochs complete.
// Going back is an error, and changes nothing.
func (f *Feed[T]) Advance(epoch uint64) error {
	return f.pipe.Advance(func(at lattice.Time) lattice.Time { return at.WithEpoch(epoch) })
}

// AdvanceTo is Advance for a dataflow that declares its coordinates.
func (f *Feed[T]) AdvanceTo(t Time) error {
	return f.pipe.Advance(func(lattice.Time) lattice.Time { return t.coords() })
}

// Close ends the input, after the records already sent. It may be called again.
func (f *Feed[T]) Close() { f.pipe.Close() }
