package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/dfgen/dfgen/bench/internal/workload"
)

// results is everything that one run of the harness found.
type results struct {
	Machine  string
	Tools    []string
	Runs     int
	Columns  []string // The entrants that are asked for every workload. Ratios are to the first.
	Absences []string
	Rows     []row
}

// row is one workload at one worker count.
type row struct {
	Name    string
	Workers int
	Rate    uint64 `json:",omitempty"` // The records offered each second, if the figures are latencies.
	Figures []figure
}

// figure holds an entrant's medians. What it did not report is 0.
type figure struct {
	Entrant                       string
	Missing                       bool `json:",omitempty"`
	Seconds, PeakMiB, Allocations float64
}

func (r results) save(path string) error {
	text, err := json.MarshalIndent(r, "", "\t")
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}

func loadResults(path string) (r results, _ error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return r, err
	}
	if err := json.Unmarshal(text, &r); err != nil {
		return r, fmt.Errorf("%s: %w", path, err)
	}
	if len(r.Columns) == 0 {
		return r, fmt.Errorf("%s was not written by -save", path)
	}
	return r, nil
}

// figure is zero if the entrant did not run that.
func (r results) figure(name string, workers int, entrant string) figure {
	for _, row := range r.Rows {
		if row.Name != name || row.Workers != workers {
			continue
		}
		if i := slices.IndexFunc(row.Figures, func(f figure) bool { return f.Entrant == entrant }); i >= 0 {
			return row.Figures[i]
		}
	}
	return figure{}
}

func (r results) base(name string, workers int) figure { return r.figure(name, workers, r.Columns[0]) }

// quotient is NaN, which spreads through all that is worked out from it, unless both were measured.
func quotient(a, b float64) float64 {
	if a == 0 || b == 0 {
		return math.NaN()
	}
	return a / b
}

// speedUp divides a peer's time by the first entrant's.
func (r results) speedUp(name string, workers int, peer string) float64 {
	return quotient(r.figure(name, workers, peer).Seconds, r.base(name, workers).Seconds)
}

// meanSpeedUp is the geometric mean over all the data workloads, as means of different ones do not compare.
// Tuned timely's search is written by hand, so it is set against dfgen's custom operator.
func (r results) meanSpeedUp(workers int, peer string) float64 {
	product, names := 1.0, dataWorkloads()
	if names == nil {
		return math.NaN()
	}
	for _, name := range names {
		if name == workload.BFS && peer == tuned {
			name = workload.BFSCustom
		}
		product *= r.speedUp(name, workers, peer)
	}
	return math.Pow(product, 1/float64(len(names)))
}

func dataWorkloads() (names []string) {
	for _, b := range benchmarks {
		if b.data {
			names = append(names, b.name)
		}
	}
	return names
}

func (r results) workerCounts() (counts []int) {
	for _, row := range r.Rows {
		if !slices.Contains(counts, row.Workers) {
			counts = append(counts, row.Workers)
		}
	}
	return counts
}
