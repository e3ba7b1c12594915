// Watching times what it costs to watch a run, and prints a Markdown table.
package main

//go:generate go tool dfgen

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dfgen/dfgen/bench/internal/paired"
	"github.com/dfgen/dfgen/runtime/flow"
)

var (
	runs     = flag.Int("runs", 5, "the fewest pairs for a figure")
	duration = flag.Duration("for", 10*time.Second, "how long to go on timing a row")
	only     = flag.String("only", "", "run just the rows whose names have this text")
	period   = flag.Duration("every", 100*time.Millisecond, "how often the watcher asks for the status")

	trial        = flag.String("trial", "", "time this workload once, unwatched, and print nanoseconds and a checksum")
	trialWorkers = flag.Int("workers", 1, "how many workers -trial has")
)

type dataflow = func(numbers []uint64, add func(uint64)) *flow.Dataflow

// job is a dataflow, its number of records, and how many runs a timing has.
type job struct {
	name             string
	dataflow         dataflow
	records, repeats int
}

var (
	jobs = []job{{"epochs", epochs, 400_000, 1}, {"sums", sums, 15_000_000, 1}, {"leaders", leaders, 1_500_000, 1}, {"sections", sections, 1_500_000, 1}}
	tiny = job{"1,000 runs of one record", epochs, 1, 1000}
	off  = flow.Stalls(nil, 0)
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	run := printTable
	if *trial != "" {
		run = printTrial
	}
	if err := run(); err != nil {
		log.Fatalf("watching: %v", err)
	}
}

func printTrial() error {
	i := slices.IndexFunc(jobs, func(j job) bool { return j.name == *trial })
	if i < 0 {
		return fmt.Errorf("there is no workload %q", *trial)
	}
	run, _ := jobs[i].timing(off)(*trialWorkers)
	took, checksum, err := run()
	fmt.Println(int64(took), checksum)
	return err
}

func printTable() error {
	var rows []paired.Comparison
	for _, j := range jobs {
		rows = append(rows, paired.Comparison{Name: "watched: " + j.name, Without: j.timing(off), With: j.timing(flow.Observe(poll))})
	}
	for _, j := range []job{jobs[0], tiny} {
		rows = append(rows, paired.Comparison{Name: "default: " + j.name, Without: j.timing(off), With: j.timing(flow.Option{})})
	}
	if slices.ContainsFunc(jobs, func(j job) bool { return strings.Contains("off: "+j.name, *only) }) {
		dir, err := os.MkdirTemp("", "watching")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		without, with, err := buildBoth(dir)
		if err != nil {
			return err
		}
		for _, j := range jobs {
			rows = append(rows, paired.Comparison{Name: "off: " + j.name, Without: inProcess(without, j.name), With: inProcess(with, j.name)})
		}
	}
	fmt.Print(paired.Heading)
	for _, c := range rows {
		for workers := 1; workers <= 2 && strings.Contains(c.Name, *only); workers++ {
			if err := c.Print(workers, *runs, *duration); err != nil {
				return fmt.Errorf("%s: %w", c.Name, err)
			}
		}
	}
	return nil
}

func (j job) timing(option flow.Option) paired.Work {
	return func(workers int) (paired.Trial, func() error) {
		numbers := make([]uint64, j.records)
		for i := range numbers {
			numbers[i] = uint64(i)
		}
		return func() (took time.Duration, checksum uint64, err error) {
			runtime.GC()
			start := time.Now()
			for i := 0; i < j.repeats && err == nil; i++ {
				err = j.dataflow(numbers, func(term uint64) { checksum += term }).Run(context.Background(), flow.Workers(workers), option)
			}
			return time.Since(start), checksum, err
		}, func() error { return nil }
	}
}

// poll asks for the status as the live page and the progress bar do, but more often.
func poll(m *flow.Monitor) (func() error, error) {
	var polling sync.WaitGroup
	ticker, stop := time.NewTicker(*period), make(chan struct{})
	polling.Go(func() {
		for {
			select {
			case <-ticker.C:
				m.Status()
			case <-stop:
				return
			}
		}
	})
	return func() error {
		close(stop)
		polling.Wait()
		return nil
	}, nil
}
