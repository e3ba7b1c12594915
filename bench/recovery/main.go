// Recovery times what stable blocks and checkpoints cost, and prints Markdown tables.
package main

//go:generate go tool dfgen

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dfgen/dfgen/bench/internal/paired"
	"github.com/dfgen/dfgen/bench/internal/workload"
	"github.com/dfgen/dfgen/runtime/flow"
)

var (
	runs     = flag.Int("runs", 5, "the fewest runs for a figure")
	duration = flag.Duration("for", 12*time.Second, "how long to go on timing a row; one with checkpoints has four times that")
	only     = flag.String("only", "", "run just the rows whose names have this text")
)

var workerCounts = []int{1, 2}

func main() {
	log.SetFlags(0)
	flag.Parse()
	dir, err := os.MkdirTemp("", "recovery")
	if err == nil {
		err = measure(dir)
		_ = os.RemoveAll(dir) // no reason to lose the figures
	}
	if err != nil {
		log.Fatalf("recovery: %v", err)
	}
}

func measure(dir string) error {
	path := filepath.Join(dir, "page")
	if err := os.WriteFile(path, make([]byte, fileBytes), 0o666); err != nil {
		return err
	}
	var firstPauses, laterPauses []time.Duration
	checkpoints := func() []flow.Option {
		return []flow.Option{
			flow.Checkpoints(filepath.Join(dir, strconv.Itoa(len(firstPauses))), time.Second),
			flow.OnCheckpoint(func(c flow.Checkpoint) {
				if c.ID == 1 {
					firstPauses = append(firstPauses, c.Pause)
				} else {
					laterPauses = append(laterPauses, c.Pause)
				}
			}),
		}
	}
	fmt.Print(paired.Heading)
	for _, p := range []struct {
		name          string
		without, with paired.Work
		shares        time.Duration // of the time that -for gives
	}{
		{"stable: file serving", serving(path, serve), serving(path, serveStable), 1},
		{"stable: file serving, 64 at once", serving(path, serveMany), serving(path, serveManyStable), 1},
		{"stable: keyed-large in epochs", summing(workload.KeyedRecords, sums, nil), summing(workload.KeyedRecords, sumsStable, nil), 1},
		{"stable: the same, over all", summing(workload.KeyedRecords, running, nil), summing(workload.KeyedRecords, runningStable, nil), 1},
		{"durable, with no checkpoints", summing(hotRecords/5, hot, nil), summing(hotRecords/5, hotDurable, nil), 1},
		{"a checkpoint every second", summing(hotRecords, hot, nil), summing(hotRecords, hotDurable, checkpoints), 4},
	} {
		for i := 0; i < len(workerCounts) && chosen(p.name); i++ {
			c := paired.Comparison{Name: p.name, Without: p.without, With: p.with}
			if err := c.Print(workerCounts[i], *runs, p.shares**duration); err != nil {
				return fmt.Errorf("%s: %w", p.name, err)
			}
		}
	}
	if len(laterPauses) > 0 {
		fmt.Printf("\nPauses, median and longest: %v and %v for the first checkpoint of a run; %v and %v for the %d others.\n",
			paired.Median(firstPauses), slices.Max(firstPauses), paired.Median(laterPauses), slices.Max(laterPauses), len(laterPauses))
	}
	if !chosen("rollback") {
		return nil
	}
	return measureRollback()
}

func chosen(name string) bool { return strings.Contains(name, *only) }

func measureRollback() error {
	fmt.Printf("\n| Keys in the state | Workers | A section of %d keys, rolled back once, µs |\n| ---: | ---: | ---: |\n", keysWritten)
	for _, workers := range workerCounts {
		for _, keys := range []uint64{10_000, 1_000_000, 10_000_000} {
			times := make([]time.Duration, *runs)
			for i := range times {
				var err error
				if times[i], err = timeRollback(keys, workers); err != nil {
					return err
				}
			}
			fmt.Printf("| %d | %d | %.1f |\n", keys, workers, float64(paired.Median(times))/float64(time.Microsecond))
		}
	}
	return nil
}
