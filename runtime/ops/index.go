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
// probes. A side that is loaded first thus ends up with each
// key's records adjacent. One that trickles in has a chain of short runs.
type index[K comparable, V any] struct {
	node   *engine.Node
	groups keyed.Table[K, uint32] // numbers the keys
	newest []run                  // by group
	older  []run

	chunks []chunk[V]
	arena  []V          // its length is what chunks have taken
	size   int          // records in the chunks
	latest lattice.Time // at or after every record

	logTime lattice.Time
	log     log[V]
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

// chunk is some records of one time. Unlike one array, chunks are never copied.
type chunk[V any] struct {
	records []V
	at      lattice.Time
}

// run is some records of one key, within a chunk.
type run struct {
	chunk      uint32
	start, end uint32
	previous   uint32 // in older, plus one
}

func (x *index[K, V]) init(n *engine.Node, own func(K) K) {
	x.node = n
	x.groups.Init(n.Worker.Seed(), own)
}

func (x *index[K, V]) add(at lattice.Time, entries []keyed.Entry[K, V]) {
	if uint64(x.size+x.log.size+len(entries)) > math.MaxUint32 {
		x.node.Fail(errors.New("one side holds over 2³² records on one worker; use more workers"))
	}
	if x.logTime != at {
		x.log.eachBucket(x.group)
		x.logTime, x.latest = at, x.latest.Join(at)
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
	blocks := x.log.blocks(bucket)
	records, end := x.reserve((len(blocks)-1)*blockRecords + len(blocks[len(blocks)-1]))
	cursors, touched := x.cursors, x.touched[:0]
	for _, block := range blocks {
		for i := range block {
			if cursors[block[i].group]++; cursors[block[i].group] == 1 {
				touched = append(touched, block[i].group)
			}
		}
	}
	for _, group := range touched {
		next := run{start: end, end: end + cursors[group], chunk: uint32(len(x.chunks) - 1)}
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
	x.touched = touched
	x.log.empty(bucket)
}

// reserve makes room at the end of the last chunk, and gives its records and where the room starts.
func (x *index[K, V]) reserve(count int) ([]V, uint32) {
	fits := len(x.arena)+count <= cap(x.arena)
	if !fits {
		x.arena = pages.Make[V](0, max(count, min(x.size, largestArena)))
	}
	if !fits || len(x.chunks) == 0 || x.chunks[len(x.chunks)-1].at != x.logTime {
		x.chunks = append(x.chunks, chunk[V]{x.arena[len(x.arena):], x.logTime})
	}
	last := &x.chunks[len(x.chunks)-1]
	start := len(last.records)
	x.arena, last.records, x.size = x.arena[:len(x.arena)+count], last.records[:start+count], x.size+count
	return last.records, uint32(start)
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
			records := x.chunks[h.chunk].records
			h.first, h.last = records[h.start], records[h.end-1]
		}
		for i := range x.hits {
			for r := x.hits[i].run; ; r = x.older[r.previous-1] {
				if !allEarlier {
					out.Begin(at.Join(x.chunks[r.chunk].at))
				}
				if yield(&probes[x.hits[i].probe], x.chunks[r.chunk].records[r.start:r.end]); r.previous == 0 {
					break
				}
			}
		}
	}
}

func (x *index[K, V]) small() bool { return x.size+cap(x.arena)+x.log.size+x.groups.Slots() <= 64 }

func (x *index[K, V]) clear() {
	x.groups.Clear()
	x.log.eachBucket(x.log.empty)
	clear(x.arena)
	clear(x.chunks)
	clear(x.newest)
	x.arena, x.chunks, x.newest, x.cursors, x.older = x.arena[:0], x.chunks[:0], x.newest[:0], x.cursors[:0], x.older[:0]
	x.size, x.logTime, x.latest = 0, lattice.Time{}, lattice.Time{}
}
