package windows

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/eventtime"
	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
	"github.com/dfgen/dfgen/runtime/flow"
)

var events = eventtime.Jumbled(7, 150)

// window has its events in time order.
type window struct {
	start, end time.Duration
	events     []event
}

// A windowing is given events in time order.
type windowing = func([]event) []window

func fixed(size, slide time.Duration) windowing {
	return func(events []event) (windows []window) {
		for start := ((events[0].At-size)/slide - 1) * slide; start <= events[len(events)-1].At; start += slide {
			inside := slices.DeleteFunc(slices.Clone(events), func(e event) bool { return e.At < start || e.At >= start+size })
			if len(inside) > 0 {
				windows = append(windows, window{start, start + size, inside})
			}
		}
		return windows
	}
}

func sessions(gap time.Duration) windowing {
	return func(events []event) (windows []window) {
		for i, e := range events {
			if i == 0 || e.At-events[i-1].At >= gap {
				windows = append(windows, window{start: e.At})
			}
			last := &windows[len(windows)-1]
			last.end, last.events = e.At+gap, append(last.events, e)
		}
		return windows
	}
}

func inTimeOrder(events []event) []event {
	return slices.SortedFunc(slices.Values(events), func(a, b event) int { return cmp.Compare(a.At, b.At) })
}

func (w window) ids() (ids []int) {
	for _, e := range w.events {
		ids = append(ids, e.ID)
	}
	slices.Sort(ids)
	return ids
}

func (w window) result(name string, key, value any) []fixture.Timed[result] {
	return eventtime.Stamp(w.end-1, named(name, flow.Windowed[any, any]{
		Start: eventtime.Instant(w.start), End: eventtime.Instant(w.end), Key: key, Value: value,
	}))
}

func aggregated(windows []window, key any) (results []fixture.Timed[result]) {
	for _, w := range windows {
		ids, bins := w.ids(), map[int]int{}
		for _, id := range ids {
			bins[id%4]++
		}
		var reduced event
		if reduced.ID = plain.Sum(ids); len(ids) == 1 {
			reduced = w.events[0]
		}
		for name, value := range map[string]any{
			"count": len(ids), "sum": plain.Sum(ids), "min": ids[0], "max": -ids[0],
			"reduce": reduced, "fold": plain.Sum(ids), "merging fold": bins,
		} {
			results = append(results, w.result(name, key, value)...)
		}
	}
	return results
}

func checkAggregates(t *testing.T, events []event, divide windowing, dataflow func(splits, fixture.Sinks[result]) *flow.Dataflow) {
	t.Helper()
	sorted, byKey := inTimeOrder(events), map[int][]event{}
	for _, e := range sorted {
		byKey[e.Key] = append(byKey[e.Key], e)
	}
	var keyed []fixture.Timed[result]
	for key, own := range byKey {
		keyed = append(keyed, aggregated(divide(own), key)...)
	}
	want := map[string][]fixture.Timed[result]{"no key": aggregated(divide(sorted), struct{}{}), "key first": keyed, "window first": keyed}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[result]{}
		on.Run(dataflow(eventtime.Deal(events), got.Named))
		harness.Each(t, harness.AnyOrder, got, want)
	})
}

func TestTumbling(t *testing.T) {
	for _, size := range []time.Duration{13, time.Hour} {
		checkAggregates(t, events, fixed(size, size), func(in splits, out fixture.Sinks[result]) *flow.Dataflow { return Tumbling(in, size, out) })
	}
}

func TestSliding(t *testing.T) {
	for _, shape := range [][2]time.Duration{{60, 20}, {50, 15}, {31, 30}, {90, 10}, {50, 6}} {
		t.Run(fmt.Sprint(shape), func(t *testing.T) {
			checkAggregates(t, events, fixed(shape[0], shape[1]), func(in splits, out fixture.Sinks[result]) *flow.Dataflow {
				return Sliding(in, shape[0], shape[1], out)
			})
		})
	}
}

func TestSessions(t *testing.T) {
	// The event at 9 comes after those that it bridges, and the one at 28 is exactly a gap after them.
	edges := []event{{ID: 1, At: 0}, {ID: 2, At: 18}, {ID: 3, At: 28}, {ID: 4, At: 9}}
	for _, test := range []struct {
		events []event
		gap    time.Duration
	}{{events, 8}, {events[:30], 1}, {edges, 10}} {
		checkAggregates(t, test.events, sessions(test.gap), func(in splits, out fixture.Sinks[result]) *flow.Dataflow { return Sessions(in, test.gap, out) })
	}
}

func TestPanesMergeInTimeOrder(t *testing.T) {
	var want []fixture.Timed[result]
	for _, w := range fixed(23, 4)(inTimeOrder(events)) {
		var times []time.Duration
		for _, e := range w.events {
			times = append(times, e.At)
		}
		want = append(want, w.result("trail", struct{}{}, times)...)
	}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var got fixture.Output[result]
		on.Run(Trails(eventtime.Deal(events), got.Add))
		harness.AnyOrder(t, "trails", got, want)
	})
}

func recordsOf(ids []int) map[string][]int {
	records, greatest, rests := map[string][]int{"sort": ids}, map[int]int{}, map[int]bool{}
	for _, id := range ids {
		greatest[id%2], rests[id%7] = id, true
		if id%2 == 0 && slices.Contains(ids, id+1) {
			records["join"] = append(records["join"], id)
		}
	}
	records["top"] = slices.Clone(ids[max(len(ids)-2, 0):])
	slices.Reverse(records["top"])
	records["top per key"], records["distinct"] = slices.Sorted(maps.Values(greatest)), slices.Sorted(maps.Keys(rests))
	return records
}

func TestDistinctTopSortAndJoin(t *testing.T) {
	for _, slide := range []time.Duration{25, 10} {
		want := map[string][]fixture.Timed[int]{}
		for _, w := range fixed(25, slide)(inTimeOrder(events)) {
			for name, records := range recordsOf(w.ids()) {
				want[name] = append(want[name], eventtime.Stamp(w.end-1, records...)...)
			}
		}
		harness.Everywhere(t, func(t *testing.T, on harness.Env) {
			got := fixture.Outputs[int]{}
			on.Run(Records(eventtime.Deal(events), 25, slide, got.Named))
			harness.Each(t, harness.InOrder, got, want)
		})
	}
}

func TestWindowsOfWindows(t *testing.T) {
	var want []fixture.Timed[result]
	for _, w := range fixed(50, 50)(inTimeOrder(events)) {
		want = append(want, w.result("count", struct{}{}, len(w.events))...)
	}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var got fixture.Output[result]
		on.Run(Rollup(events, got.Add))
		harness.AnyOrder(t, "counts", got, want)
	})
}

func TestImpossibleWindowsAreRefused(t *testing.T) {
	on, out := harness.With(t, 1), fixture.Outputs[int]{}.Named
	site := harness.Locate(t, "Records", "window(")
	site.Failed(t, on.Try(Records(nil, 0, 1, out)), "size is 0s")
	site.Failed(t, on.Try(Records(nil, 5, 0, out)), "slide is 0s")
	site.Failed(t, on.Try(Records(nil, 5, 6, out)), "would be lost")
	site.Failed(t, on.Try(Records(nil, 51*365*24*time.Hour, 1, out)), "50 years")
}
