package main

import (
	"strings"
	"testing"

	"github.com/dfgen/dfgen/bench/internal/workload"
)

func TestGoalsAndMeans(t *testing.T) {
	r := results{Columns: []string{"dfgen", stock, tuned}}
	add := func(name string, workers int, stockSeconds, tunedSeconds, peak float64) {
		r.Rows = append(r.Rows, row{Name: name, Workers: workers, Figures: []figure{
			{Entrant: "dfgen", Seconds: 1, PeakMiB: peak}, {Entrant: stock, Seconds: stockSeconds, PeakMiB: 10}, {Entrant: tuned, Seconds: tunedSeconds},
		}})
	}
	for _, name := range dataWorkloads() {
		switch name {
		case workload.Chain:
			add(name, 1, 8, 1, 16)
		case workload.BFS:
			add(name, 1, 0.5, 0.001, 15)
		default:
			add(name, 1, 2, 1, 10)
			add(name, 2, 2, 1, 10)
		}
	}
	add(workload.BFSCustom, 1, 1, 1, 10)
	add(workload.Epochs, 1, 100, 1, 10)
	add(workload.Wide, 1, 100, 1, 10)
	add(workload.Barrier, 1, 15, 1, 10)
	add(workload.Barrier, 2, 15, 1, 10)
	report := r.markdown("")
	for _, want := range []string{
		"| `barrier`: 20x timely at 1 worker, 10x at 2 | **not met**: 15.0x | met: 15.0x |",
		"| Data: a geometric mean of 2x stock timely | met: 2.00x | not measured |",
		"| Data: a geometric mean of 1x tuned timely | met: 1.00x | not measured |",
		"| Data: none below 1x stock timely | **not met**: at worst 0.50x (missed by bfs) | not measured |",
		"| Peak memory: each at most 1.5x stock timely's | **not met**: at worst 1.60x (missed by chain) | not measured |",
		"| Keyed sums: each 2x a loop over Go's map | not measured | – |",
		"| data, geometric mean | 1 | – | (2.00x) | (1.00x) |",
	} {
		if !strings.Contains(report, want) {
			t.Errorf("no %q in:\n%s", want, report)
		}
	}
}
