package ops

import (
	"github.com/dfgen/dfgen/runtime/internal/pages"
)

const (
	// bucketGroups is few enough that grouping one bucket stays in the cache.
	bucketGroups = 1 << 13
	blockRecords = 1 << 9
	// largestArena is in records. Go may zero, and so touch, all of an allocation.
	largestArena = 1 << 21
)

// log holds records that are yet to be grouped, in buckets of nearby groups.
// A bucket is a list of blocks, so that growing copies next to nothing.
type log[V any] struct {
	buckets []bucket[V]
	used    []uint32 // the buckets that may not be empty
	size    int
	arena   []logged[V] // where the next blocks come from
}

type bucket[V any] struct {
	last   []logged[V]
	full   [][]logged[V]
	listed bool
}

type logged[V any] struct {
	record V
	group  uint32
}

func (l *log[V]) add(group uint32, record V) {
	i := group / bucketGroups
	if int(i) >= len(l.buckets) {
		l.buckets = pages.Extend(l.buckets, int(i)+1)
	}
	b := &l.buckets[i]
	if !b.listed {
		b.listed, l.used = true, append(l.used, i)
	}
	if len(b.last) == blockRecords {
		if len(l.arena) == 0 {
			l.arena = pages.Make[logged[V]](0, min((l.size/2/blockRecords+1)*blockRecords, largestArena))
			l.arena = l.arena[:cap(l.arena)]
		}
		b.full, b.last, l.arena = append(b.full, b.last), l.arena[:0:blockRecords], l.arena[blockRecords:]
	}
	b.last = append(b.last, logged[V]{record, group})
	l.size++
}

func (l *log[V]) holds(bucket uint32) bool { return len(l.buckets[bucket].last) > 0 }

// blocks gives a bucket's records, which must then be emptied.
func (l *log[V]) blocks(bucket uint32) [][]logged[V] {
	b := &l.buckets[bucket]
	blocks := append(b.full, b.last) //nolint:gocritic // The bucket's own list keeps its length.
	b.full = blocks[:len(b.full)]
	return blocks
}

// empty keeps a bucket's first block, which is not part of an arena.
func (l *log[V]) empty(bucket uint32) {
	b := &l.buckets[bucket]
	l.size -= len(b.full)*blockRecords + len(b.last)
	if len(b.full) > 0 {
		b.last, b.full = b.full[0], nil
	}
	if b.last = b.last[:0]; l.size == 0 {
		l.arena = nil
	}
}

// eachBucket calls a function that empties it for each bucket that has records.
func (l *log[V]) eachBucket(empty func(bucket uint32)) {
	for _, bucket := range l.used {
		if l.buckets[bucket].listed = false; l.holds(bucket) {
			empty(bucket)
		}
	}
	l.used = l.used[:0]
}
