package main

import (
	"slices"

	"github.com/dfgen/dfgen/bench/internal/workload"
)

func later(a, b row) row {
	if a.At > b.At {
		return a
	}
	return b
}

func collect(rows *[]row, r row) { *rows = append(*rows, r) }

func pairs(sums map[uint64]uint64) (checksum uint64) {
	for key, sum := range sums {
		checksum += pair(key, sum)
	}
	return checksum
}

func plainSumByInteger(d *data) (checksum uint64) {
	sums := map[uint64]uint64{}
	for rows := range d.eachEpoch() {
		clear(sums)
		for _, r := range rows {
			sums[r.Key] += uint64(r.Value)
		}
		checksum += pairs(sums)
	}
	return checksum
}

func plainSumByString(d *data) (checksum uint64) {
	sums := map[string]uint64{}
	for _, r := range d.records {
		sums[d.names[r.ID]] += uint64(r.Value)
	}
	for name, sum := range sums {
		checksum += pair(workload.FNV(name), sum)
	}
	return checksum
}

func plainSumByStruct(d *data) (checksum uint64) {
	sums := map[workload.Shelf]uint64{}
	for _, r := range d.records {
		sums[r.shelf()] += uint64(r.Value)
	}
	for shelf, sum := range sums {
		checksum += pair(shelf.Number(), sum)
	}
	return checksum
}

func plainRunningSum(d *data) (checksum uint64) {
	sums := map[uint64]uint64{}
	for _, r := range d.records {
		sums[r.Key] += uint64(r.Value) + 1
		if d.every == 1 {
			checksum += pair(r.Key, sums[r.Key])
		}
	}
	if d.every == 1 {
		return checksum
	}
	return pairs(sums)
}

func plainExtremes(d *data) (checksum uint64) {
	type summary struct{ count, least, greatest uint32 }
	summaries := map[uint64]summary{}
	for _, r := range d.records {
		s, found := summaries[r.Key]
		if !found {
			s.least = r.Value
		}
		summaries[r.Key] = summary{s.count + 1, min(s.least, r.Value), max(s.greatest, r.Value)}
	}
	for key, s := range summaries {
		checksum += pair(key, s.count) + pair(key, s.least) + pair(key, s.greatest)
	}
	return checksum
}

func plainReduced(d *data) (checksum uint64) {
	latest := map[uint64]row{}
	for _, r := range d.records {
		latest[r.Key] = later(latest[r.Key], r)
	}
	for _, r := range latest {
		checksum += r.term()
	}
	return checksum
}

func plainGrouped(d *data) (checksum uint64) {
	groups := map[uint64][]row{}
	for _, r := range d.records {
		groups[r.Key] = append(groups[r.Key], r)
	}
	for key, rows := range groups {
		checksum += pair(key, total(rows))
	}
	return checksum
}

func plainDistinctIntegers(d *data) uint64 { return distinctInEach(d.records, d.every) }

// distinctInEach sums the distinct keys of each n rows.
func distinctInEach(rows []row, n int) (sum uint64) {
	seen := map[uint64]bool{}
	for part := range slices.Chunk(rows, n) {
		clear(seen)
		for _, r := range part {
			if !seen[r.Key] {
				seen[r.Key] = true
				sum += r.Key
			}
		}
	}
	return sum
}

func plainDistinctStrings(d *data) (sum uint64) {
	seen := map[string]bool{}
	for _, r := range d.records {
		if name := d.names[r.ID]; !seen[name] {
			seen[name] = true
			sum += workload.FNV(name)
		}
	}
	return sum
}
