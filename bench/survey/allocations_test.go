package main

import (
	"runtime"
	"slices"
	"testing"
)

// allowed holds the allocations for each record of the only cases that make any.
var allowed = map[string]float64{
	"input: a split for each 100 records": 0.07,
	"file.Lines, a file for each 1,000":   0.05,
	"file.Parquet":                        0.07, // For each page.
}

// scheduled are the cases whose counts depend on how often one goroutine waits for another.
var scheduled = []string{"input: channel", "input: feed", "input: blocking body", "sink: channel", "map with concurrency"}

// The count for n records is taken from that for three times as many, so that the start does not count.
// There is one worker, as more would fill their pools of batches as far as the schedule took them.
func TestAllocationsPerRecordAndEpoch(t *testing.T) {
	const slack = 0.02 // Pools and tables that grow by doubling, and buffers for many records.
	for _, of := range []size{{"record", 10_000, 30_000}, {"epoch", 1_000, 1}} {
		few := newData(of, fewKeys, 1, t.TempDir())
		many := newData(size{rows: 3 * of.rows, every: of.every}, fewKeys, 1, t.TempDir())
		for _, c := range trials {
			if of.every == 1 && !c.inEpochs || slices.Contains(scheduled, c.name) {
				continue
			}
			got := (allocations(c, many) - allocations(c, few)) / float64(2*of.rows)
			if got > allowed[c.name]+slack {
				t.Errorf("%s: got %.3f allocations for each %s, want at most %v", c.name, got, of.title, allowed[c.name])
			}
		}
	}
}

func allocations(c trial, d *data) float64 {
	if c.prepare != nil {
		c.prepare(d)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	c.run(d)
	runtime.ReadMemStats(&after)
	return float64(after.Mallocs - before.Mallocs)
}
