package eventtime

import (
	"strconv"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
)

func TestAggregatesByInstant(t *testing.T) {
	// Instants with a key or two, then with many, then with few again. The last are 2⁶² ns apart.
	var events []Event
	for i := range 18_000 {
		if i < 600 || i > 17_400 {
			events = append(events, Event{i, i % 3 / 2, time.Duration(i - i*7%20)})
		} else {
			events = append(events, Event{i, i % 45, time.Duration(i / 50 * 50)})
		}
	}
	events = append(events, Event{1, 0, 18_000}, Event{2, 0, 18_000 + 1<<62})
	groups, sizes := map[Event][]int{}, map[time.Duration]int{}
	for _, e := range events {
		group := Event{Key: e.Key, At: e.At}
		groups[group] = append(groups[group], e.ID)
		sizes[e.At]++
	}
	want := map[string][]fixture.Timed[seen]{}
	for group, ids := range groups {
		sum := 0
		for _, id := range ids {
			sum += id
		}
		want["sum"] = append(want["sum"], Stamp(group.At, seen{group.Key, sum})...)
		want["min"] = append(want["min"], Stamp(group.At, seen{len(strconv.Itoa(group.Key)), ids[0]})...)
	}
	for at, size := range sizes {
		want["fold"] = append(want["fold"], Stamp(at, seen{0, size})...)
	}
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[seen]{}
		on.Run(AtInstants(Deal(events), got.Named))
		harness.Each(t, harness.AnyOrder, got, want)
	})
}

func TestFilterAfterLookup(t *testing.T) {
	events, rows := Jumbled(7, 300), []Event{{ID: 50}, {ID: 0, Key: 1}, {ID: 250, Key: 2}}
	var want []fixture.Timed[int]
	for _, e := range events {
		if e.Key < len(rows) && (e.ID < rows[e.Key].ID || e.Key == 1) && (e.ID <= 200 || e.At <= 0) {
			want = append(want, Stamp(e.At, e.ID)...)
		}
	}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[int]{}
		on.Run(Filtered(Deal(events), rows, 200, got.Named("passed")))
		harness.Each(t, harness.AnyOrder, got, map[string][]fixture.Timed[int]{"passed": want})
	})
}
