package arguments

import (
	"slices"
	"testing"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
	"github.com/dfgen/dfgen/runtime/flow"
)

func passes(r Reading) bool { return vet(r) == nil }

func TestFailedOutputs(t *testing.T) {
	good, bad := plain.Partition(readings, passes)
	each := plain.Map(good, level)
	sums, maxima := plain.Map(plain.Gather(each), plain.Sum), plain.Map(plain.Gather(each), slices.Max)
	want := map[string][]fixture.Timed[int]{
		"map": each, "blocking map": each, "inspect": each, "filter": each, "flatmap": each, "exchange": each, "sort": each,
		"key": sums, "sum": sums, "fold": sums, "merging fold": sums, "max": maxima, "top": maxima,
		"delay": plain.Map(plain.Move(good, atLevel), level),
	}
	failures := plain.Map(bad, func(r Reading) flow.Failed[Reading] { return flow.Failed[Reading]{Record: r, Err: vet(r)} })
	wantFailed := map[string][]fixture.Timed[flow.Failed[Reading]]{"sink": failures}
	for operator := range want {
		wantFailed[operator] = failures
	}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got, failed := fixture.Outputs[int]{}, fixture.Outputs[flow.Failed[Reading]]{}
		on.Run(Rejections(script, got.Named, failed.Named))
		harness.Each(t, harness.AnyOrder, got, want)
		harness.Each(t, harness.AnyOrder, failed, wantFailed)
		for _, output := range failed {
			for _, failure := range *output {
				harness.Wraps(t, failure.Record.Err, errRound)
			}
		}
	})
}

func TestKeyWhoseRecordsAllFailHasNoResult(t *testing.T) {
	want := plain.Map(plain.Gather(readings), func([]Reading) bool { return true })
	harness.Gives(t, FailedGroups, readings, want)
}

func TestFailingReduceLosesNothing(t *testing.T) {
	harness.Gives(t, FailedReductions, readings, plain.Map(plain.Gather(levels), plain.Sum))
}

func TestFailedRecordsCanGoRoundALoop(t *testing.T) { harness.Gives(t, Repairs, readings, levels) }

func TestLoneErrorFromMapIsARecord(t *testing.T) {
	harness.Gives(t, Verdicts, readings, plain.Map(readings, vet))
}
