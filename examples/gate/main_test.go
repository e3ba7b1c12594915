package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/runtime/flow"
)

// transcript gives every total, and only then every report.
func transcript(epochs [][]Reading, queries []string) string {
	var totals, reports []string
	passed, refused := map[string]int{}, map[string]int{}
	for epoch, readings := range epochs {
		sums := map[string]int{}
		for _, r := range readings {
			if r.Value > sensorLimit {
				refused[r.Sensor]++
				reports = append(reports, fmt.Sprintf("report %d %s: %d is over the limit\n", epoch, r.Sensor, r.Value))
			} else {
				passed[r.Sensor]++
				sums[r.Sensor] += r.Value
			}
		}
		for _, sensor := range slices.Sorted(maps.Keys(sums)) {
			totals = append(totals, fmt.Sprintf("total  %d %s: %d\n", epoch, sensor, sums[sensor]))
		}
	}
	for _, sensor := range queries {
		reports = append(reports, fmt.Sprintf("report 0 %s: %d passed, %d refused\n", sensor, passed[sensor], refused[sensor]))
	}
	slices.Sort(reports) // by epoch first, as each has one digit
	return strings.Join(append(totals, reports...), "")
}

func TestTotalsDoNotWaitForQueries(t *testing.T) {
	sensors := []string{"boiler", "fan", "pump", "valve", "unused"}
	random := rand.New(rand.NewPCG(1, 2))
	epochs := make([][]Reading, 10)
	for i := range epochs {
		for range random.IntN(20) {
			epochs[i] = append(epochs[i], Reading{sensors[random.IntN(len(sensors)-1)], random.IntN(sensorLimit + 20)})
		}
	}
	want := transcript(epochs, sensors)
	for _, workers := range []int{1, 2, 5} {
		var got strings.Builder
		if err := run(t.Context(), &got, epochs, sensors, flow.Workers(workers)); err != nil {
			t.Fatal(err)
		}
		if got.String() != want {
			t.Errorf("%d workers: got\n%swant\n%s", workers, &got, want)
		}
	}
}
