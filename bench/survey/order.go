package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/runtime/flow"
)

// byPlace gives a sink whose checksum depends on the order of each time's rows.
func byPlace(add func(uint64), field func(row) uint64) func(flow.Time, row) {
	var last flow.Time
	var place uint64
	return func(t flow.Time, r row) {
		if t != last {
			last, place = t, 0
		}
		place++
		add(place * field(r))
	}
}

func match(left, right row) uint64 { return left.term() * right.term() }

// keepGreatest adds a value to a descending list of at most n.
func keepGreatest(best []uint32, n int, value uint32) []uint32 {
	if len(best) < n {
		best = append(best, 0)
	} else if value <= best[n-1] {
		return best
	}
	i := len(best) - 1
	for ; i > 0 && best[i-1] < value; i-- {
		best[i] = best[i-1]
	}
	best[i] = value
	return best
}

func plainTopTen(d *data) (sum uint64) {
	var best []uint32
	for rows := range d.eachEpoch() {
		best = best[:0]
		for _, r := range rows {
			best = keepGreatest(best, 10, r.Value)
		}
		for _, value := range best {
			sum += uint64(value)
		}
	}
	return sum
}

func plainTopByKey(d *data) (sum uint64) {
	best := map[uint64][]uint32{}
	for _, r := range d.records {
		best[r.Key] = keepGreatest(best[r.Key], 3, r.Value)
	}
	for key, values := range best {
		for _, value := range values {
			sum += pair(key, value)
		}
	}
	return sum
}

func plainSorted(d *data) (sum uint64) {
	var ordered []row
	for rows := range d.eachEpoch() {
		ordered = append(ordered[:0], rows...)
		slices.SortFunc(ordered, func(a, b row) int { return cmp.Compare(a.Value, b.Value) })
		for i, r := range ordered {
			sum += uint64(i+1) * uint64(r.Value)
		}
	}
	return sum
}

func plainSortedByString(d *data) (sum uint64) {
	ordered := slices.Clone(d.records)
	slices.SortFunc(ordered, func(a, b row) int { return strings.Compare(d.names[a.ID], d.names[b.ID]) })
	for i, r := range ordered {
		sum += uint64(i+1) * r.Key
	}
	return sum
}

// index uses what a join is not told: that the table has a key at most once.
func index(table []row) map[uint64]row {
	byKey := map[uint64]row{}
	for _, r := range table {
		byKey[r.Key] = r
	}
	return byKey
}

func plainJoined(d *data) (sum uint64) {
	table := index(d.table)
	for _, r := range d.records {
		if partner, found := table[r.Key]; found {
			sum += match(r, partner)
		}
	}
	return sum
}

func plainJoinedByString(d *data) (sum uint64) {
	table := map[string]row{}
	for _, r := range d.table {
		table[d.names[r.ID]] = r
	}
	for _, r := range d.records {
		if partner, found := table[d.names[r.ID]]; found {
			sum += match(r, partner)
		}
	}
	return sum
}

func plainJoinedWide(d *data) (sum uint64) {
	table := index(d.table)
	for i := range d.wide {
		if partner, found := table[d.wide[i].Key]; found {
			sum += d.wide[i].term() * partner.term()
		}
	}
	return sum
}

func plainUnmatched(d *data) (sum uint64) {
	table := index(d.table)
	for _, r := range d.records {
		if _, found := table[r.Key]; !found {
			sum += r.term()
		}
	}
	return sum
}
