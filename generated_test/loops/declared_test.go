package loops

import (
	"slices"
	"testing"
	"testing/synctest"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestDeclaredTime(t *testing.T) {
	var input, early, late, looping timed
	for _, r := range fixture.Numbers(30) {
		system, event, n := uint64(r.Record%3), uint64(r.Record/3%3), r.Record/9%12
		record := fixture.At(flow.At(system, event), n)
		input = append(input, record...)
		if system <= 1 && event <= 1 {
			early = append(early, fixture.At(flow.At(1, 1), n)...)
		} else {
			late = append(late, record...)
		}
		looping = slices.Concat(looping, fixture.At(flow.At(system, event, 0), n), fixture.At(flow.At(system, event, 1), n))
	}
	want := wanted{
		"sum": sums(input), "sum over epoch": perScope(input, 1, runningSums), "sum over all": runningSums(input),
		"distinct over all":   plain.FirstSightings(input),
		"feedback":            plain.Move(input, func(at flow.Time, _ int) flow.Time { return flow.At(at.Epoch(), at.Coord(1)+1) }),
		"delayed to an epoch": sums(plain.Move(input, func(at flow.Time, _ int) flow.Time { return flow.At(5, at.Coord(1)) })),
		"delayed to a time":   early, "not before that time": late,
		"in a loop": perScope(looping, 2, runningSums), "after a loop": sums(leave(looping, 2)),
	}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[int]{}
		var pairs fixture.Output[pair]
		on.Run(Bitemporal(numbers{Records: input}, got.Named, pairs.Add))
		harness.Each(t, harness.AnyOrder, got, want)
		harness.AnyOrder(t, "join", pairs, selfJoin(input))
	})
}

func TestFrontierIsAnAntichain(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		left, right, probe := new(flow.Feed[int]), new(flow.Feed[int]), new(flow.Probe)
		var got fixture.Output[int]
		run := on.Start(Watched(left, right, got.Add, probe))
		for _, step := range []struct {
			feed *flow.Feed[int]
			at   flow.Time
		}{{left, flow.At(1, 0)}, {left, flow.At(2, 0)}, {right, flow.At(0, 1)}, {right, flow.At(0, 2)}} {
			harness.Must(t, step.feed.AdvanceTo(step.at))
			harness.Must(t, step.feed.Send(t.Context(), 7))
		}
		synctest.Wait()
		harness.AnyOrder(t, "sums so far", got, slices.Concat(fixture.At(flow.At(1, 0), 7), fixture.At(flow.At(0, 1), 7)))
		for at, want := range map[flow.Time]bool{flow.At(1, 1): true, flow.At(2, 0): false, flow.At(0, 2): false, flow.At(1, 2): false} {
			harness.Equal(t, at.String()+" is complete", probe.Complete(at), want)
		}
		harness.Says(t, left.AdvanceTo(flow.At(1, 5)), "cannot go back")
		left.Close()
		right.Close()
		run.Finish()
		harness.Equal(t, "sums in the end", len(got), 4)
	})
}

func TestCycleThroughEpochs(t *testing.T) {
	input := slices.Concat(fixture.In(0, 1, 2), fixture.In(2, 10), fixture.In(6, 100))
	harness.Gives(t, AcrossEpochs, input, slices.Concat(
		fixture.In(0, 3), fixture.In(1, 3), fixture.In(2, 13), fixture.In(3, 13), fixture.In(6, 100)))
}
