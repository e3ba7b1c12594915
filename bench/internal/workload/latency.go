package workload

import (
	"slices"
	"time"
)

// The parameters of latency.
const (
	PacedEpoch    = 1_000 // Records in an epoch.
	PacedKeys     = 100
	UnpacedEpochs = 20_000
	// PacedDelay is the time that the workers have to start before the first record is due.
	PacedDelay = 10 * time.Millisecond
)

// PacedEpochs gives the length of a run: half a second's records, if there is a rate.
func PacedEpochs(rate uint64) uint64 {
	if rate == 0 {
		return UnpacedEpochs
	}
	return max(rate/2/PacedEpoch, 1)
}

// Latency is the part of a [Report] that only a run with a rate has. It is in seconds.
type Latency struct {
	Median float64 `json:"median,omitempty"`
	P99    float64 `json:"p99,omitempty"`
}

// Percentiles sums up the epochs' delays, without the first tenth, which warms the program up.
func Percentiles(delays []time.Duration) Latency {
	sorted := slices.Sorted(slices.Values(delays[len(delays)/10:]))
	return Latency{sorted[len(sorted)/2].Seconds(), sorted[len(sorted)*99/100].Seconds()}
}
