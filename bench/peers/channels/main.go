// Channels runs chain with a goroutine for each operator, on as many threads as there are workers.
package main

import (
	"runtime"

	"github.com/dfgen/dfgen/bench/internal/workload"
)

func main() {
	workload.Main(workload.Variants{
		"channels": {workload.Chain: onThreads(records)},
		"batches":  {workload.Chain: onThreads(batches)},
	})
}

func onThreads(chain func(n uint64) uint64) workload.Func {
	return func(args workload.Args) (uint64, error) {
		runtime.GOMAXPROCS(args.Workers)
		return chain(args.Part(workload.ChainRecords)), nil
	}
}

// records sends each record by itself, on channels with room for many.
func records(n uint64) (sum uint64) {
	numbers := make(chan uint64, 4096)
	go func() {
		defer close(numbers)
		for i := range n {
			numbers <- i
		}
	}()
	results := stage(numbers, func(x uint64) (uint64, bool) { return x*3 + 1, true })
	results = stage(results, func(x uint64) (uint64, bool) { return x, x&7 != 0 })
	results = stage(results, func(x uint64) (uint64, bool) { return x ^ x>>7, true })
	results = stage(results, func(x uint64) (uint64, bool) { return x * workload.Golden, true })
	results = stage(results, func(x uint64) (uint64, bool) { return x, x&15 != 0 })
	results = stage(results, func(x uint64) (uint64, bool) { return x + 12345, true })
	results = stage(results, func(x uint64) (uint64, bool) { return x ^ x>>11, true })
	results = stage(results, func(x uint64) (uint64, bool) { return x >> 3, true })
	for x := range results {
		sum += x
	}
	return sum
}

// stage starts a goroutine that passes on what step keeps.
func stage[T any](in <-chan T, step func(T) (_ T, keep bool)) <-chan T {
	out := make(chan T, cap(in))
	go func() {
		defer close(out)
		for x := range in {
			if x, keep := step(x); keep {
				out <- x
			}
		}
	}()
	return out
}
