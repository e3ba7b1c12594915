package workload

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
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
}

// Args is what the command line gives a workload.
type Args struct {
	Workers int
	File    string // Only wordcount, csv and jsonl have one.
}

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
		return errors.New("usage: PROGRAM WORKLOAD VARIANT WORKERS [FILE]")
	}
	name, variant := words[0], words[1]
	workers, err := ParseWorkers(words[2])
	if err != nil {
		return err
	}
	work, ok := variants[variant][name]
	if !ok {
		return fmt.Errorf("%s %s: %w", variant, name, ErrUnsupported)
	}
	args := Args{Workers: workers}
	if len(words) == 4 {
		args.File = words[3]
	} else if name == WordCount {
		return errors.New("wordcount needs a FILE")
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
	})
}

// ParseWorkers reads a worker count.
func ParseWorkers(text string) (int, error) {
	workers, err := strconv.Atoi(text)
	if err != nil || workers < 1 {
		return 0, fmt.Errorf("a worker count must be a positive number, not %q", text)
	}
	return workers, nil
}
