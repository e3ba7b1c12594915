package ops

import "github.com/dfgen/dfgen/runtime/internal/pages"

// bucketGroups is few enough that sorting one bucket stays in the cache.
const bucketGroups = 1 << 13

// log holds records that are yet to be sorted, in buckets of nearby groups.
type log[V any] struct {
	buckets []bucket[V]
	used    []uint32 // the buckets that may not be empty
	filled  int      // how many are not
	records blockPool[V]
	groups  blockPool[uint16]
}

// bucket has blocks of records. Its first starts small, and is not from a pool.
type bucket[V any] struct {
	logBlock[V] // the last; of no length if the bucket is empty
	taken       int
	full        []logBlock[V]
	listed      bool
}

type logBlock[V any] struct {
	records []V
	groups  []uint16 // within the bucket
}

// cover makes buckets for the groups below a bound.
func (l *log[V]) cover(bound uint32) {
	l.buckets = pages.Extend(l.buckets, max(len(l.buckets), int(bound/bucketGroups)+1))
}

// open gives the bucket for a group, with room for a record.
func (l *log[V]) open(group uint32) *bucket[V] {
	i := group / bucketGroups
	b := &l.buckets[i]
	if b.taken == 0 {
		l.filled++
	}
	if !b.listed {
		b.listed, l.used = true, append(l.used, i)
	}
	if b.taken == blockRecords {
		b.full = append(b.full, b.logBlock)
		b.logBlock, b.taken = logBlock[V]{l.records.get(), l.groups.get()}, 0
	} else {
		length := max(4*b.taken, 4)
		b.records, b.groups = pages.Extend(b.records, length), pages.Extend(b.groups, length)
	}
	return b
}

// put reports false if the bucket must be opened first.
func (b *bucket[V]) put(group uint32, record V) bool {
	i := b.taken
	if uint(i) >= uint(len(b.records)) {
		return false
	}
	b.records[i], b.groups[i], b.taken = record, uint16(group%bucketGroups), i+1
	return true
}

func (l *log[V]) holds(bucket uint32) bool { return l.buckets[bucket].taken > 0 }

// blocks gives a bucket's records and their number. It must then be emptied.
func (l *log[V]) blocks(bucket uint32) (blocks []logBlock[V], count int) {
	b := &l.buckets[bucket]
	blocks = append(b.full, logBlock[V]{b.records[:b.taken], b.groups[:b.taken]}) //nolint:gocritic // The bucket's own list keeps its length.
	b.full = blocks[:len(b.full)]
	return blocks, len(b.full)*blockRecords + b.taken
}

func (l *log[V]) empty(bucket uint32) {
	blocks, _ := l.blocks(bucket)
	for _, block := range blocks[1:] {
		l.records.put(block.records)
		l.groups.put(block.groups)
	}
	b, first := &l.buckets[bucket], blocks[0]
	clear(first.records)
	clear(blocks)
	b.records, b.groups, b.full, b.taken = first.records[:0], first.groups[:0], b.full[:0], 0
	if l.filled--; l.filled == 0 {
		l.groups = blockPool[uint16]{}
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
