package main

import (
	"maps"
	"slices"
)

// A millisecond is a row. The plain loops use what dfgen is told by "lateness: 0": that rows are in time order.
const (
	nearMillis   = 200
	slideMillis  = 2_500
	windowMillis = 10_000
)

func plainJoinedWithin(d *data) (sum uint64) {
	sides := [2]map[uint64][]row{{}, {}}
	for i, r := range d.records {
		if i > nearMillis {
			old := d.records[i-nearMillis-1]
			if side := sides[old.At&1]; len(side[old.Key]) == 1 {
				delete(side, old.Key)
			} else {
				side[old.Key] = side[old.Key][1:]
			}
		}
		for _, partner := range sides[1-r.At&1][r.Key] {
			sum += match(r, partner)
		}
		sides[r.At&1][r.Key] = append(sides[r.At&1][r.Key], r)
	}
	return sum
}

func plainDistinctLately(d *data) (sum uint64) {
	passed := map[uint64]int64{}
	for rows := range slices.Chunk(d.records, windowMillis) {
		maps.DeleteFunc(passed, func(_ uint64, at int64) bool { return rows[0].At-at >= windowMillis })
		for _, r := range rows {
			if at, found := passed[r.Key]; !found || r.At-at >= windowMillis {
				passed[r.Key] = r.At
				sum += r.term()
			}
		}
	}
	return sum
}

func plainTumbling(d *data) uint64 { return sumWindows(d.records, windowMillis) }

func plainSliding(d *data) uint64 { return sumWindows(d.records, slideMillis) }

// sumWindows adds each row to every window that it is in.
func sumWindows(rows []row, slide int) (checksum uint64) {
	sums := map[uint64]uint64{}
	for start := slide - windowMillis; start < len(rows); start += slide {
		clear(sums)
		for _, r := range rows[max(start, 0):min(start+windowMillis, len(rows))] {
			sums[r.Key] += uint64(r.Value)
		}
		checksum += pairs(sums)
	}
	return checksum
}

func plainSessions(d *data) (checksum uint64) {
	type session struct {
		last int64
		sum  uint64
	}
	open := map[uint64]session{}
	for i, r := range d.records {
		if i >= nearMillis {
			old := d.records[i-nearMillis]
			if s := open[old.Key]; s.last == old.At {
				checksum += pair(old.Key, s.sum)
				delete(open, old.Key)
			}
		}
		open[r.Key] = session{r.At, open[r.Key].sum + uint64(r.Value)}
	}
	for key, s := range open {
		checksum += pair(key, s.sum)
	}
	return checksum
}

func plainWindowDistinct(d *data) uint64 { return distinctInEach(d.records, windowMillis) }
