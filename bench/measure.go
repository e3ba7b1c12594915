package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os/exec"
	"slices"
	"strconv"

	"github.com/dfgen/dfgen/bench/internal/workload"
)

// row is one workload at one worker count.
type row struct {
	benchmark benchmark
	workers   int
	samples   []samples // One for each entrant.
}

// samples holds one entrant's figures, a value per run. What it did not report is empty.
type samples struct {
	seconds, peakMiB, allocations []float64
}

// measure runs a workload at each worker count. The entrants take turns, so
// that a slow spell of the machine falls on them all.
func measure(ctx context.Context, b benchmark, entrants []entrant, opts options) ([]row, error) {
	var file []string
	if b.writeFile != nil {
		path, err := b.writeFile(ctx)
		if err != nil {
			return nil, err
		}
		defer removeText(path)
		file = []string{path}
	}
	agreed := agreement{checksum: b.checksum, source: "the known checksum"}
	var rows []row
	for _, workers := range opts.workers {
		r := row{b, workers, make([]samples, len(entrants))}
		for range opts.runs {
			for i, e := range entrants {
				if e.missing != nil {
					continue
				}
				what := fmt.Sprintf("%s, %s, workers=%d", b.name, e.label, workers)
				command := append([]string{e.program, b.name, e.variant, strconv.Itoa(workers)}, file...)
				result, peak, err := runOnce(ctx, command, opts)
				if errors.Is(err, workload.ErrUnsupported) {
					continue
				}
				if err == nil {
					err = agreed.check(result.Checksum, what)
				}
				if err != nil {
					return nil, fmt.Errorf("%s: %w", what, err)
				}
				log.Printf("%s: %.3f s", what, result.Seconds)
				r.samples[i].add(result, peak)
			}
		}
		rows = append(rows, r)
	}
	return rows, nil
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

func (s *samples) add(result workload.Report, peak float64) {
	s.seconds = append(s.seconds, result.Seconds)
	s.peakMiB = append(s.peakMiB, peak)
	if result.Allocations != nil {
		s.allocations = append(s.allocations, float64(*result.Allocations))
	}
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

// median needs at least one value.
func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
