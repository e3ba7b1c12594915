package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/dfgen/dfgen/bench/internal/workload"
)

// contender is a program that keeps the contract in README.md.
type contender struct {
	name      string
	variants  []string
	workloads []string   // If it has only a few. It is then among the report's other peers.
	dir       string     // Its source folder, where the commands below run.
	needs     []string   // Commands or files without which it is missing.
	prepare   []string   // A command to run before the build, if any.
	build     []string   // The command that writes program, if any.
	program   string     // Relative to dir.
	versions  [][]string // Commands that each print a version.
}

// The labels of the entrants that the goals name.
const (
	stock      = "timely stock"
	tuned      = "timely tuned"
	goLoop     = "Go loop"
	goChannels = "Go channels"
	tbb        = "oneTBB batches"
)

// allContenders starts with the one that the others are compared with. installed is where peers/install puts things.
func allContenders(installed string) []contender {
	lib := filepath.Join(installed, "lib")
	return []contender{
		generated(goContender("dfgen", "contender", "plain")),
		{
			name:     "timely",
			variants: []string{"stock", "tuned"},
			dir:      "peers/timely",
			needs:    []string{"cargo"},
			build:    []string{"cargo", "build", "--release", "--locked", "--target-dir", "target"},
			program:  "target/release/timely-peer",
			versions: [][]string{
				{"rustc", "--version"},
				{"cargo", "tree", "--locked", "--depth", "0", "--package", "timely"},
			},
		},
		goContender("Go", "peers/plaingo", "loop", workload.Chain, workload.KeyedSmall, workload.KeyedLarge, workload.KeyedInt,
			workload.KeyedString, workload.KeyedStruct, wordCountPart, workload.BFS, workload.CSV, workload.JSONL),
		goContender("Go", "peers/channels", "channels", chainPart),
		goContender("Go", "peers/channels", "batches", workload.Chain),
		{
			name:      "oneTBB",
			variants:  []string{"batches"},
			workloads: []string{workload.Chain},
			dir:       "peers/tbb",
			needs:     []string{"g++", filepath.Join(lib, "libtbb.so")},
			build: []string{"g++", "-std=c++17", "-O3", "-o", "tbb-peer", "chain.cpp",
				"-I", filepath.Join(installed, "include"), "-L", lib, "-Wl,-rpath," + lib, "-ltbb"},
			program:  "tbb-peer",
			versions: [][]string{{"./tbb-peer", "--version"}},
		},
		{
			name:      "Bytewax",
			variants:  []string{"batches"},
			workloads: []string{wordCountPart, hotItemsPart},
			dir:       "peers/bytewax",
			needs:     []string{filepath.Join(installed, "lib", "python3.12", "site-packages", "bytewax")},
			program:   "run",
			versions:  [][]string{{"./run", "--version"}},
		},
		{
			name:      "Flink",
			variants:  []string{"local"},
			workloads: []string{workload.Nexmark(5), workload.Nexmark(8)},
			dir:       "peers/flink",
			needs:     []string{"java", "mvn"},
			build:     []string{"mvn", "--quiet", "--batch-mode", "compile", "dependency:build-classpath"},
			program:   "run",
			versions:  [][]string{{"./run", "--version"}},
		},
	}
}

func goContender(name, dir, variant string, workloads ...string) contender {
	const program = "bin/contender"
	return contender{
		name:      name,
		variants:  []string{variant},
		workloads: workloads,
		dir:       dir,
		build:     []string{"go", "build", "-o", program, "."},
		program:   program,
		versions:  [][]string{{"go", "version"}},
	}
}

// generated has a contender's code generated first, since not all of it is checked in.
func generated(c contender) contender {
	c.prepare = []string{"go", "generate", "./..."}
	return c
}

// has reports whether the contender is worth asking for a workload.
func (c contender) has(b benchmark) bool {
	return c.workloads == nil || slices.Contains(c.workloads, b.name)
}

// entrant is one variant of a contender.
type entrant struct {
	contender
	variant string
	missing error // Why it cannot run here, if it cannot.
}

func (e entrant) label() string { return e.name + " " + e.variant }

// buildAll builds every contender that the benchmarks need and this machine
// can build, and gives their variants and the versions of their tools.
func buildAll(ctx context.Context, contenders []contender, benchmarks []benchmark) (entrants []entrant, tools []string, _ error) {
	for i, c := range contenders {
		if !slices.ContainsFunc(benchmarks, c.has) {
			continue
		}
		missing := c.absence()
		for _, variant := range c.variants {
			entrants = append(entrants, entrant{c, variant, missing})
		}
		if missing != nil && i == 0 {
			return nil, nil, fmt.Errorf("%s cannot be built; run this in the bench folder: %w", c.name, missing)
		}
		if missing != nil {
			continue
		}
		log.Printf("building %s", c.dir)
		for _, command := range [][]string{c.prepare, c.build} {
			if command == nil {
				continue
			}
			if _, err := output(ctx, c.dir, command...); err != nil {
				return nil, nil, fmt.Errorf("building %s: %w", c.name, err)
			}
		}
		for _, command := range c.versions {
			version, err := output(ctx, c.dir, command...)
			if err != nil {
				return nil, nil, err
			}
			if !slices.Contains(tools, version) {
				tools = append(tools, version)
			}
		}
	}
	return entrants, tools, nil
}

func (c contender) absence() error {
	for _, need := range c.needs {
		_, err := exec.LookPath(need)
		if filepath.IsAbs(need) {
			_, err = os.Stat(need)
		}
		if err != nil {
			return fmt.Errorf("%s is not installed", filepath.Base(need))
		}
	}
	_, err := os.Stat(c.dir)
	return err
}
