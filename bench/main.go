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
	"path/filepath"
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
	save, from string // Files of figures.
	publish    string // A Markdown page.
}

func main() {
	log.SetFlags(0)
	cache, err := os.UserCacheDir()
	if err != nil {
		log.Fatalf("bench: %v", err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = run(ctx, os.Args[1:], allContenders(filepath.Join(cache, "dfgen", "peers")), os.Stdout)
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
	if opts.publish != "" { // Before the long run, not after it.
		if _, _, err := splitPage(opts.publish); err != nil {
			return err
		}
	}
	var found results
	if opts.from != "" {
		found, err = loadResults(opts.from)
	} else {
		found, err = compare(ctx, contenders, opts)
	}
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, found.markdown(""))
	if opts.save != "" {
		err = errors.Join(err, found.save(opts.save))
	}
	if opts.publish != "" {
		err = errors.Join(err, found.publish(opts.publish))
	}
	return err
}

func compare(ctx context.Context, contenders []contender, opts options) (found results, err error) {
	found.Runs = opts.runs
	if found.Machine, err = describeMachine(); err != nil {
		return found, err
	}
	var entrants []entrant
	if entrants, found.Tools, err = buildAll(ctx, contenders, opts.benchmarks); err != nil {
		return found, err
	}
	for _, e := range entrants {
		if e.workloads == nil {
			found.Columns = append(found.Columns, e.label())
		}
		if e.missing != nil {
			found.Absences = append(found.Absences, fmt.Sprintf("%s is missing: %v", e.label(), e.missing))
		}
	}
	for _, b := range opts.benchmarks {
		rows, err := measure(ctx, b, entrants, opts)
		if err != nil {
			return found, err
		}
		found.Rows = append(found.Rows, rows...)
	}
	return found, nil
}

func parseOptions(args []string) (options, error) {
	var opts options
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	names := flags.String("workloads", strings.Join(benchmarkNames(), ","), "the workloads to run")
	counts := flags.String("workers", "1,2", "the worker counts")
	flags.IntVar(&opts.runs, "runs", 5, "runs per figure")
	flags.DurationVar(&opts.timeout, "timeout", 2*time.Minute, "the limit on one run")
	flags.StringVar(&opts.save, "save", "", "keep the figures in this JSON `file`")
	flags.StringVar(&opts.from, "from", "", "run nothing, and report the figures in this `file` from -save")
	flags.StringVar(&opts.publish, "publish", "", "put the report in this Markdown `page`, and its chart beside it")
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
