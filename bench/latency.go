package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/dfgen/dfgen/bench/internal/workload"
)

// loads are the percentages of full load at which latency is measured.
var loads = []int{10, 80}

const unpacedRow = "latency, whole run with no limit"

func medianRow(load int) string { return fmt.Sprintf("latency at %d%%, median", load) }
func tailRow(load int) string   { return fmt.Sprintf("latency at %d%%, p99", load) }

// underLoads offers every entrant the same rates. Full load is what the slowest managed unpaced.
func (h heat) underLoads(ctx context.Context, unpaced row, entrants []entrant, opts options) (rows []row, _ error) {
	var slowest float64
	for _, f := range unpaced.Figures {
		slowest = max(slowest, f.Seconds)
	}
	if slowest == 0 {
		return nil, nil
	}
	for _, load := range loads {
		rate := uint64(workload.UnpacedEpochs * workload.PacedEpoch / slowest * float64(load) / 100)
		h.argument, h.agreed = []string{strconv.FormatUint(rate, 10)}, new(agreement)
		samples, err := h.run(ctx, entrants, opts)
		if err != nil {
			return nil, err
		}
		middle := h.row(medianRow(load), entrants, samples, func(runs []sample) figure {
			return figure{Seconds: medianOf(runs, func(s sample) float64 { return s.Median })}
		})
		tail := h.row(tailRow(load), entrants, samples, func(runs []sample) figure {
			return figure{Seconds: medianOf(runs, func(s sample) float64 { return s.P99 })}
		})
		middle.Rate, tail.Rate = rate, rate
		rows = append(rows, middle, tail)
	}
	return rows, nil
}
