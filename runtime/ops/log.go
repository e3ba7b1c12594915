package ops

import (
	"iter"

	"github.com/dfgen/dfgen/runtime/internal/pages"
)

const (
	// bucketGroups is few enough that grouping one bucket stays in the cache.
	bucketGroups = 1 << 13
	blockRecords = 1 << 9
)

// log holds records that are yet to be grouped, in buckets of nearby groups.
// A bucket is a list of blocks, so that growing copies next to nothing.
type log[V any] struct {
	buckets []bucket[V]
	used    []uint32 // the buckets that are not empty
	size    int
	arena   []logged[V] // where the next blocks come from
}

type bucket[V any] struct {
	last []logged[V]
	full [][]logged[V]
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
	if len(b.last) == 0 {
		l.used = append(l.used, i)
	} else if len(b.last) == blockRecords {
		if len(l.arena) == 0 {
			l.arena = pages.Make[logged[V]](0, (l.size/2/blockRecords+1)*blockRecords)
			l.arena = l.arena[:cap(l.arena)]
		}
		b.full, b.last, l.arena = append(b.full, b.last), l.arena[:0:blockRecords], l.arena[blockRecords:]
	}
	b.last = append(b.last, logged[V]{record, group})
	l.size++
}

// all gives the blocks of each bucket in turn.
func (l *log[V]) all() iter.Seq[[][]logged[V]] {
	return func(yield func([][]logged[V]) bool) {
		for _, i := range l.used {
			b := &l.buckets[i]
			blocks := append(b.full, b.last) //nolint:gocritic // The bucket's own list stays as it is.
			if b.full = blocks[:len(b.full)]; !yield(blocks) {
				return
			}
		}
	}
}

// clear keeps each bucket's first block, which is not part of an arena.
func (l *log[V]) clear() {
	for _, i := range l.used {
		b := &l.buckets[i]
		if len(b.full) > 0 {
			b.last, b.full = b.full[0], nil
		}
		b.last = b.last[:0]
	}
	l.used, l.size, l.arena = l.used[:0], 0, nil
}
