package inputs

import (
	"errors"
	"slices"
	"testing"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

var errBroken = errors.New("broken")

func ignore(flow.Time, int) {}

// allHave checks that each of some number of sinks got the same records.
func allHave(t *testing.T, same harness.Comparison[int], got fixture.Outputs[int], sinks int, want []fixture.Timed[int]) {
	t.Helper()
	harness.Equal(t, "sinks", len(got), sinks)
	for kind, output := range got {
		same(t, kind, *output, want)
	}
}

func TestEveryKindGivesItsRecordsInOrder(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		for _, n := range []int{0, 1, 2, 300} {
			got := fixture.Outputs[int]{}
			on.Run(Kinds(n, got.Named))
			allHave(t, harness.InOrder, got, 16, fixture.In(0, fixture.Upto(n)...))
		}
	})
}

func TestEveryKindOfSplits(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		for _, n := range []int{0, 1, 300} {
			got := fixture.Outputs[int]{}
			on.Run(SplitKinds(n, got.Named))
			allHave(t, harness.AnyOrder, got, 9, fixture.In(0, slices.Repeat(fixture.Upto(n), 2)...))
		}
	})
}

func TestBodiesWrittenInPlace(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var got fixture.Output[int]
		on.Run(Written(new(3), got.Add))
		harness.InOrder(t, "records", got, fixture.In(0, 2, 1, 0))
	})
}

func TestEachRunStartsAfresh(t *testing.T) {
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[int]{}
		dataflow := Kinds(5, got.Named)
		harness.Equal(t, "arguments evaluated before Run", len(got), 0)
		for range 2 {
			on.Run(dataflow)
			allHave(t, harness.InOrder, got, 16, fixture.In(0, 0, 1, 2, 3, 4))
		}
	})
}

func TestBodyThatReturnsAnError(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		err := on.Try(FromFallible(func(*flow.Control) (int, error) { return 1, errBroken }, func(_ flow.Time, n int) {
			t.Errorf("the sink was given %d", n)
		}))
		harness.Locate(t, "FromFallible", "input(").Failed(t, err)
		harness.Wraps(t, err, errBroken)
	})
}

func TestSequenceIsToldWhenTheRunFails(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		ended := false
		endless := func(yield func(int) bool) {
			for n := 0; yield(n); n++ {
			}
			ended = true
		}
		harness.Wraps(t, on.Try(FromSequence(endless, func(int) error { return errBroken })), errBroken)
		harness.Equal(t, "the sequence returned", ended, true)
	})
}

func TestRecordFromAChannelDoesNotWaitForOthers(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		records, echoes := make(chan int), make(chan int)
		run := on.Start(FromChannel(records, echoes))
		for n := range 50 {
			records <- n
			harness.Equal(t, "echo", <-echoes, n)
		}
		close(records)
		run.Finish()
	})
}

func TestNilChannelAndNilFeedAreErrors(t *testing.T) {
	on := harness.With(t, 2)
	harness.Locate(t, "FromChannel", "input(").Failed(t, on.Try(FromChannel(nil, make(chan int))), "nil")
	harness.Locate(t, "FromFeed", "input(").Failed(t, on.Try(FromFeed(nil, ignore)), "nil")
}
