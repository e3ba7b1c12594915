package main

import "github.com/dfgen/dfgen/bench/internal/workload"

// Each loop is written out, so that its key is worked out inline and by a constant divisor, as dfgen's is.

func keyedSmall(workload.Args) (uint64, error) {
	sums := map[uint32]uint64{}
	for i := range uint64(workload.KeyedRecords) {
		sums[uint32(workload.Mix(i)%workload.SmallKeys)] += i & 255
	}
	return total(sums, widen), nil
}

func keyedLarge(workload.Args) (uint64, error) {
	sums := map[uint32]uint64{}
	for i := range uint64(workload.KeyedRecords) {
		sums[uint32(workload.Mix(i)%workload.LargeKeys)] += i & 255
	}
	return total(sums, widen), nil
}

func keyedInt(workload.Args) (uint64, error) {
	sums := map[uint64]uint64{}
	for i := range uint64(workload.TypedRecords) {
		sums[workload.IntKey(i)] += i & 255
	}
	return total(sums, widen), nil
}

func keyedString(workload.Args) (uint64, error) {
	names, sums := workload.NewNames(), map[string]uint64{}
	for i := range uint64(workload.TypedRecords) {
		sums[names.Key(i)] += i & 255
	}
	return total(sums, workload.FNV), nil
}

func keyedStruct(workload.Args) (uint64, error) {
	sums := map[workload.Shelf]uint64{}
	for i := range uint64(workload.TypedRecords) {
		sums[workload.StructKey(i)] += i & 255
	}
	return total(sums, workload.Shelf.Number), nil
}

func widen[K uint32 | uint64](key K) uint64 { return uint64(key) }

func total[K comparable](sums map[K]uint64, number func(K) uint64) (checksum uint64) {
	for key, sum := range sums {
		checksum += workload.KeyTerm(number(key), sum)
	}
	return checksum
}
