// Cluster times two processes beside timely's two, counts what processes send each other, and prints Markdown tables.
package main

//go:generate go tool dfgen

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/bench/internal/paired"
	"github.com/dfgen/dfgen/internal/clustertest"
)

var (
	runs    = flag.Int("runs", 5, "the runs for each figure")
	only    = flag.String("only", "", "run just this part: keyed-large, epochs or traffic")
	cores   = flag.String("cores", "0,1", "the two cores, for the rows in which each process has one")
	process = flag.String("process", "", "be one process of this workload, as the harness asks")
)

const timelyDir = "peers/timely"

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatalf("cluster: %v", err)
	}
}

func run() error {
	tasks := []task{keyedTask, epochsTask}
	if i := slices.IndexFunc(tasks, func(t task) bool { return t.name == *process }); i >= 0 {
		return runProcess(tasks[i])
	}
	if *runs < 1 || strings.Count(*cores, ",") != 1 {
		return errors.New("-runs needs 1 or more, and -cores two numbers with a comma between")
	}
	if !slices.Contains([]string{"", "keyed-large", "epochs", "traffic"}, *only) {
		return fmt.Errorf("-only takes keyed-large, epochs or traffic, not %q", *only)
	}
	build := exec.Command("cargo", "build", "--quiet", "--release", "--locked", "--target-dir", "target")
	build.Dir, build.Stderr = timelyDir, os.Stderr
	if err := build.Run(); err != nil {
		return fmt.Errorf("building the timely peer, from the bench folder: %w", err)
	}
	certificates, err := os.MkdirTemp("", "cluster")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(certificates) }() // no reason to lose the figures
	authority, err := clustertest.NewAuthority()
	if err != nil {
		return err
	}
	if err := authority.Issue(certificates, "bench"); err != nil {
		return err
	}

	fmt.Print("| Workload | Cores | Two processes of | Seconds | Least to most | Over dfgen's |\n| --- | --- | --- | ---: | ---: | ---: |\n")
	for _, t := range tasks {
		for _, pinned := range [][]string{strings.Split(*cores, ","), nil} {
			if !strings.HasPrefix(t.name, *only) {
				continue
			}
			entrants := []entrant{dfgen("dfgen", t, ""), dfgen("dfgen with TLS", t, certificates), timely("stock", t)}
			if pinned == nil { // where a process with one worker has a second processor for its other goroutines
				alone := dfgen("dfgen with GOMAXPROCS=1", t, "")
				alone.command = append([]string{"env", "GOMAXPROCS=1"}, alone.command...)
				entrants = append(entrants, alone)
			}
			if t.name == keyedTask.name {
				entrants = append(entrants, timely("tuned", t))
			}
			if err := compare(t, entrants, pinned); err != nil {
				return err
			}
		}
	}
	if *only != "" && *only != "traffic" {
		return nil
	}
	return countTraffic()
}

func dfgen(name string, t task, certificates string) entrant {
	return entrant{name: name, command: []string{os.Args[0], "-process", t.name}, certificates: certificates}
}

func timely(variant string, t task) entrant {
	return entrant{name: "timely " + variant, command: []string{timelyDir + "/target/release/timely-peer", t.name, variant, "1"}}
}

// compare has the entrants go first in turn.
func compare(t task, entrants []entrant, cores []string) error {
	layout := "one each"
	if cores == nil {
		layout = "shared"
	}
	seconds := make([][]float64, len(entrants))
	for round := range *runs {
		for i := range entrants {
			i = (i + round) % len(entrants)
			entrants[i].cores = cores
			r, err := entrants[i].run(t, 2)
			if err != nil {
				return err
			}
			seconds[i] = append(seconds[i], r.Seconds)
		}
	}
	for i, e := range entrants {
		median := paired.Median(seconds[i])
		fmt.Printf("| %s | %s | %s | %.3g | %.3g to %.3g | %.2fx |\n",
			t.name, layout, e.name, median, slices.Min(seconds[i]), slices.Max(seconds[i]), median/paired.Median(seconds[0]))
	}
	return nil
}

// countTraffic counts all that is written to the sockets, gRPC's own bytes too.
func countTraffic() error {
	fmt.Print("\n| Processes | Frames an epoch | Bytes an epoch | Frames from one to another | Bytes from one to another |\n| ---: | ---: | ---: | ---: | ---: |\n")
	for processes := 2; processes <= 4; processes++ {
		r, err := dfgen("dfgen", epochsTask, "").run(epochsTask, processes)
		if err != nil {
			return err
		}
		frames, bytes, ways := float64(r.Frames)/epochCount, float64(r.Bytes)/epochCount, float64(processes*(processes-1))
		fmt.Printf("| %d | %.1f | %.0f | %.2f | %.0f |\n", processes, frames, bytes, frames/ways, bytes/ways)
	}
	return nil
}
