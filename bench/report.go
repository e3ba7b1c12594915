package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const dash = "–"

// report is everything that one run of the harness found.
type report struct {
	machine  string
	tools    []string
	opts     options
	entrants []entrant // Ratios are to the first.
	rows     []row
}

// metric is one table of the report.
type metric struct {
	title  string
	format string
	values func(samples) []float64
}

var (
	timeMetric       = metric{"Time in seconds", "%.4g", func(s samples) []float64 { return s.seconds }}
	memoryMetric     = metric{"Peak resident memory in MiB", "%.1f", func(s samples) []float64 { return s.peakMiB }}
	allocationMetric = metric{"Allocations", "%.0f", func(s samples) []float64 { return s.allocations }}
)

func (r report) markdown() string {
	lines := []string{
		"- Machine: " + r.machine,
		"- Tools: " + strings.Join(r.tools, "; "),
		fmt.Sprintf("- Runs per median: %d, interleaved, with equal checksums", r.opts.runs),
		fmt.Sprintf("- In brackets: the figure divided by that of %s", r.entrants[0].label),
	}
	for _, e := range r.entrants {
		if e.missing != nil {
			lines = append(lines, fmt.Sprintf("- %s is missing: %v", e.label, e.missing))
		}
	}
	lines = slices.Concat(lines, r.table(timeMetric), r.geometricMeans(), r.table(memoryMetric), r.table(allocationMetric))
	return strings.Join(lines, "\n") + "\n"
}

func (r report) table(m metric) []string {
	lines := []string{
		"", "### " + m.title, "",
		r.line("Workload", "Workers", func(i int) string { return r.entrants[i].label }),
		r.line("---", "---:", func(int) string { return "---:" }),
	}
	for _, row := range r.rows {
		lines = append(lines, r.line(row.benchmark.name, strconv.Itoa(row.workers), func(i int) string {
			if r.entrants[i].missing != nil {
				return "missing"
			}
			return row.cell(m, i)
		}))
	}
	return lines
}

// geometricMeans gives the time table's last lines, over the data workloads that were run.
func (r report) geometricMeans() []string {
	var lines []string
	for _, workers := range r.opts.workers {
		data := slices.DeleteFunc(slices.Clone(r.rows), func(row row) bool {
			return !row.benchmark.data || row.workers != workers
		})
		if len(data) > 1 {
			lines = append(lines, r.line("data, geometric mean", strconv.Itoa(workers), func(i int) string {
				return meanRatio(data, i)
			}))
		}
	}
	return lines
}

// meanRatio is a dash unless the entrant has every row, as means of different rows do not compare.
func meanRatio(rows []row, entrant int) string {
	product := 1.0
	for _, row := range rows {
		ratio, ok := row.ratio(timeMetric, entrant)
		if !ok {
			return dash
		}
		product *= ratio
	}
	return formatRatio(math.Pow(product, 1/float64(len(rows))))
}

func (r report) line(name, workers string, cell func(entrant int) string) string {
	cells := []string{name, workers}
	for i := range r.entrants {
		cells = append(cells, cell(i))
	}
	return "| " + strings.Join(cells, " | ") + " |"
}

func (r row) cell(m metric, entrant int) string {
	values := m.values(r.samples[entrant])
	if len(values) == 0 {
		return dash
	}
	text := fmt.Sprintf(m.format, median(values))
	if ratio, ok := r.ratio(m, entrant); ok {
		text += " " + formatRatio(ratio)
	}
	return text
}

// ratio divides a peer's median by the first entrant's, if both have one.
func (r row) ratio(m metric, entrant int) (float64, bool) {
	base, peer := m.values(r.samples[0]), m.values(r.samples[entrant])
	if entrant == 0 || len(base) == 0 || len(peer) == 0 || median(base) == 0 {
		return 0, false
	}
	return median(peer) / median(base), true
}

func formatRatio(ratio float64) string {
	return fmt.Sprintf("(%.2fx)", ratio)
}
