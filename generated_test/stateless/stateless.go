// Package stateless tests the operators that keep no state, and how streams connect them.
package stateless

import (
	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/runtime/flow"
)

//go:generate go tool dfgen

type (
	numbers = fixture.Script[int]
	results = fixture.Sinks[int]
)

// Placed is a record and the worker that had it.
type Placed struct{ N, Worker int }

// Where shows which worker each record is on.
type Where struct{}

// Data handles a record.
func (Where) Data(op *flow.Op, n int, placed *flow.Out[Placed]) { placed.Emit(Placed{n, op.Worker()}) }

// digits is a named slice, and countdown a sequence that is not an iter.Seq.
type digits []int

func countdown(n int) func(func(int) bool) {
	return func(yield func(int) bool) {
		for n > 0 && yield(n) {
			n--
		}
	}
}

// wide is larger than a batch's share of bytes.
type wide struct {
	padding [4096]int
	n       int
}
