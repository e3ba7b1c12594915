package main

import "github.com/dfgen/dfgen/bench/internal/workload"

const batchSize, batchesInFlight = 4096, 16

// batches sends slices, which each stage changes in place and the last hands back.
func batches(n uint64) (sum uint64) {
	free, numbers := make(chan []uint64, batchesInFlight), make(chan []uint64, batchesInFlight)
	for range batchesInFlight {
		free <- make([]uint64, batchSize)
	}
	go func() {
		defer close(numbers)
		for first := uint64(0); first < n; first += batchSize {
			batch := (<-free)[:min(batchSize, n-first)]
			for i := range batch {
				batch[i] = first + uint64(i)
			}
			numbers <- batch
		}
	}()
	// Each literal has apply or keep inlined, and their argument with them.
	results := stage(numbers, func(b []uint64) ([]uint64, bool) { return apply(b, func(x uint64) uint64 { return x*3 + 1 }) })
	results = stage(results, func(b []uint64) ([]uint64, bool) { return keep(b, func(x uint64) bool { return x&7 != 0 }) })
	results = stage(results, func(b []uint64) ([]uint64, bool) { return apply(b, func(x uint64) uint64 { return x ^ x>>7 }) })
	results = stage(results, func(b []uint64) ([]uint64, bool) {
		return apply(b, func(x uint64) uint64 { return x * workload.Golden })
	})
	results = stage(results, func(b []uint64) ([]uint64, bool) { return keep(b, func(x uint64) bool { return x&15 != 0 }) })
	results = stage(results, func(b []uint64) ([]uint64, bool) { return apply(b, func(x uint64) uint64 { return x + 12345 }) })
	results = stage(results, func(b []uint64) ([]uint64, bool) { return apply(b, func(x uint64) uint64 { return x ^ x>>11 }) })
	results = stage(results, func(b []uint64) ([]uint64, bool) { return apply(b, func(x uint64) uint64 { return x >> 3 }) })
	for batch := range results {
		for _, x := range batch {
			sum += x
		}
		free <- batch
	}
	return sum
}

func apply(batch []uint64, f func(uint64) uint64) ([]uint64, bool) {
	for i, x := range batch {
		batch[i] = f(x)
	}
	return batch, true
}

// keep passes on even an empty batch, so that it is handed back.
func keep(batch []uint64, wanted func(uint64) bool) ([]uint64, bool) {
	n := 0
	for _, x := range batch {
		batch[n] = x
		if wanted(x) {
			n++
		}
	}
	return batch[:n], true
}
