package windows

import (
	"slices"
	"testing"

	"github.com/dfgen/dfgen/generated_test/eventtime"
	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
)

// wanted is the numbers that each sink should get.
type wanted map[string][]fixture.Timed[int]

func (all wanted) add(name string, w window, numbers ...int) {
	all[name] = append(all[name], eventtime.Stamp(w.end-1, numbers...)...)
}

func only(events []event, keep func(event) bool) []event {
	return slices.DeleteFunc(inTimeOrder(events), func(e event) bool { return !keep(e) })
}

func isEven(e event) bool { return e.ID%2 == 0 }

func TestEveryBuiltInOperatorReadsSessions(t *testing.T) {
	const gap = 9
	want := wanted{}
	for _, w := range sessions(gap)(inTimeOrder(events)) {
		want.add("top of all", w, slices.Max(w.ids()))
	}
	for key := range 5 {
		own := only(events, func(e event) bool { return e.Key == key })
		for _, w := range sessions(gap)(own) {
			ids, odd := w.ids(), only(w.events, func(e event) bool { return !isEven(e) })
			want.add("top", w, ids[max(len(ids)-2, 0):]...)
			want.add("sort", w, ids...)
			want.add("distinct", w, key)
			for _, left := range only(w.events, isEven) {
				if len(odd) == 0 {
					want.add("left", w, left.ID)
				}
				for _, right := range odd {
					want.add("join", w, 1000*left.ID+right.ID)
				}
			}
			for _, e := range odd {
				want["failed"] = append(want["failed"], eventtime.Stamp(e.At, e.ID)...)
			}
		}
		for _, w := range sessions(gap)(only(own, isEven)) {
			want.add("fold", w, plain.Sum(w.ids()))
		}
	}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[int]{}
		on.Run(SessionReaders(eventtime.Deal(events), gap, got.Named))
		harness.Each(t, harness.AnyOrder, got, want)
	})
}

func TestWindowsInALoopAndBeforeACustomOperator(t *testing.T) {
	want := wanted{}
	for _, round := range [][]event{inTimeOrder(events), only(events, isEven)} {
		for name, windows := range map[string]windowing{"tumbling": fixed(10, 10), "sliding": fixed(10, 4)} {
			for _, w := range windows(round) {
				want.add(name, w, len(w.events))
			}
		}
	}
	for _, w := range fixed(10, 4)(inTimeOrder(events)) {
		want.add("custom", w, w.ids()...)
	}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[int]{}
		on.Run(EachRound(eventtime.Deal(events), got.Named))
		harness.Each(t, harness.AnyOrder, got, want)
	})
}
