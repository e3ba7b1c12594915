// Watching times what it costs to watch a run, and prints a Markdown table.
package main

//go:generate go tool dfgen

import (
	"context"
	"flag"
	"fmt"
	"log"
	"runtime"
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
)

type dataflow = func(numbers []uint64, add func(uint64)) *flow.Dataflow

func main() {
	log.SetFlags(0)
	flag.Parse()
	off, byDefault, on := flow.Stalls(nil, 0), flow.Option{}, flow.Observe(poll)
	compare := func(name string, d dataflow, records, repeats int, with flow.Option) paired.Comparison {
		return paired.Comparison{Name: name, Without: timing(d, records, repeats, off), With: timing(d, records, repeats, with)}
	}
	fmt.Print(paired.Heading)
	for _, c := range []paired.Comparison{
		compare("watched: epochs", epochs, 400_000, 1, on),
		compare("watched: sums", sums, 15_000_000, 1, on),
		compare("watched: leaders", leaders, 1_500_000, 1, on),
		compare("watched: sections", sections, 1_500_000, 1, on),
		compare("default: epochs", epochs, 400_000, 1, byDefault),
		compare("default: 1,000 runs of one record", epochs, 1, 1000, byDefault),
	} {
		for workers := 1; workers <= 2 && strings.Contains(c.Name, *only); workers++ {
			if err := c.Print(workers, *runs, *duration); err != nil {
				log.Fatalf("watching: %s: %v", c.Name, err)
			}
		}
	}
}

func timing(d dataflow, records, repeats int, option flow.Option) paired.Work {
	return func(workers int) (paired.Trial, func() error) {
		numbers := make([]uint64, records)
		for i := range numbers {
			numbers[i] = uint64(i)
		}
		return func() (took time.Duration, checksum uint64, err error) {
			runtime.GC()
			start := time.Now()
			for i := 0; i < repeats && err == nil; i++ {
				err = d(numbers, func(term uint64) { checksum += term }).Run(context.Background(), flow.Workers(workers), option)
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
