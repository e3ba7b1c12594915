package ops

import (
	"errors"
	"math"
	"math/bits"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/internal/pages"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

const (
	// Once an index has numbered manyKeys, an integer key that is below about
	// directPlaces times their number needs none: it is its own group.
	manyKeys     = 1 << 10
	directPlaces = 8
	// A table of fewKeys is so full that a filter is the quicker way to miss.
	fewKeys = 8
	// cachedRecords is the size beyond which an index's records usually miss the cache.
	cachedRecords = 1 << 14
)

// index is one side of a join: the records of each key, with their times.
// An integer key may have some that are numbered and some that are direct.
type index[K comparable, V any] struct {
	node     *engine.Node
	numbers  keyed.Table[K, uint32]
	filter   uint64 // has the filterBit of each numbered key
	numbered groups[V]
	direct   *groups[V] // nil until it is needed
	size     int
	most     int          // records that it has had at once
	latest   lattice.Time // at or after every record
	packs    bool         // nothing depends on where its records' slices are

	others []keyed.Entry[K, V]
	hits   []hit
	warmer pages.Warmer[V]
}

// hit is a probe that may have a match.
type hit struct {
	run
	probe, group uint32
}

func filterBit(hash uint64) uint64 { return 1 << (hash >> 32 % 64) }

func (x *index[K, V]) init(n *engine.Node, own func(K) K) {
	x.node = n
	x.numbers.Init(n.Worker.Seed(), own)
}

func (x *index[K, V]) add(at lattice.Time, entries []keyed.Entry[K, V]) {
	if len(entries) == 0 {
		return
	}
	if x.size += len(entries); uint64(x.size) > math.MaxUint32 {
		x.node.Fail(errors.New("one side holds over 2³² records on one worker; use more workers"))
	}
	x.latest, x.most = x.latest.Join(at), max(x.most, x.size)
	if x.numbers.Len() >= manyKeys && keyed.Small(entries[0].Hash) < keyed.SmallBound {
		entries = x.addDirect(at, entries)
	}
	g := &x.numbered
	g.begin(at, uint32(x.numbers.Len()+len(entries)))
	keyed.Prefetch(&x.numbers, entries)
	unique := g.takesSingles()
	for i := range entries {
		entry := &entries[i]
		group := x.numbers.Index(keyed.Small(entry.Hash))
		if group == nil && !unique {
			group = x.numbers.Find(entry.Hash, entry.Key)
		}
		if group == nil {
			var added bool
			if group, added = x.numbers.Insert(entry.Hash, entry.Key); added {
				*group, x.filter = uint32(x.numbers.Len()-1), x.filter|filterBit(entry.Hash)
			}
		}
		if unique = unique && *group == g.singles; unique {
			g.addSingle(&entry.Value)
		} else if !g.log.buckets[*group/bucketGroups].put(*group, entry.Value) {
			g.log.open(*group).put(*group, entry.Value)
		}
	}
}

// addDirect adds the entries whose keys are their own groups, and gives the others.
func (x *index[K, V]) addDirect(at lattice.Time, entries []keyed.Entry[K, V]) []keyed.Entry[K, V] {
	if x.direct == nil {
		x.direct = new(groups[V])
	}
	limit := min(uint64(1)<<bits.Len64(uint64(x.numbers.Len())*directPlaces), keyed.SmallBound)
	x.direct.begin(at, uint32(limit))
	buckets, others := x.direct.log.buckets, x.others[:0]
	for i := range entries {
		key := keyed.Small(entries[i].Hash)
		if key >= limit {
			others = append(others, entries[i])
		} else if !buckets[key/bucketGroups].put(uint32(key), entries[i].Value) {
			x.direct.log.open(uint32(key)).put(uint32(key), entries[i].Value)
		}
	}
	x.others = others
	return others
}

// indexMark is a moment in the life of an index.
type indexMark struct {
	numbered, direct groupsMark
	size             int
	latest           lattice.Time
}

// mark gives a mark that is good until the index is cleared, or reverts to an earlier one.
func (x *index[K, V]) mark() indexMark {
	if x.direct == nil {
		x.direct = new(groups[V])
	}
	return indexMark{x.numbered.mark(), x.direct.mark(), x.size, x.latest}
}

// revert forgets the records added since a mark, in time that follows their
// number. Their keys stay numbered, for the retry that will add them again.
func (x *index[K, V]) revert(to indexMark) {
	x.numbered.revert(to.numbered)
	x.direct.revert(to.direct)
	x.size, x.latest = to.size, to.latest
}

func (x *index[K, V]) small() bool { return x.most+x.numbers.Slots() <= 64 }

// abandon frees a large index that nothing will probe again, though its scope may last.
func (x *index[K, V]) abandon() (freed int) {
	if x.size > cachedRecords {
		freed = x.size
		x.numbered, x.direct, x.most = groups[V]{}, nil, 0
		x.clear()
	}
	return freed
}

// clear keeps the memory for the next use, unless the last had little need of it.
func (x *index[K, V]) clear() {
	if x.most > 64*(x.size+blockRecords) {
		x.numbered, x.direct, x.most = groups[V]{}, nil, 0
	}
	if x.numbered.clear(); x.direct != nil {
		x.direct.clear()
	}
	x.numbers.Clear()
	x.size, x.filter, x.latest = 0, 0, lattice.Time{}
}
