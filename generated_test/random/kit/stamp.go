package kit

import "github.com/dfgen/dfgen/runtime/flow"

// Stamp is a time or an advance as plain numbers, outermost first and padded
// with zeros. The reference evaluator uses it, so that it shares no arithmetic
// with the runtime.
type Stamp [6]int

// StampOf converts a time. An event time becomes ticks since 1970.
func StampOf(t flow.Time) (s Stamp) {
	for i := range t.Len() {
		s[i] = int(t.Coord(i))
	}
	if ticks := t.Wall().UnixNano(); ticks >= 0 {
		s[0] = int(ticks)
	}
	return s
}

// Time gives the first coordinates as a time.
func (s Stamp) Time(coordinates int) flow.Time {
	coords := make([]uint64, coordinates)
	for i := range coords {
		coords[i] = uint64(s[i])
	}
	return flow.At(coords...)
}

// Plus adds each coordinate.
func (s Stamp) Plus(advance Stamp) Stamp {
	for i := range s {
		s[i] += advance[i]
	}
	return s
}

// Prefix sets all but the first n coordinates to zero.
func (s Stamp) Prefix(n int) Stamp {
	clear(s[n:])
	return s
}

// AtMost is the product order.
func (s Stamp) AtMost(other Stamp) bool {
	for i := range s {
		if s[i] > other[i] {
			return false
		}
	}
	return true
}

// Age is the sum of the coordinates, which every advance increases.
func (s Stamp) Age() (sum int) {
	for _, coordinate := range s {
		sum += coordinate
	}
	return sum
}

// Age is [Stamp.Age] for a time.
func Age(t flow.Time) int { return StampOf(t).Age() }

// Later adds an advance to a time.
func Later(t flow.Time, advance Stamp) flow.Time { return StampOf(t).Plus(advance).Time(t.Len()) }

// Event is a record at a time.
type Event struct {
	At  Stamp
	Rec Rec
}

// History is records with their times.
type History []Event

// SumUpTo adds up the records at or before a time.
func (h History) SumUpTo(at Stamp) (sum int) {
	for _, event := range h {
		if event.At.AtMost(at) {
			sum += 1 + event.Rec.B
		}
	}
	return sum
}

func (h *History) add(op *flow.Op, r Rec) { *h = append(*h, Event{StampOf(op.Time()), r}) }
