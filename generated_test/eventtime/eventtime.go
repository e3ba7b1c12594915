// Package eventtime tests inputs with event time, and the operators that take records in time order.
package eventtime

import (
	"iter"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/lattice"
)

//go:generate go tool dfgen

// Event is a record with a time of its own, counted from 1970.
type Event struct {
	ID, Key int
	At      time.Duration
}

// When gives the event's instant.
func (e Event) When() time.Time { return Instant(e.At) }

// Instant gives the instant that is so long after 1970 began.
func Instant(at time.Duration) time.Time { return time.Unix(0, int64(at)).UTC() }

// Stamp puts records at an event time.
func Stamp[T any](at time.Duration, records ...T) []fixture.Timed[T] {
	epoch, _ := lattice.EpochOf(Instant(at))
	return fixture.At(flow.At(epoch), records...)
}

// Splits is an input of several sequences.
type Splits = []iter.Seq[Event]

// Disorder is the most that an event of [Jumbled] is behind an earlier one.
const Disorder = 20

// Jumbled gives events out of order, from before 1970 until after, with some long pauses.
// They are nanoseconds apart, so that many are on each side of every edge.
func Jumbled(seed uint64, n int) []Event {
	random, now := rand.New(rand.NewPCG(seed, 1)), time.Duration(-n)
	events := make([]Event, n)
	for i := range events {
		if now += time.Duration(random.IntN(4)); random.IntN(60) == 0 {
			now += 100
		}
		events[i] = Event{i, random.IntN(5), now - time.Duration(random.IntN(Disorder+1))}
	}
	return events
}

// Deal divides events among three splits.
func Deal(events []Event) (splits Splits) {
	hands := make([][]Event, 3)
	for i, e := range events {
		hands[i%3] = append(hands[i%3], e)
	}
	for _, hand := range hands {
		splits = append(splits, slices.Values(hand))
	}
	return splits
}

type pair = flow.Joined[int, Event, Event]

const (
	disorder  = Disorder * time.Nanosecond
	farBehind = 400 * time.Nanosecond
)

// seen is what a scan knew on reaching a record.
type seen struct{ Key, Before int }

func countUp(count *int, e Event) seen {
	*count++
	return seen{e.Key, *count - 1}
}

func parseInstant(text string) (time.Time, error) {
	at, err := time.ParseDuration(text)
	return Instant(at), err
}

func gather(ids *map[int]bool, e Event) {
	if *ids == nil {
		*ids = map[int]bool{}
	}
	(*ids)[e.ID] = true
}

// Pass is a custom operator that changes nothing.
type Pass struct{}

// In passes a record on.
func (*Pass) In(_ *flow.Op, e Event, out *flow.Out[Event]) { out.Emit(e) }
