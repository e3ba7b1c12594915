package harness

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
	"github.com/dfgen/dfgen/runtime/flow"
)

// Comparison reports how some records differ from those wanted. Records are
// compared as printed, so that NaN equals NaN and errors are equal by message.
type Comparison[T any] = func(t *testing.T, what string, got, want []fixture.Timed[T])

// AnyOrder compares records as multisets.
func AnyOrder[T any](t *testing.T, what string, got, want []fixture.Timed[T]) {
	t.Helper()
	Equal(t, what, slices.Sorted(slices.Values(printed(got))), slices.Sorted(slices.Values(printed(want))))
}

// InOrder compares the sequence of records at each time.
func InOrder[T any](t *testing.T, what string, got, want []fixture.Timed[T]) {
	t.Helper()
	Equal(t, what, printed(plain.ByTime(got)), printed(plain.ByTime(want)))
}

func printed[T any](records []fixture.Timed[T]) []string {
	lines := make([]string, len(records))
	for i, r := range records {
		lines[i] = fmt.Sprintf("%v: %+v", r.At, r.Record)
	}
	return lines
}

// Equal reports the start of the difference between two values, if there is one.
func Equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		lines := strings.Split(cmp.Diff(want, got), "\n")
		t.Errorf("%s (-want +got):\n%s", what, strings.Join(lines[:min(len(lines), 30)], "\n"))
	}
}

// Each compares every named output with the records wanted under that name.
func Each[T any](t *testing.T, same Comparison[T], got fixture.Outputs[T], want map[string][]fixture.Timed[T]) {
	t.Helper()
	Equal(t, "the sinks' names", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	for name, output := range got {
		same(t, name, *output, want[name])
	}
}

// Gives checks everywhere that a dataflow turns an input into the records wanted, in any order.
func Gives[T, U any](t *testing.T, dataflow func(fixture.Script[T], fixture.Sink[U]) *flow.Dataflow, input []fixture.Timed[T], want []fixture.Timed[U]) {
	t.Helper()
	Everywhere(t, func(t *testing.T, on Env) {
		var got fixture.Output[U]
		on.Run(dataflow(fixture.Script[T]{Records: input}, got.Add))
		AnyOrder(t, "output", got, want)
	})
}

// GivesEach is Gives for a dataflow with named sinks.
func GivesEach[T, U any](t *testing.T, dataflow func(fixture.Script[T], fixture.Sinks[U]) *flow.Dataflow, input []fixture.Timed[T], same Comparison[U], want map[string][]fixture.Timed[U]) {
	t.Helper()
	Everywhere(t, func(t *testing.T, on Env) {
		got := fixture.Outputs[U]{}
		on.Run(dataflow(fixture.Script[T]{Records: input}, got.Named))
		Each(t, same, got, want)
	})
}
