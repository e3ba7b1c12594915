package flow

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dfgen/dfgen/runtime/lattice"
)

// Time is a record's logical time: the epoch, or the coordinates that the
// dataflow declares, and then one round for each enclosing loop. It is
// comparable. The zero value is epoch 0.
type Time lattice.Scoped

// Unsorted is the lateness of an input whose records may come in any order. None
// is late, and no time is complete until the input ends.
const Unsorted time.Duration = math.MaxInt64

// At builds a time from its coordinates, outermost first. There can be six. It
// panics if one after the second is 2³¹ or more.
func At(coords ...uint64) Time { return Time(lattice.Of(coords...).In(max(len(coords), 1))) }

func (t Time) coords() lattice.Time { return lattice.Scoped(t).Time() }

// Len gives the number of coordinates.
func (t Time) Len() int { return lattice.Scoped(t).Depth() }

// Coord gives coordinate i, counting from the outermost. It panics if there is none.
func (t Time) Coord(i int) uint64 {
	if i < 0 || i >= t.Len() {
		panic(fmt.Sprintf("time %v has no coordinate %d", t, i))
	}
	return t.coords().Coord(i)
}

// Epoch gives the first coordinate.
func (t Time) Epoch() uint64 { return t.coords().Epoch() }

// Round gives the innermost coordinate.
func (t Time) Round() uint64 { return lattice.Scoped(t).Innermost() }

// Add gives t with n added to its innermost coordinate. It panics if that overflows.
func (t Time) Add(n uint64) Time { return Time(lattice.Scoped(t).Add(n)) }

// Wall gives the epoch as an instant, in UTC. It has a meaning only where the
// epoch was set from a [time.Time].
func (t Time) Wall() time.Time { return lattice.Wall(t.Epoch()) }

// LessEq reports whether no coordinate of t is greater than u's. Two times can
// be unordered either way.
func (t Time) LessEq(u Time) bool { return t.coords().LessEq(u.coords()) }

// String gives "3" or "(3, 1)".
func (t Time) String() string { return lattice.Scoped(t).String() }

// Text is String, but with eventTime it shows the epoch as an instant, if it is past the start.
func (t Time) Text(eventTime bool) string {
	text := t.String()
	if !eventTime || t.Epoch() == 0 {
		return text
	}
	return strings.Replace(text, strconv.FormatUint(t.Epoch(), 10), t.Wall().Format(time.RFC3339Nano), 1)
}
