// Plaingo runs the data workloads as ordinary single-threaded Go loops.
package main

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/dfgen/dfgen/bench/internal/workload"
)

func main() {
	workload.Main(workload.Variants{"loop": {
		workload.Chain:       oneWorker(chain),
		workload.KeyedSmall:  oneWorker(keyedSmall),
		workload.KeyedLarge:  oneWorker(keyedLarge),
		workload.KeyedInt:    oneWorker(keyedInt),
		workload.KeyedString: oneWorker(keyedString),
		workload.KeyedStruct: oneWorker(keyedStruct),
		workload.WordCount:   oneWorker(wordCount),
		workload.BFS:         oneWorker(bfs),
		workload.CSV:         oneWorker(reading(readCSV)),
		workload.JSONL:       oneWorker(reading(readJSONL)),
	}})
}

func oneWorker(loop workload.Func) workload.Func {
	return func(args workload.Args) (uint64, error) {
		if args.Workers != 1 {
			return 0, fmt.Errorf("%d workers: %w", args.Workers, workload.ErrUnsupported)
		}
		return loop(args)
	}
}

func chain(workload.Args) (sum uint64, _ error) {
	for i := range uint64(workload.ChainRecords) {
		x := i*3 + 1
		if x&7 == 0 {
			continue
		}
		x = (x ^ x>>7) * workload.Golden
		if x&15 == 0 {
			continue
		}
		x += 12345
		sum += (x ^ x>>11) >> 3
	}
	return sum, nil
}

func wordCount(args workload.Args) (checksum uint64, _ error) {
	file, err := os.Open(args.File)
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }() // Nothing was written.

	counts := map[string]int64{}
	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, 1<<16), math.MaxInt)
	for lines.Scan() {
		for word := range strings.FieldsSeq(lines.Text()) {
			counts[strings.ToLower(word)]++
		}
	}
	for word, count := range counts {
		checksum += workload.WordTerm(word, count)
	}
	return checksum, lines.Err()
}

func bfs(workload.Args) (distances uint64, _ error) {
	starts, targets := sortedEdges()
	seen := make([]bool, workload.Nodes)
	seen[0] = true
	for distance, level := uint64(0), []uint32{0}; len(level) > 0; distance++ {
		distances += distance * uint64(len(level))
		var next []uint32
		for _, node := range level {
			for _, to := range targets[starts[node]:starts[node+1]] {
				if !seen[to] {
					seen[to] = true
					next = append(next, to)
				}
			}
		}
		level = next
	}
	return distances, nil
}

// sortedEdges gives the graph as compressed sparse rows: node n leads to
// targets[starts[n]:starts[n+1]].
func sortedEdges() (starts, targets []uint32) {
	type edge struct{ from, to uint32 }
	edges := make([]edge, workload.Edges)
	for i := range edges {
		edges[i].from, edges[i].to = workload.Edge(uint64(i))
	}
	starts = make([]uint32, workload.Nodes+1)
	for _, e := range edges {
		starts[e.from]++
	}
	for node := range workload.Nodes {
		starts[node+1] += starts[node]
	}
	// Each entry is now its row's end; filling backwards moves it to the start.
	targets = make([]uint32, len(edges))
	for _, e := range edges {
		starts[e.from]--
		targets[starts[e.from]] = e.to
	}
	return starts, targets
}
