package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/bench/internal/workload"
)

// goal is a bound on a figure, or on the worst of several.
type goal struct {
	text   string
	bounds [2]float64 // At 1 worker and at 2; 0 if there is none.
	atMost bool
	over   []string // The rows that must each keep the bound.
	unit   string
	value  func(r results, row string, workers int) float64 // NaN if it was not measured.
}

func speedGoal(text string, one, two float64, peer string, over ...string) goal {
	return goal{text: text, bounds: [2]float64{one, two}, over: over, unit: "x",
		value: func(r results, row string, workers int) float64 { return r.speedUp(row, workers, peer) }}
}

func meanGoal(text string, bound float64, peer string) goal {
	return goal{text: text, bounds: [2]float64{bound, bound}, over: []string{meanName}, unit: "x",
		value: func(r results, _ string, workers int) float64 { return r.meanSpeedUp(workers, peer) }}
}

func costGoal(text string, one, two float64, unit string, value func(results, string, int) float64, over ...string) goal {
	return goal{text: text, bounds: [2]float64{one, two}, atMost: true, over: over, unit: unit, value: value}
}

func goals() []goal {
	withTimely := append([]string{workload.Barrier, workload.Epochs, workload.Wide}, dataWorkloads()...)
	perThousand := func(n float64) func(results, string, int) float64 {
		return func(r results, row string, workers int) float64 {
			return quotient(r.base(row, workers).Allocations, n/1000)
		}
	}
	return []goal{
		speedGoal("`barrier`: 20x timely at 1 worker, 10x at 2", 20, 10, stock, workload.Barrier),
		speedGoal("`epochs`: the same", 20, 10, stock, workload.Epochs),
		speedGoal("`wide`: the same", 20, 10, stock, workload.Wide),
		meanGoal("Data: a geometric mean of 2x stock timely", 2, stock),
		speedGoal("Data: none below 1x stock timely", 1, 1, stock, dataWorkloads()...),
		meanGoal("Data: a geometric mean of 1x tuned timely", 1, tuned),
		speedGoal("`chain`: 2x oneTBB", 2, 2, tbb, workload.Chain),
		speedGoal("`chain`: 100x goroutines and channels", 100, 100, goChannels, chainPart),
		speedGoal("Keyed sums: each 2x a loop over Go's map", 2, 0, goLoop,
			workload.KeyedSmall, workload.KeyedLarge, workload.KeyedInt, workload.KeyedString, workload.KeyedStruct),
		costGoal("`chain`: at most 1.25x a plain loop's time", 1.25, 0, "x", func(r results, row string, workers int) float64 {
			return 1 / r.speedUp(row, workers, goLoop)
		}, workload.Chain),
		speedGoal("Latency: a 99th percentile 2x below stock timely's", 2, 2, stock, tailRow(loads[0]), tailRow(loads[1])),
		costGoal("No allocation per record: at most 0.01 for 1,000 in `chain`", 0.01, 0.01, "", perThousand(workload.ChainRecords), workload.Chain),
		costGoal("No allocation per epoch: at most 10 for 1,000 in `epochs`", 10, 10, "", perThousand(workload.EpochCount), workload.Epochs),
		costGoal("Peak memory: each at most 1.5x stock timely's", 1.5, 1.5, "x", func(r results, row string, workers int) float64 {
			return quotient(r.base(row, workers).PeakMiB, r.figure(row, workers, stock).PeakMiB)
		}, withTimely...),
		costGoal("Flat memory: `chain` at most 1.25x `"+chainPart+"`", 1.25, 1.25, "x", func(r results, row string, workers int) float64 {
			return quotient(r.base(row, workers).PeakMiB, r.base(chainPart, workers).PeakMiB)
		}, workload.Chain),
	}
}

func (r results) goalTable() []string {
	lines := []string{"", "### Goals", "", line("Goal", "1 worker", "2 workers"), line("---", "---", "---")}
	for _, g := range goals() {
		lines = append(lines, line(g.text, g.verdict(r, 1), g.verdict(r, 2)))
	}
	return append(lines, "", "`go run ./recovery` measures the goals for stable blocks and checkpoints, and `go run ./survey` those for the generator.")
}

// verdict gives the worst figure, and names the rows that miss the bound.
func (g goal) verdict(r results, workers int) string {
	bound := g.bounds[workers-1]
	if bound == 0 || len(g.over) == 0 {
		return dash
	}
	var values []float64
	var misses []string
	for _, row := range g.over {
		value := g.value(r, row, workers)
		if math.IsNaN(value) {
			return "not measured"
		}
		values = append(values, value)
		if g.atMost && value > bound || !g.atMost && value < bound {
			misses = append(misses, row)
		}
	}
	worst := slices.Min(values)
	if g.atMost {
		worst = slices.Max(values)
	}
	shown := digits(worst) + g.unit
	switch {
	case misses == nil && len(values) > 1:
		return "met: at worst " + shown
	case misses == nil:
		return "met: " + shown
	case len(values) > 1:
		return fmt.Sprintf("**not met**: at worst %s (missed by %s)", shown, strings.Join(misses, "; "))
	}
	return "**not met**: " + shown
}
