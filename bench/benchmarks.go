package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/bench/internal/workload"
)

// benchmark is what the harness knows of a workload.
type benchmark struct {
	name      string
	checksum  *uint64                                      // Nil if the contenders need only agree with each other.
	data      bool                                         // Counts towards the geometric mean.
	writeFile func(context.Context) (path string, _ error) // Nil unless it reads a FILE.
}

// Parts of workloads, for peers that would take too long over the whole.
const (
	chainPart     = workload.Chain + "/50"
	wordCountPart = workload.WordCount + "/10"
	hotItemsPart  = "nexmark-q5/50"
)

var benchmarks = []benchmark{
	{name: workload.Barrier, checksum: new(uint64(workload.BarrierRounds))},
	{name: workload.Epochs, checksum: new(uint64(workload.EpochCount))},
	{name: workload.Wide, checksum: new(uint64(workload.WideEpochs))},
	{name: workload.Chain, data: true, checksum: new(uint64(7551623231657205070))},
	{name: chainPart},
	{name: workload.KeyedSmall, data: true, checksum: new(uint64(4415474295963273067))},
	{name: workload.KeyedLarge, data: true, checksum: new(uint64(17425522554123872778))},
	{name: workload.KeyedInt},
	{name: workload.KeyedString},
	{name: workload.KeyedStruct},
	{name: workload.WordCount, data: true, writeFile: text(textBytes)}, // The text comes with the Go release.
	{name: wordCountPart, writeFile: text(textBytes / 10)},
	{name: workload.BFS, data: true, checksum: new(uint64(13395963))},
	{name: workload.BFSCustom, checksum: new(uint64(13395963))},
	{name: workload.PageRank, data: true, checksum: new(uint64(14802888764843006217))},
	{name: workload.CSV, writeFile: writeCSV, checksum: new(uint64(5275160492092788563))},
	{name: workload.JSONL, writeFile: writeJSONL, checksum: new(uint64(5275160492092788563))},
	{name: workload.Nexmark(0), checksum: new(uint64(237986303906396670))},
	{name: workload.Nexmark(1), data: true, checksum: new(uint64(13230769116064978245))},
	{name: workload.Nexmark(2), data: true, checksum: new(uint64(7963784808236709584))},
	{name: workload.Nexmark(3), data: true, checksum: new(uint64(4588269247524919382))},
	{name: workload.Nexmark(4), data: true, checksum: new(uint64(16800155520235354368))},
	{name: workload.Nexmark(5), data: true, checksum: new(uint64(16475376031791504183))},
	{name: hotItemsPart},
	{name: workload.Nexmark(6), data: true, checksum: new(uint64(1596502129043581920))},
	{name: workload.Nexmark(7), data: true, checksum: new(uint64(14966938507381215980))},
	{name: workload.Nexmark(8), data: true, checksum: new(uint64(6220966729308667362))},
	{name: workload.Paced},
}

func benchmarkNames() []string {
	var names []string
	for _, b := range benchmarks {
		names = append(names, b.name)
	}
	return names
}

func findBenchmark(name string) (benchmark, error) {
	names := benchmarkNames()
	i := slices.Index(names, name)
	if i < 0 {
		return benchmark{}, fmt.Errorf("no workload %q: there are %s", name, strings.Join(names, ", "))
	}
	return benchmarks[i], nil
}

const textBytes = 500_000_000

func text(bytes int) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) { return writeText(ctx, bytes) }
}

// writeText fills a temporary file with whole copies of the book in Go's test
// data, up to a size or just past it.
func writeText(ctx context.Context, bytes int) (path string, err error) {
	goroot, err := output(ctx, ".", "go", "env", "GOROOT")
	if err != nil {
		return "", err
	}
	book, err := os.ReadFile(filepath.Join(goroot, "src", "testdata", "Isaac.Newton-Opticks.txt"))
	if err != nil {
		return "", fmt.Errorf("reading the text for wordcount: %w", err)
	}
	return writeTemporary(func(to io.Writer) (err error) {
		for size := 0; size < bytes && err == nil; size += len(book) {
			_, err = to.Write(book)
		}
		return err
	})
}

// removeText only logs a failure, which is no reason to lose the figures.
func removeText(path string) {
	if err := os.Remove(path); err != nil {
		log.Print(err)
	}
}
