// Package aggregates tests the operators that keep state, outside loops.
package aggregates

import (
	"slices"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/runtime/flow"
)

//go:generate go tool dfgen

type (
	numbers = fixture.Script[int]
	byKey   = flow.Keyed[int, int]
	pair    = flow.Joined[int, int, int]
)

func lastDigit(n int) int { return n % 10 }

func plus(a, b int) int { return a + b }

func addTo(sum *int, n int) { *sum += n }

// set keeps its members sorted, so that it does not depend on their order of arrival.
type set []int

// add works in place, as a user's fold may.
func (s *set) add(n int) {
	if i, found := slices.BinarySearch(*s, n); !found {
		*s = slices.Insert(*s, i, n)
	}
}

func (s *set) union(other set) {
	for _, n := range other {
		s.add(n)
	}
}

// histogram has its map and its pointer behind unexported fields.
type histogram struct {
	bins  map[int]int
	total *int
}

func (h *histogram) addMany(bin, count int) {
	if h.bins == nil {
		h.bins, h.total = map[int]int{}, new(int)
	}
	h.bins[bin] += count
	*h.total += count
}

func (h *histogram) add(n int) { h.addMany(lastDigit(n), 1) }

func (h *histogram) merge(other histogram) {
	for bin, count := range other.bins {
		h.addMany(bin, count)
	}
}

type (
	label string
	point struct {
		X, y int8
		_    int16
		name string
	}
	nested struct {
		at     point
		weight [2]float32
		tag    any
	}
)

// places gives keys that are pointers. All that they point to are equal.
var places [10]int

// Entry has fields of every kind that top and sort break ties by, or skip.
type Entry struct {
	Score int
	Notes []string
	Team  string
	When  time.Time
	Place struct{ Row, seat uint8 }
	Marks [2]float64
}

// Mixed is ordered by its first field that has an order.
type Mixed struct {
	_    int
	Tag  *int
	Int  int64
	Text string
	Real float64
	When time.Time
}
