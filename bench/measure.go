package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/dfgen/dfgen/bench/internal/workload"
)

// sample is one run of an entrant.
type sample struct {
	workload.Report
	peakMiB float64
}

// heat is one workload at one worker count, for all entrants.
type heat struct {
	benchmark
	workers  int
	argument []string // A FILE or a RATE, if it has one.
	agreed   *agreement
}

// measure runs a workload at each worker count.
func measure(ctx context.Context, b benchmark, entrants []entrant, opts options) (rows []row, _ error) {
	h := heat{benchmark: b, agreed: &agreement{checksum: b.checksum, source: "the known checksum"}}
	if b.writeFile != nil {
		path, err := b.writeFile(ctx)
		if err != nil {
			return nil, err
		}
		defer removeText(path)
		h.argument = []string{path}
	}
	entrants = slices.DeleteFunc(slices.Clone(entrants), func(e entrant) bool { return !e.has(b) })
	for _, h.workers = range opts.workers {
		samples, err := h.run(ctx, entrants, opts)
		if err != nil {
			return nil, err
		}
		whole := h.row(b.name, entrants, samples, func(runs []sample) figure {
			return figure{
				Seconds:     medianOf(runs, func(s sample) float64 { return s.Seconds }),
				PeakMiB:     medianOf(runs, func(s sample) float64 { return s.peakMiB }),
				Allocations: medianOf(runs, sample.allocations),
			}
		})
		var paced []row
		if b.name == workload.Paced {
			whole.Name = unpacedRow
			if paced, err = h.underLoads(ctx, whole, entrants, opts); err != nil {
				return nil, err
			}
		}
		rows = append(append(rows, whole), paced...)
	}
	return rows, nil
}

// run gives each entrant's samples. They take turns, so that a slow spell of the machine falls on them all.
func (h heat) run(ctx context.Context, entrants []entrant, opts options) ([][]sample, error) {
	samples := make([][]sample, len(entrants))
	for run := range opts.runs {
		for i, e := range entrants {
			if e.missing != nil || run > 0 && samples[i] == nil {
				continue
			}
			what := fmt.Sprintf("%s, %s, workers=%d", h.name, e.label(), h.workers)
			command := append([]string{filepath.Join(e.dir, e.program), h.name, e.variant, strconv.Itoa(h.workers)}, h.argument...)
			result, peak, err := runOnce(ctx, command, opts)
			if errors.Is(err, workload.ErrUnsupported) {
				continue
			}
			if err == nil {
				err = h.agreed.check(result.Checksum, what)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", what, err)
			}
			log.Printf("%s: %.3f s", what, result.Seconds)
			samples[i] = append(samples[i], sample{result, peak})
		}
	}
	return samples, nil
}

func (h heat) row(name string, entrants []entrant, samples [][]sample, summary func([]sample) figure) row {
	r := row{Name: name, Workers: h.workers}
	for i, e := range entrants {
		f := figure{Missing: e.missing != nil}
		if samples[i] != nil {
			f = summary(samples[i])
		} else if !f.Missing {
			continue
		}
		f.Entrant = e.label()
		r.Figures = append(r.Figures, f)
	}
	return r
}

func runOnce(ctx context.Context, command []string, opts options) (result workload.Report, peak float64, _ error) {
	ctx, cancel := context.WithTimeoutCause(ctx, opts.timeout, fmt.Errorf("timed out after %v", opts.timeout))
	defer cancel()
	line, state, err := execute(ctx, ".", command...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == workload.ExitUnsupported {
		return result, 0, workload.ErrUnsupported
	}
	if err != nil {
		return result, 0, err
	}
	if err := json.Unmarshal([]byte(line), &result); err != nil {
		return result, 0, fmt.Errorf("bad report %q: %w", line, err)
	}
	// No workload's checksum is 0, so that is a missing field or work not done.
	if result.Checksum == 0 || result.Seconds <= 0 {
		return result, 0, fmt.Errorf("bad report %q: checksum and seconds must be positive", line)
	}
	return result, peakMiB(state), nil
}

// allocations is 0 if the contender does not count them.
func (s sample) allocations() float64 {
	if s.Allocations == nil {
		return 0
	}
	return float64(*s.Allocations)
}

// agreement holds every run of a workload to one checksum: the known one, or else the first.
type agreement struct {
	checksum *uint64
	source   string
}

func (a *agreement) check(checksum uint64, what string) error {
	if a.checksum == nil {
		*a = agreement{&checksum, "the checksum of " + what}
	}
	if checksum != *a.checksum {
		return fmt.Errorf("got checksum %d, but %s is %d", checksum, a.source, *a.checksum)
	}
	return nil
}

// medianOf needs at least one sample.
func medianOf(samples []sample, field func(sample) float64) float64 {
	values := make([]float64, len(samples))
	for i, s := range samples {
		values[i] = field(s)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
