package ops

import (
	"errors"
	"iter"
	"math"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/internal/pages"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// index is one side of a join: the records of each key, with their times.
//
// New records go to a log, and are grouped by key only when the other side
// probes. A side that is loaded first thus ends up as one array, in which each
// key's records are adjacent. One that trickles in has a chain of short runs.
type index[K comparable, V any] struct {
	node   *engine.Node
	groups keyed.Table[K, uint32] // numbers the keys
	newest []run                  // by group
	older  []run

	records []V
	times   []lattice.Time
	latest  lattice.Time // at or after every record

	log     log[V]   // all of it is at the last of times
	cursors []uint32 // by group; zero except while grouping
	touched []uint32
	hits    []hit[V]
}

// hit is a probe that has a match.
type hit[V any] struct {
	first, last V // loaded ahead of time, to bring the run into the cache
	run
	probe int
	group uint32
}

// run is some records of one key and time.
type run struct {
	start, end uint32 // in records
	time       uint32 // in times
	previous   uint32 // in older, plus one
}

func (x *index[K, V]) init(n *engine.Node, own func(K) K) {
	x.node = n
	x.groups.Init(n.Worker.Seed(), own)
}

func (x *index[K, V]) add(at lattice.Time, entries []keyed.Entry[K, V]) {
	if uint64(len(x.records)+x.log.size+len(entries)) > math.MaxUint32 {
		x.node.Fail(errors.New("one side holds over 2³² records on one worker; use more workers"))
	}
	if len(x.times) == 0 || x.times[len(x.times)-1] != at {
		x.log.eachBucket(x.group)
		x.times, x.latest = append(x.times, at), x.latest.Join(at)
	}
	keyed.Prefetch(&x.groups, entries)
	for i := range entries {
		entry := &entries[i]
		group := x.groups.Index(keyed.Small(entry.Hash))
		if group == nil {
			var added bool
			if group, added = x.groups.Insert(entry.Hash, entry.Key); added {
				*group = uint32(x.groups.Len() - 1)
			}
		}
		x.log.add(*group, entry.Value)
	}
}

// group moves one bucket of the log to the records, by a counting sort.
func (x *index[K, V]) group(bucket uint32) {
	x.newest, x.cursors = pages.Extend(x.newest, x.groups.Len()), pages.Extend(x.cursors, x.groups.Len())
	x.records = pages.Grow(x.records, x.log.size)
	blocks, end := x.log.blocks(bucket), uint32(len(x.records))
	records, cursors, touched := x.records[:cap(x.records)], x.cursors, x.touched[:0]
	for _, block := range blocks {
		for i := range block {
			if cursors[block[i].group]++; cursors[block[i].group] == 1 {
				touched = append(touched, block[i].group)
			}
		}
	}
	for _, group := range touched {
		next := run{start: end, end: end + cursors[group], time: uint32(len(x.times) - 1)}
		if x.newest[group].end > 0 {
			x.older = append(x.older, x.newest[group])
			next.previous = uint32(len(x.older))
		}
		x.newest[group], cursors[group], end = next, next.start, next.end
	}
	for _, block := range blocks {
		for i := range block {
			records[cursors[block[i].group]] = block[i].record
			cursors[block[i].group]++
		}
	}
	for _, group := range touched {
		cursors[group] = 0
	}
	x.records, x.touched = records[:end], touched
	x.log.empty(bucket)
}

// matches gives each probe with runs of the records that share its key. Before
// each run, it sets the outlet to the time of those pairs.
func matches[K comparable, V, P, O any](
	x *index[K, V], out *engine.Outlet[O], at lattice.Time, probes []keyed.Entry[K, P],
) iter.Seq2[*keyed.Entry[K, P], []V] {
	return func(yield func(*keyed.Entry[K, P], []V) bool) {
		if x.groups.Len() == 0 {
			return
		}
		out.Begin(at)
		allEarlier := x.latest.LessEq(at)
		keyed.Prefetch(&x.groups, probes)
		// Each pass has loads that do not wait on one another.
		x.hits = x.hits[:0]
		for i := range probes {
			if group := x.groups.Lookup(probes[i].Hash, probes[i].Key); group != nil {
				x.hits = append(x.hits, hit[V]{probe: i, group: *group})
			}
		}
		for i := 0; i < len(x.hits) && x.log.size > 0; i++ {
			if bucket := x.hits[i].group / bucketGroups; x.log.holds(bucket) {
				x.group(bucket)
			}
		}
		for i := range x.hits {
			x.hits[i].run = x.newest[x.hits[i].group]
		}
		for i := range x.hits {
			h := &x.hits[i]
			h.first, h.last = x.records[h.start], x.records[h.end-1]
		}
		for i := range x.hits {
			for r := x.hits[i].run; ; r = x.older[r.previous-1] {
				if !allEarlier {
					out.Begin(at.Join(x.times[r.time]))
				}
				if yield(&probes[x.hits[i].probe], x.records[r.start:r.end]); r.previous == 0 {
					break
				}
			}
		}
	}
}

func (x *index[K, V]) small() bool { return cap(x.records)+x.log.size+x.groups.Slots() <= 64 }

func (x *index[K, V]) clear() {
	x.groups.Clear()
	x.log.eachBucket(x.log.empty)
	clear(x.records)
	clear(x.newest)
	x.records, x.newest, x.cursors, x.older = x.records[:0], x.newest[:0], x.cursors[:0], x.older[:0]
	x.times, x.latest = x.times[:0], lattice.Time{}
}
