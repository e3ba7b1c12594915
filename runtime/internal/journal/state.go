package journal

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/dfgen/dfgen/runtime/keyed"
)

// Snapshot is all that one checkpoint holds.
type Snapshot struct {
	ID uint64
	Manifest
	Tables []SavedTable // sorted by Part, Worker and Slot; none is empty
}

// SavedTable is a table's content. Its bytes share large buffers, so copy what is kept.
type SavedTable struct {
	Table
	Pairs  []Pair   // sorted by the key's bytes
	Values [][]byte // in the order that they were appended
}

// Pair is a key and its value.
type Pair struct{ Key, Value []byte }

// state is the sum of a run of files, whose bytes it refers to.
type state struct {
	tables map[Table]*table
	// partial says that the files do not start from nothing, so that what they
	// delete and drop has to be remembered.
	partial bool
}

type table struct {
	dropped bool                        // before what follows
	pairs   keyed.Table[string, []byte] // a value is nil for a key that a partial state deletes
	values  [][]byte
	bytes   int64
}

func newState(partial bool) *state { return &state{map[Table]*table{}, partial} }

// batchSize is how many pairs are looked up together, so that their cache misses overlap.
const batchSize = 64

func (s *state) apply(f *file) {
	var t *table
	batch := make([]keyed.Entry[string, []byte], 0, batchSize)
	flush := func() {
		if len(batch) > 0 {
			t.set(batch, s.partial && !t.dropped)
			batch = batch[:0]
		}
	}
	_ = eachChange(f.changes, len(f.Parts), func(c *change) { // parseFile has checked them
		switch c.op {
		case selectOp:
			flush()
			if t = s.tables[c.table]; t == nil {
				t = new(table)
				s.tables[c.table] = t
			}
		case putOp, deleteOp:
			key := unsafe.String(unsafe.SliceData(c.key), len(c.key))
			if batch = append(batch, keyed.Pair(keyed.String(key), key, c.value)); len(batch) == batchSize {
				flush()
			}
		case appendOp:
			t.values, t.bytes = append(t.values, c.value), t.bytes+int64(len(c.value))
		case dropOp:
			*t, batch = table{dropped: s.partial}, batch[:0]
		}
	})
	flush()
}

func (t *table) set(batch []keyed.Entry[string, []byte], rememberDeleted bool) {
	if t.pairs.Slots() == 0 {
		t.pairs.Init(rand.Uint64(), nil)
	}
	keyed.Prefetch(&t.pairs, batch)
	for _, pair := range batch {
		value, _ := t.pairs.Insert(pair.Hash, pair.Key)
		t.bytes += pairSize(pair.Key, pair.Value) - pairSize(pair.Key, *value)
		if *value = pair.Value; pair.Value == nil && !rememberDeleted {
			t.pairs.Delete(pair.Hash, pair.Key)
		}
	}
}

func pairSize(key string, value []byte) int64 {
	if value == nil {
		return 0
	}
	return int64(len(key) + len(value))
}

func (t *table) empty() bool { return t.pairs.Len() == 0 && len(t.values) == 0 }

// drain gives the fewest changes that do what the files did. It uses up the
// pairs, and leaves only the tables that had anything.
func (s *state) drain() [][]byte {
	var d Delta
	for name, t := range s.tables {
		if t.dropped {
			d.Drop(name)
		}
		if t.empty() {
			delete(s.tables, name)
		}
		for pair := range t.pairs.Drain() {
			if pair.Value == nil {
				d.Delete(name, bytesOf(pair.Key))
			} else {
				d.Put(name, bytesOf(pair.Key), pair.Value)
			}
		}
		for _, value := range t.values {
			d.Append(name, value)
		}
	}
	return d.pieces()
}

// bytesOf gives back the bytes of the file that a key was made from.
func bytesOf(key string) []byte { return unsafe.Slice(unsafe.StringData(key), len(key)) }

func snapshotOf(files []*file) *Snapshot {
	s := newState(false)
	for _, f := range files {
		s.apply(f)
	}
	last := files[len(files)-1]
	snapshot := &Snapshot{ID: last.id, Manifest: last.Manifest}
	for name, t := range s.tables {
		if t.empty() {
			continue
		}
		pairs := slices.Grow([]Pair(nil), t.pairs.Len())
		for pair := range t.pairs.Drain() {
			pairs = append(pairs, Pair{bytesOf(pair.Key), pair.Value})
		}
		slices.SortFunc(pairs, func(a, b Pair) int { return bytes.Compare(a.Key, b.Key) })
		snapshot.Tables = append(snapshot.Tables, SavedTable{name, pairs, t.values})
		delete(s.tables, name)
	}
	slices.SortFunc(snapshot.Tables, func(a, b SavedTable) int {
		return cmp.Or(cmp.Compare(a.Part, b.Part), cmp.Compare(a.Worker, b.Worker), slices.Compare(a.Slot[:], b.Slot[:]))
	})
	return snapshot
}
