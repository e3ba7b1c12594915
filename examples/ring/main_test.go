package main

import (
	"slices"
	"testing"

	"github.com/dfgen/dfgen/runtime/flow"
)

func TestCapabilityReachesTheHeadOneLater(t *testing.T) {
	type entry struct {
		Event string
		At    flow.Time
	}
	for _, at := range []uint64{0, 17, 1 << 40} {
		held, next := flow.At(at), flow.At(at+1)
		want := []entry{
			{"head holds a capability", held},
			{"head's frontier is", next},
			{"relay has the token", held},
			{"tail has the token", held},
			{"head has the token", next},
		}
		for _, workers := range []int{1, 2, 5} {
			var got []entry
			trace := func(event string, when flow.Time) { got = append(got, entry{event, when}) }
			if err := Ring(at, trace).Run(t.Context(), flow.Workers(workers)); err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%d workers: got %v, want %v", workers, got, want)
			}
		}
	}
}
