package ops

import (
	"github.com/dfgen/dfgen/runtime/internal/pages"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// groups holds records by the number of their group, with their times.
//
// New records go to a log, and are sorted only when they are asked for. Those
// that are all added first thus end up adjacent in each group. Those that
// trickle in make a chain of short runs. Until a group gets a second record, as
// it never does in a table with unique keys, none of that is needed.
type groups[V any] struct {
	log     log[V]
	logTime lattice.Time
	bound   uint32 // above every group

	records blockList[V]
	times   []lattice.Time
	singles uint32 // each of the first groups has the record of that number, at the first time
	newest  []run  // by group, where that record is not the newest
	older   []run
	packed  uint32 // the records whose slices have been made adjacent
	reads   int    // of records, since then

	marked  bool
	journal []uint32 // the group of each run made since the first mark

	cursors []uint32 // within a bucket; zero except while sorting
	touched []uint16
}

// run is some adjacent records of one group and time. The zero run is none.
type run struct {
	start, end uint32
	time       uint32
	previous   uint32 // in older, plus one
}

// begin readies the log for records of one time, in groups below a bound.
func (g *groups[V]) begin(at lattice.Time, bound uint32) {
	if g.logTime != at {
		g.sortAll()
		g.logTime = at
	}
	if bound > g.bound {
		g.bound = bound
		g.log.cover(bound)
	}
}

// takesSingles reports whether addSingle may follow begin.
func (g *groups[V]) takesSingles() bool {
	return g.records.length == g.singles && g.log.filled == 0 && (g.singles == 0 || g.times[0] == g.logTime)
}

// addSingle adds the record of the group after the singles.
func (g *groups[V]) addSingle(record *V) {
	if g.singles == 0 {
		g.times = append(g.times[:0], g.logTime)
	}
	*g.records.push(&g.log.records) = *record
	g.singles++
}

func (g *groups[V]) sortAll() { g.log.eachBucket(g.sort) }

// sort moves one bucket of the log to the records, by counting.
func (g *groups[V]) sort(bucket uint32) {
	g.newest, g.cursors = pages.Extend(g.newest, int(g.bound)), pages.Extend(g.cursors, int(min(g.bound, bucketGroups)))
	if len(g.times) == 0 || g.times[len(g.times)-1] != g.logTime {
		g.times = append(g.times, g.logTime)
	}
	blocks, count := g.log.blocks(bucket)
	end := g.records.length
	g.records.extend(count, &g.log.records)
	touched := g.count(blocks, count)
	cursors, records := g.cursors, g.records
	for _, low := range touched {
		group := bucket*bucketGroups + uint32(low)
		next := run{start: end, end: end + cursors[low], time: uint32(len(g.times) - 1)}
		if last := g.run(group); last.end > 0 {
			g.older = append(g.older, last)
			next.previous = uint32(len(g.older))
		}
		if g.marked {
			g.journal = append(g.journal, group)
		}
		g.newest[group], cursors[low], end = next, next.start, next.end
	}
	for _, block := range blocks {
		scatter(block, cursors, records.blocks)
	}
	for _, low := range touched {
		cursors[low] = 0
	}
	g.log.empty(bucket)
}

// count sets the cursors to the sizes of a bucket's groups, and lists those that have records.
func (g *groups[V]) count(blocks []logBlock[V], records int) []uint16 {
	cursors, touched := g.cursors, g.touched[:0]
	if records < len(cursors)/4 {
		for _, low := range blocks[0].groups { // so few fit in one block
			if cursors[low]++; cursors[low] == 1 {
				touched = append(touched, low)
			}
		}
	} else {
		for _, block := range blocks {
			for _, low := range block.groups {
				cursors[low]++
			}
		}
		for low, size := range cursors {
			if size > 0 {
				touched = append(touched, uint16(low))
			}
		}
	}
	g.touched = touched
	return touched
}

func scatter[V any](from logBlock[V], cursors []uint32, to [][]V) {
	for i, low := range from.groups {
		place := cursors[low]
		cursors[low], to[place/blockRecords][place%blockRecords] = place+1, from.records[i]
	}
}

// run gives a group's newest records, which must have been sorted.
func (g *groups[V]) run(group uint32) run {
	if int(group) < len(g.newest) && g.newest[group].end > 0 {
		return g.newest[group]
	}
	if group < g.singles {
		return run{start: group, end: group + 1}
	}
	return run{}
}

// before gives the run that is next older in its group.
func (g *groups[V]) before(r run) run {
	if r.previous == 0 {
		return run{}
	}
	return g.older[r.previous-1]
}

// groupsMark is how long the lists were.
type groupsMark struct {
	records               uint32
	times, older, journal int
}

func (g *groups[V]) mark() groupsMark {
	g.sortAll()
	g.marked = true
	return groupsMark{g.records.length, len(g.times), len(g.older), len(g.journal)}
}

func (g *groups[V]) revert(to groupsMark) {
	g.log.eachBucket(g.log.empty)
	for _, group := range g.journal[to.journal:] {
		for g.newest[group].end > to.records {
			g.newest[group] = g.before(g.newest[group])
		}
		if g.newest[group].end <= g.singles { // an earlier mark may yet take that away
			g.newest[group] = run{}
		}
	}
	g.records.truncate(to.records, &g.log.records)
	g.singles, g.packed, g.reads = min(g.singles, to.records), min(g.packed, to.records), 0
	g.times, g.older, g.journal = g.times[:to.times], g.older[:to.older], g.journal[:to.journal]
}

func (g *groups[V]) clear() {
	g.journal = g.journal[:0]
	g.revert(groupsMark{})
	clear(g.newest)
	g.newest, g.cursors, g.bound, g.marked = g.newest[:0], g.cursors[:0], 0, false
}
