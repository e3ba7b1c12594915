package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	dash     = "–"
	meanName = "data, geometric mean"
	// The lines of a page between which the report goes.
	reportBegins = "<!-- bench: begin -->\n"
	reportEnds   = "<!-- bench: end -->\n"
)

// markdown shows the chart too, if it has a file.
func (r results) markdown(chartFile string) string {
	lines := []string{
		"- Machine: " + r.Machine,
		"- Tools: " + strings.Join(r.Tools, "; "),
		fmt.Sprintf("- Runs per median: %d, interleaved, with equal checksums", r.Runs),
	}
	for _, absence := range r.Absences {
		lines = append(lines, "- "+absence)
	}
	if chartFile != "" {
		lines = append(lines, "", fmt.Sprintf("![Each peer's time divided by dfgen's, as in the table below](%s)", chartFile))
	}
	return strings.Join(slices.Concat(lines, r.goalTable(), r.figureTable()), "\n") + "\n"
}

func (r results) figureTable() []string {
	head := slices.Concat([]string{"Workload", "Workers"}, r.Columns, []string{"Other peers", "Peak MiB", "Allocations"})
	lines := []string{
		"", "### Figures", "",
		"In brackets is a peer's figure divided by dfgen's, so above 1 favours dfgen. **Bold** is a loss. The last two columns",
		"are dfgen's, and the memory's ratio is to stock timely.", "",
		line(head...),
		line(slices.Concat([]string{"---"}, slices.Repeat([]string{"---:"}, len(r.Columns)+1), []string{"---", "---:", "---:"})...),
	}
	for _, row := range r.Rows {
		lines = append(lines, r.figureLine(row))
	}
	for _, workers := range r.workerCounts() {
		cells := []string{meanName, strconv.Itoa(workers), dash}
		for _, peer := range r.Columns[1:] {
			cells = append(cells, orDash(strings.TrimSpace(bracket(r.meanSpeedUp(workers, peer)))))
		}
		if slices.ContainsFunc(cells[2:], func(cell string) bool { return cell != dash }) {
			lines = append(lines, line(append(cells, dash, dash, dash)...))
		}
	}
	return lines
}

func (r results) figureLine(row row) string {
	name, base := row.Name, r.base(row.Name, row.Workers)
	if row.Rate > 0 {
		name += fmt.Sprintf(" (%s M/s)", digits(float64(row.Rate)/1e6))
	}
	columns := slices.Repeat([]string{dash}, len(r.Columns))
	var others []string
	for _, f := range row.Figures {
		text := duration(f.Seconds)
		if f.Missing {
			text = "missing"
		} else if f != base {
			text += bracket(quotient(f.Seconds, base.Seconds))
		}
		if i := slices.Index(r.Columns, f.Entrant); i >= 0 {
			columns[i] = text
		} else {
			others = append(others, f.Entrant+" "+text)
		}
	}
	var memory, allocations string
	if base.PeakMiB > 0 {
		memory = digits(base.PeakMiB) + bracket(quotient(r.figure(row.Name, row.Workers, stock).PeakMiB, base.PeakMiB))
	}
	if base.Allocations > 0 {
		allocations = fmt.Sprintf("%.0f", base.Allocations)
	}
	return line(slices.Concat([]string{name, strconv.Itoa(row.Workers)}, columns,
		[]string{orDash(strings.Join(others, "; ")), orDash(memory), orDash(allocations)})...)
}

func line(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |" }

func orDash(text string) string {
	if text == "" {
		return dash
	}
	return text
}

// digits gives about three, and never an exponent.
func digits(x float64) string {
	switch {
	case x >= 100:
		return fmt.Sprintf("%.0f", x)
	case x >= 10:
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.2f", x)
}

func duration(seconds float64) string {
	switch {
	case seconds >= 1:
		return digits(seconds) + " s"
	case seconds >= 1e-3:
		return digits(seconds*1e3) + " ms"
	}
	return digits(seconds*1e6) + " µs"
}

func bracket(ratio float64) string {
	switch {
	case math.IsNaN(ratio):
		return ""
	case ratio < 1:
		return " **(" + digits(ratio) + "x)**"
	}
	return " (" + digits(ratio) + "x)"
}

// publish replaces the report in a page, and writes the chart beside it under the same name.
func (r results) publish(page string) error {
	before, after, err := splitPage(page)
	if err != nil {
		return err
	}
	chart := strings.TrimSuffix(page, filepath.Ext(page)) + ".svg"
	if err := os.WriteFile(chart, r.chart(), 0o644); err != nil {
		return err
	}
	return os.WriteFile(page, []byte(before+reportBegins+r.markdown(filepath.Base(chart))+"\n"+reportEnds+after), 0o644)
}

func splitPage(page string) (before, after string, _ error) {
	text, err := os.ReadFile(page)
	if err != nil {
		return "", "", err
	}
	before, rest, _ := strings.Cut(string(text), reportBegins)
	_, after, found := strings.Cut(rest, reportEnds)
	if !found {
		return "", "", fmt.Errorf("%s needs these lines where the report goes:\n%s", page, reportBegins+reportEnds)
	}
	return before, after, nil
}
