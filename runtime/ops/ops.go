// Package ops has the stateful operators, and all else that runs once a batch
// or once a timestamp. Generated code supplies what runs once a record.
// Programs use package flow instead.
package ops

import (
	"errors"
	"fmt"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/internal/handle"
	"github.com/dfgen/dfgen/runtime/keyed"
)

// Dataflow gives the value that a generated function returns.
func Dataflow(graph *engine.Graph, define func(*engine.Run)) *flow.Dataflow {
	return handle.Cast[flow.Dataflow](engine.NewProgram(graph, engine.Defining(define)))
}

// Whole is the key of an aggregate that has none.
type Whole = struct{}

// WholeHash is its hash, which worker zero owns.
const WholeHash = keyed.WholeHash

// Ungrouped builds an entry for a stream that has no key.
func Ungrouped[V any](value V) keyed.Entry[Whole, V] { return keyed.Pair(WholeHash, Whole{}, value) }

// Integer is any type that can be a count or an epoch.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// AtLeast checks the value of an option, before the run starts.
func AtLeast[N Integer](run *engine.Run, site, option string, value N, least uint64) uint64 {
	if value < 0 || uint64(value) < least {
		run.Refuse(site, fmt.Errorf("%s is %v, and must be at least %d", option, value, least))
	}
	return uint64(value)
}

// Argument converts a pipeline's argument to its parameter's type, as a call does.
func Argument[T any](value T) T { return value }

// ErrLastRound is why a record cannot go round a loop again.
var ErrLastRound = errors.New("time cannot advance: its innermost coordinate is at its greatest value")
