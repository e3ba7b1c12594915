// Bench times dfgen and its peers on the same workloads and prints the
// comparison as Markdown. Run it in its own folder; see README.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/dfgen/dfgen/bench/internal/workload"
)

// options is the parsed command line.
type options struct {
	benchmarks []benchmark
	workers    []int
	runs       int
	timeout    time.Duration
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], contenders, os.Stdout)
	stop()
	if err != nil {
		log.Fatalf("bench: %v", err)
	}
}

// run compares the contenders, each with the first, and writes the report to out.
func run(ctx context.Context, args []string, contenders []contender, out io.Writer) error {
	opts, err := parseOptions(args)
	if err != nil {
		return err
	}
	machine, err := describeMachine()
	if err != nil {
		return err
	}
	entrants, tools, err := buildAll(ctx, contenders)
	if err != nil {
		return err
	}
	var rows []row
	for _, b := range opts.benchmarks {
		measured, err := measure(ctx, b, entrants, opts)
		if err != nil {
			return err
		}
		rows = append(rows, measured...)
	}
	_, err = io.WriteString(out, report{machine, tools, opts, entrants, rows}.markdown())
	return err
}

func parseOptions(args []string) (options, error) {
	var opts options
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	names := flags.String("workloads", strings.Join(benchmarkNames(), ","), "the workloads to run")
	counts := flags.String("workers", "1,2", "the worker counts")
	flags.IntVar(&opts.runs, "runs", 5, "runs per figure")
	flags.DurationVar(&opts.timeout, "timeout", 2*time.Minute, "the limit on one run")
	if err := flags.Parse(args); err != nil {
		return opts, err
	}
	if flags.NArg() > 0 {
		return opts, fmt.Errorf("unexpected argument %q: choose workloads with -workloads", flags.Arg(0))
	}
	if opts.runs < 1 || opts.timeout <= 0 {
		return opts, errors.New("-runs and -timeout must be positive")
	}
	for name := range strings.SplitSeq(*names, ",") {
		b, err := findBenchmark(name)
		if err != nil {
			return opts, err
		}
		opts.benchmarks = append(opts.benchmarks, b)
	}
	for count := range strings.SplitSeq(*counts, ",") {
		workers, err := workload.ParseWorkers(count)
		if err != nil {
			return opts, err
		}
		opts.workers = append(opts.workers, workers)
	}
	return opts, nil
}
