package ops

import (
	"errors"
	"iter"
	"math"
	"sort"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// index is one side of a join: the records of each key, with their times.
// A key's records form a chain through one array, newest first.
type index[K comparable, V any] struct {
	node    *engine.Node
	newest  keyed.Table[K, uint32] // a position in records, plus one
	records []V
	earlier []uint32 // for each record, the one before it in its chain, likewise
	spans   []span
	latest  lattice.Time // at or after every record
}

// span says that the records from start up to the next span are at one time.
type span struct {
	start uint32
	at    lattice.Time
}

func (x *index[K, V]) init(n *engine.Node, own func(K) K) {
	x.node = n
	x.newest.Init(n.Worker.Seed(), own)
}

func (x *index[K, V]) add(at lattice.Time, entries []keyed.Entry[K, V]) {
	if uint64(len(x.records)+len(entries)) > math.MaxUint32 {
		x.node.Fail(errors.New("one side holds over 2³² records on one worker; use more workers"))
	}
	if len(x.spans) == 0 || x.spans[len(x.spans)-1].at != at {
		x.spans = append(x.spans, span{uint32(len(x.records)), at})
		x.latest = x.latest.Join(at)
	}
	keyed.Prefetch(&x.newest, entries)
	for i := range entries {
		entry := &entries[i]
		newest := x.newest.Find(entry.Hash, entry.Key)
		if newest == nil {
			newest, _ = x.newest.Insert(entry.Hash, entry.Key)
		}
		x.records, x.earlier = append(x.records, entry.Value), append(x.earlier, *newest)
		*newest = uint32(len(x.records))
	}
}

// matches gives each probe with runs of the records that share its key. Before
// each run, it sets the outlet to the time of those pairs.
func matches[K comparable, V, P, O any](
	x *index[K, V], out *engine.Outlet[O], at lattice.Time, probes []keyed.Entry[K, P],
) iter.Seq2[*keyed.Entry[K, P], []V] {
	return func(yield func(*keyed.Entry[K, P], []V) bool) {
		if len(x.records) == 0 {
			return
		}
		out.Begin(at)
		allEarlier := x.latest.LessEq(at)
		keyed.Prefetch(&x.newest, probes)
		for i := range probes {
			newest := x.newest.Lookup(probes[i].Hash, probes[i].Key)
			if newest == nil {
				continue
			}
			for next := *newest; next != 0; next = x.earlier[next-1] {
				if !allEarlier {
					out.Begin(at.Join(x.timeOf(next - 1)))
				}
				yield(&probes[i], x.records[next-1:next])
			}
		}
	}
}

func (x *index[K, V]) timeOf(position uint32) lattice.Time {
	return x.spans[sort.Search(len(x.spans), func(i int) bool { return x.spans[i].start > position })-1].at
}

func (x *index[K, V]) clear() {
	x.newest.Clear()
	clear(x.records)
	x.records, x.earlier, x.spans, x.latest = x.records[:0], x.earlier[:0], x.spans[:0], lattice.Time{}
}
