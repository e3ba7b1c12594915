package workload

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// ExitUnsupported is the exit status of a contender that does not have what it is asked for.
const ExitUnsupported = 3

// ErrUnsupported makes [Main] exit with [ExitUnsupported].
var ErrUnsupported = errors.New("unsupported")

// Report is the line that a contender prints.
type Report struct {
	Checksum    uint64  `json:"checksum"`
	Seconds     float64 `json:"seconds"`
	Allocations *uint64 `json:"allocations,omitempty"`
	Latency
}

// Args is what the command line gives a workload.
type Args struct {
	Workers int
	Divisor uint64   // The 50 of "chain/50", and otherwise 1.
	File    string   // Only wordcount, csv and jsonl have one.
	Rate    uint64   // Records a second for latency, or 0 for no limit.
	Latency *Latency // Where latency puts its figures.
}

// Part gives how many of a workload's records are to be run.
func (a Args) Part(records uint64) uint64 { return records / a.Divisor }

// Func runs a whole workload and gives its checksum.
type Func func(Args) (checksum uint64, err error)

// Variants holds a contender's workloads by variant, then by name.
type Variants map[string]map[string]Func

// Main is a contender's main function: it times the workload that the command
// line names and prints its [Report].
func Main(variants Variants) {
	err := run(variants, os.Args[1:])
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, err)
	if errors.Is(err, ErrUnsupported) {
		os.Exit(ExitUnsupported)
	}
	os.Exit(1)
}

func run(variants Variants, words []string) error {
	if len(words) != 3 && len(words) != 4 {
		return errors.New("usage: PROGRAM WORKLOAD VARIANT WORKERS [FILE | RATE]")
	}
	name, args, err := parseArgs(words)
	if err != nil {
		return err
	}
	work, ok := variants[words[1]][name]
	if !ok {
		return fmt.Errorf("%s %s: %w", words[1], name, ErrUnsupported)
	}

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start := time.Now()
	checksum, err := work(args)
	elapsed := time.Since(start)
	if err != nil {
		return err
	}
	runtime.ReadMemStats(&after)
	return json.NewEncoder(os.Stdout).Encode(Report{
		Checksum:    checksum,
		Seconds:     elapsed.Seconds(),
		Allocations: new(after.Mallocs - before.Mallocs),
		Latency:     *args.Latency,
	})
}

func parseArgs(words []string) (name string, args Args, err error) {
	args = Args{Divisor: 1, Latency: new(Latency)}
	if args.Workers, err = ParseWorkers(words[2]); err != nil {
		return "", args, err
	}
	name, divisor, partial := strings.Cut(words[0], "/")
	if partial {
		if args.Divisor, err = strconv.ParseUint(divisor, 10, 64); err != nil || args.Divisor == 0 {
			return "", args, fmt.Errorf("a divisor must be a positive number, not %q", divisor)
		}
	}
	switch {
	case len(words) == 4 && name == Paced:
		args.Rate, err = strconv.ParseUint(words[3], 10, 64)
	case len(words) == 4:
		args.File = words[3]
	case name == WordCount:
		err = errors.New("wordcount needs a FILE")
	}
	return name, args, err
}

// ParseWorkers reads a worker count.
func ParseWorkers(text string) (int, error) {
	workers, err := strconv.Atoi(text)
	if err != nil || workers < 1 {
		return 0, fmt.Errorf("a worker count must be a positive number, not %q", text)
	}
	return workers, nil
}
