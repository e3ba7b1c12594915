package windows

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dfgen/dfgen/generated_test/eventtime"
	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestAWindowClosesExactlyWhenTheWatermarkReachesItsEnd(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		feed, out := new(flow.Feed[event]), make(chan string, 99)
		run := on.Start(Prompt(feed, out))
		harness.Must(t, feed.Send(t.Context(), event{At: 5}))
		for _, step := range []struct {
			watermark time.Duration
			closed    []string
		}{{9, nil}, {10, []string{"tumbling"}}, {19, nil}, {20, []string{"sliding"}}, {34, nil}, {35, []string{"session"}}} {
			harness.Must(t, feed.AdvanceTo(eventtime.Stamp(step.watermark, 0)[0].At))
			var closed []string
			for synctest.Wait(); len(out) > 0; {
				closed = append(closed, <-out)
			}
			harness.Equal(t, "closed at "+step.watermark.String(), closed, step.closed)
		}
		run.Cancel()
	})
}

func TestNaNIsOneKey(t *testing.T) {
	two := int64(2)
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[int64]{}
		on.Run(NaNKeys(eventtime.Deal([]event{{At: 1}, {At: 2}}), got.Named))
		harness.Each(t, harness.AnyOrder, got, map[string][]fixture.Timed[int64]{
			"tumbling": eventtime.Stamp(9, two), "sessions": eventtime.Stamp(11, two),
			"sliding": slices.Concat(eventtime.Stamp(4, two), eventtime.Stamp(9, two)),
			"scan":    slices.Concat(eventtime.Stamp[int64](1, 1), eventtime.Stamp(2, two)),
		})
	})
}

func TestWindowsShareNoPartOfAForeignAccumulator(t *testing.T) {
	var want []fixture.Timed[result]
	for key := range 5 {
		for _, w := range fixed(40, 10)(slices.DeleteFunc(inTimeOrder(events), func(e event) bool { return e.Key != key })) {
			want = append(want, w.result("sum", key, plain.Sum(w.ids()))...)
		}
	}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var got fixture.Output[result]
		on.Run(Foreign(eventtime.Deal(events), got.Add))
		harness.AnyOrder(t, "sums", got, want)
	})
}

func TestReduceGivesThePointerThatItChose(t *testing.T) {
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		records := []*event{{ID: 1, At: 1}, {ID: 2, At: 6}}
		var places []int
		on.Run(Chosen(records, func(e *event) { places = append(places, slices.Index(records, e)) }))
		harness.Equal(t, "places", slices.Sorted(slices.Values(places)), []int{0, 1, 1})
	})
}

func TestRecordsThatFailAreInNoWindow(t *testing.T) {
	sums := slices.Concat(eventtime.Stamp(4, 2), eventtime.Stamp(9, 2))
	// A fold is tried, and so fails, in each of a record's windows.
	perWindow := slices.Concat(eventtime.Stamp(4, 3), eventtime.Stamp(9, 3), eventtime.Stamp(104, 5), eventtime.Stamp(109, 5))
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[int]{}
		on.Run(Failing(eventtime.Deal([]event{{ID: 2, At: 1}, {ID: 3, At: 2}, {ID: 5, At: 101}}), got.Named))
		harness.Each(t, harness.AnyOrder, got, map[string][]fixture.Timed[int]{
			"sum": sums, "sum failed": slices.Concat(eventtime.Stamp(2, 3), eventtime.Stamp(101, 5)),
			"fold": sums, "fold failed": perWindow, "merging fold": sums, "merging fold failed": perWindow,
		})
	})
}
