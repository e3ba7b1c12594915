package eventtime

import (
	"slices"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
)

// lives divides each key's events, in time order, wherever it is silent for a time to live.
func lives(events []Event, ttl time.Duration) (all [][]Event) {
	current := map[int]int{}
	for _, e := range inTimeOrder(events) {
		if i, known := current[e.Key]; !known || e.At-all[i][len(all[i])-1].At >= ttl {
			current[e.Key], all = len(all), append(all, nil)
		}
		all[current[e.Key]] = append(all[current[e.Key]], e)
	}
	return all
}

// changes gives the value of each life so far, at each time that changes it.
func changes(lives [][]Event, value func([]Event) int) (results []fixture.Timed[seen]) {
	for _, life := range lives {
		last := -1
		for i, e := range life {
			if now := value(life[:i+1]); now != last && (i+1 == len(life) || life[i+1].At > e.At) {
				results, last = append(results, Stamp(e.At, seen{e.Key, now})...), now
			}
		}
	}
	return results
}

func TestAggregatesForgetSilentKeys(t *testing.T) {
	events := Jumbled(7, 300)
	var keyless []Event
	var failed []fixture.Timed[seen]
	for _, e := range events {
		if keyless = append(keyless, Event{At: e.At}); e.ID%2 == 1 {
			failed = append(failed, Stamp(e.At, seen{Key: e.Key})...)
		}
	}
	count := func(life []Event) int { return len(life) }
	for _, ttl := range []time.Duration{1, 9} {
		keyed := lives(events, ttl)
		want := map[string][]fixture.Timed[seen]{
			"count": changes(keyed, count), "set": changes(keyed, count), "no key": changes(lives(keyless, ttl), count), "failed": failed,
			"max": changes(keyed, func(life []Event) int {
				return slices.MaxFunc(life, func(a, b Event) int { return a.ID%3 - b.ID%3 }).ID % 3
			}),
		}
		harness.Everywhere(t, func(t *testing.T, on harness.Env) {
			got := fixture.Outputs[seen]{}
			on.Run(ExpiringTotals(Deal(events), ttl, got.Named))
			harness.Each(t, harness.AnyOrder, got, want)
		})
	}
}

func TestDistinctForgetsAKeyAfterItPassed(t *testing.T) {
	events := Jumbled(8, 300)
	var want []fixture.Timed[int]
	passed := map[int]time.Duration{}
	for _, e := range inTimeOrder(events) {
		if last, known := passed[e.Key]; !known || e.At-last >= 9 {
			want, passed[e.Key] = append(want, Stamp(e.At, e.Key)...), e.At
		}
	}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[int]{}
		on.Run(ExpiringDistinct(Deal(events), 9, got.Named))
		harness.Each(t, harness.AnyOrder, got, map[string][]fixture.Timed[int]{"by key": want, "by value": want, "in a loop": want})
	})
}

func TestKeysAreForgottenInALoop(t *testing.T) {
	events := Jumbled(11, 200)
	var thrice []Event
	for _, e := range events {
		thrice = append(thrice, e, e, e)
	}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var got fixture.Output[seen]
		on.Run(ExpiringRounds(Deal(events), 9, got.Add))
		harness.AnyOrder(t, "counts", got, scanned(thrice, 9))
	})
}

func TestARowWithoutEventTimeLastsUntilItIsReplaced(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[int]{}
		asked := []Event{{Key: 1, At: -50}, {Key: 1, At: 12}, {Key: 1, At: 15}, {Key: 2, At: 99}}
		on.Run(ExpiringLookup(asked, []Event{{ID: 10, Key: 1}, {ID: 20, Key: 2}}, []Event{{ID: 11, Key: 1, At: 10}}, 5, got.Named))
		harness.Each(t, harness.AnyOrder, got, map[string][]fixture.Timed[int]{
			"found": slices.Concat(Stamp(-50, 10), Stamp(12, 11), Stamp(99, 20)), "missed": Stamp(15, 1),
		})
	})
}

func TestJoinForgetsSilentKeys(t *testing.T) {
	const each, ttl = 200, 5
	left, right := Jumbled(9, each), Jumbled(10, each)
	for i := range right {
		right[i].ID += each
	}
	var want []fixture.Timed[pair]
	alone := map[string][]fixture.Timed[Event]{}
	for _, life := range lives(slices.Concat(left, right), ttl) {
		sides := map[string][]Event{}
		for _, e := range life {
			side := []string{"left", "right"}[e.ID/each]
			sides[side] = append(sides[side], e)
		}
		for _, l := range sides["left"] {
			for _, r := range sides["right"] {
				want = append(want, Stamp(max(l.At, r.At), pair{Key: l.Key, Left: l, Right: r})...)
			}
		}
		for side, events := range sides {
			if len(sides) == 1 {
				alone[side] = append(alone[side], Stamp(life[len(life)-1].At+ttl-1, events...)...)
			}
		}
	}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var pairs fixture.Output[pair]
		unmatched := fixture.Outputs[Event]{}
		on.Run(ExpiringJoin(Deal(left), Deal(right), ttl, pairs.Add, unmatched.Named))
		harness.AnyOrder(t, "pairs", pairs, want)
		harness.Each(t, harness.AnyOrder, unmatched, alone)
	})
}
