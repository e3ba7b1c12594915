package ops

import (
	"slices"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Timed is a record with a time of its own, so that a batch can span times.
type Timed[T any] struct {
	At     lattice.Time
	Record T
}

// TimedOutlet is an outlet whose batches are at a lower bound on their records' times.
type TimedOutlet[T any] struct{ engine.Outlet[Timed[T]] }

func (o *TimedOutlet[T]) emit(at lattice.Time, record T) {
	o.Cover(at)
	*o.next(at) = record
}

// next adds a record at a time that the outlet covers, for the caller to fill in whole.
// Building a large one in place saves a copy that would stall the processor.
func (o *TimedOutlet[T]) next(at lattice.Time) *T {
	if len(o.Records) >= o.Size {
		o.Flush()
	}
	count := len(o.Records)
	if count == cap(o.Records) {
		o.Records = slices.Grow(o.Records, 1)
	}
	o.Records = o.Records[:count+1]
	slot := &o.Records[count]
	slot.At = at
	return &slot.Record
}

func (o *TimedOutlet[T]) emitEach(epoch uint64, records []T) {
	for _, record := range records {
		*o.next(lattice.Pair(epoch, 0)) = record
	}
}
