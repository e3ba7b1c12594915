package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dfgen/dfgen/runtime/flow"
)

const steps = `flight to Oslo reserved for trip 1
hotel in Oslo is busy
hotel in Oslo reserved for trip 1
flight to Oslo reserved for trip 2
hotel in Oslo is full
hotel in Oslo is full
hotel in Oslo is full
flight to Oslo cancelled for trip 2
flight to Oslo reserved for trip 2
hotel in Oslo is full
flight to Oslo cancelled for trip 2
flight to Oslo reserved for trip 3
cabin near Oslo reserved for trip 3
`

func TestAFailedTripLeavesItsSeatToTheNext(t *testing.T) {
	for _, workers := range []int{1, 2, 5} {
		var log strings.Builder
		outcomes, err := book(newAgency(&log), flow.Workers(workers))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(steps, log.String()); diff != "" {
			t.Errorf("%d workers (-want +got):\n%s", workers, diff)
		}
		if len(outcomes) != 3 || outcomes["trip 1"] != nil || !errors.Is(outcomes["trip 2"], errFull) || outcomes["trip 3"] != nil {
			t.Errorf("%d workers: the outcomes are %v", workers, outcomes)
		}
	}
}
