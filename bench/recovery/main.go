// Recovery times what stable blocks and checkpoints cost, and prints Markdown tables.
package main

//go:generate go tool dfgen

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dfgen/dfgen/bench/internal/workload"
	"github.com/dfgen/dfgen/runtime/flow"
)

var (
	runs = flag.Int("runs", 5, "runs per figure")
	only = flag.String("only", "", "run just the rows whose names have this text")
)

var workerCounts = []int{1, 2}

// pair is one program without recovery and with it.
type pair struct {
	name          string
	without, with work
}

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
	fmt.Println("| Workload | Workers | Without, s | With, s | Cost |\n| --- | ---: | ---: | ---: | ---: |")
	for _, p := range []pair{
		{"stable: file serving", serving(path, serve), serving(path, serveStable)},
		{"stable: file serving, 64 at once", serving(path, serveMany), serving(path, serveManyStable)},
		{"stable: keyed-large in epochs", summing(workload.KeyedRecords, sums, nil), summing(workload.KeyedRecords, sumsStable, nil)},
		{"stable: the same, over all", summing(workload.KeyedRecords, running, nil), summing(workload.KeyedRecords, runningStable, nil)},
		{"durable, with no checkpoints", summing(hotRecords/5, hot, nil), summing(hotRecords/5, hotDurable, nil)},
		{"a checkpoint every second", summing(hotRecords, hot, nil), summing(hotRecords, hotDurable, checkpoints)},
	} {
		for i := 0; i < len(workerCounts) && chosen(p.name); i++ {
			if err := p.compare(workerCounts[i]); err != nil {
				return fmt.Errorf("%s: %w", p.name, err)
			}
		}
	}
	if len(laterPauses) > 0 {
		fmt.Printf("\nPauses, median and longest: %v and %v for the first checkpoint of a run; %v and %v for the %d others.\n",
			median(firstPauses), slices.Max(firstPauses), median(laterPauses), slices.Max(laterPauses), len(laterPauses))
	}
	if !chosen("rollback") {
		return nil
	}
	return measureRollback()
}

func chosen(name string) bool { return strings.Contains(name, *only) }

// compare has the two take turns, and go first in turn.
func (p pair) compare(workers int) error {
	var times [2][]time.Duration
	var checksums [2]uint64
	for turn := range 2 * *runs {
		side := (turn + 1) / 2 % 2
		runtime.GC()
		start := time.Now()
		checksum, err := [...]work{p.without, p.with}[side](workers)
		if err != nil {
			return err
		}
		times[side], checksums[side] = append(times[side], time.Since(start)), checksum
		if turn > 0 && checksums[0] != checksums[1] {
			return fmt.Errorf("the checksums are %d and %d", checksums[0], checksums[1])
		}
	}
	without, with := median(times[0]).Seconds(), median(times[1]).Seconds()
	fmt.Printf("| %s | %d | %.3f | %.3f | %+.1f%% |\n", p.name, workers, without, with, 100*(with/without-1))
	return nil
}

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
			fmt.Printf("| %d | %d | %.1f |\n", keys, workers, float64(median(times))/float64(time.Microsecond))
		}
	}
	return nil
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}
