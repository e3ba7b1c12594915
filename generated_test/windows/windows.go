// Package windows tests tumbling, sliding and session windows.
package windows

import (
	"errors"
	"fmt"
	"time"

	"github.com/dfgen/dfgen/generated_test/eventtime"
	"github.com/dfgen/dfgen/runtime/flow"
)

//go:generate go tool dfgen

type (
	event  = eventtime.Event
	splits = eventtime.Splits
	// result lets windows with any key and value share a sink.
	result = flow.Windowed[string, string]
)

const disorder = eventtime.Disorder * time.Nanosecond

func named[K comparable, V any](name string, w flow.Windowed[K, V]) result {
	return result{Start: w.Start, End: w.End, Key: fmt.Sprint(w.Key), Value: fmt.Sprint(name, " ", w.Value)}
}

func addIDs(a, b event) event { return event{ID: a.ID + b.ID} }

func addID(sum *int, e event) { *sum += e.ID }

// tally works in place, so a map that two windows shared would show.
type tally map[int]int

func (t *tally) add(e event) { t.merge(tally{e.ID % 4: 1}) }

func (t *tally) merge(other tally) {
	if *t == nil {
		*t = tally{}
	}
	for bin, count := range other {
		(*t)[bin] += count
	}
}

// trail is not commutative: it shows the order in which it was put together.
type trail []time.Duration

func (t *trail) add(at time.Duration) { *t = append(*t, at) }

func (t *trail) merge(other trail) { *t = append(*t, other...) }

func evenID(e event) (int, error) {
	if e.ID%2 == 1 {
		return 0, errors.New("odd")
	}
	return e.ID, nil
}

func addEvenID(sum *int, e event) error {
	id, err := evenID(e)
	*sum += id
	return err
}

// Arrivals is a custom operator that shows when it gets each record.
type Arrivals struct{}

// In gives a record's ID.
func (*Arrivals) In(_ *flow.Op, e event, out *flow.Out[int]) { out.Emit(e.ID) }
