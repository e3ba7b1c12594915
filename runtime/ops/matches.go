package ops

import (
	"iter"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// matches gives each probe with runs of the records that share its key. Before
// each run, it sets the outlet to the time of those pairs.
func matches[K comparable, V, P, O any](
	x *index[K, V], out *engine.Outlet[O], at lattice.Time, probes []keyed.Entry[K, P],
) iter.Seq2[*keyed.Entry[K, P], []V] {
	return func(yield func(*keyed.Entry[K, P], []V) bool) {
		if x.size == 0 {
			return
		}
		out.Begin(at)
		allEarlier := x.latest.LessEq(at)
		for _, g := range [...]*groups[V]{&x.numbered, x.direct} {
			for _, h := range findHits(x, g, probes) {
				for r := h.run; r.end > 0; {
					if !allEarlier {
						out.Begin(at.Join(g.times[r.time]))
					}
					records := g.records.span(r.start, r.end)
					yield(&probes[h.probe], records)
					if r.start += uint32(len(records)); r.start == r.end {
						r = g.before(r)
					}
				}
			}
		}
	}
}

// findHits works in passes, each with loads that do not wait on one another.
func findHits[K comparable, V, P any](x *index[K, V], g *groups[V], probes []keyed.Entry[K, P]) []hit {
	hits := x.hits[:0]
	switch g {
	case nil:
		return nil
	case x.direct:
		for i := range probes {
			if key := keyed.Small(probes[i].Hash); key < uint64(g.bound) {
				hits = append(hits, hit{probe: uint32(i), group: uint32(key)})
			}
		}
	default:
		keyed.Prefetch(&x.numbers, probes)
		filter := x.filter
		if x.numbers.Len() > fewKeys {
			filter = ^uint64(0)
		}
		for i := range probes {
			hash, key := probes[i].Hash, probes[i].Key
			if filter&filterBit(hash) == 0 {
				continue
			}
			group := x.numbers.Index(keyed.Small(hash))
			if group == nil {
				group = x.numbers.Find(hash, key)
			}
			if group == nil && key != probes[i].Key { // it holds a NaN
				group = x.numbers.Lookup(hash, key)
			}
			if group != nil {
				hits = append(hits, hit{probe: uint32(i), group: *group})
			}
		}
	}
	for i := 0; i < len(hits) && g.log.filled > 0; i++ {
		if bucket := hits[i].group / bucketGroups; g.log.holds(bucket) {
			g.sort(bucket)
		}
	}
	for i := range hits {
		hits[i].run = g.run(hits[i].group)
	}
	if x.hits = hits; x.size > cachedRecords {
		x.warm(g)
	}
	return hits
}

// warm brings the hits' records into the cache.
func (x *index[K, V]) warm(g *groups[V]) {
	for _, h := range x.hits {
		if h.end > 0 {
			x.warmer.Value(g.records.at(h.start))
			x.warmer.Value(g.records.at(h.end - 1))
		}
	}
	if !x.warmer.HasSlice() {
		return
	}
	for _, h := range x.hits {
		if g.reads += int(h.end - h.start); h.end > 0 {
			x.warmer.Slice(g.records.at(h.start))
		}
	}
	// Records that are read again and again repay having their slices in the same order.
	if length := g.records.length; x.packs && g.reads > int(length)+int(length)/2 {
		for g.packed < length {
			records := g.records.span(g.packed, length)
			x.warmer.Pack(records)
			g.packed += uint32(len(records))
		}
		g.reads = 0
	}
}
