package journal

import (
	"bytes"
	"cmp"
	"slices"
	"unsafe"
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
	dropped bool              // before what follows
	pairs   map[string][]byte // nil for a key that a partial state deletes
	values  [][]byte
	bytes   int64
}

func newState(partial bool) *state { return &state{map[Table]*table{}, partial} }

func (s *state) apply(f *file) {
	var t *table
	_ = eachChange(f.changes, len(f.Parts), func(c *change) { // parseFile has checked them
		switch c.op {
		case selectOp:
			if t = s.tables[c.table]; t == nil {
				t = new(table)
				s.tables[c.table] = t
			}
		case putOp, deleteOp:
			t.set(unsafe.String(unsafe.SliceData(c.key), len(c.key)), c.value, s.partial && !t.dropped)
		case appendOp:
			t.values, t.bytes = append(t.values, c.value), t.bytes+int64(len(c.value))
		case dropOp:
			*t = table{dropped: s.partial}
		}
	})
}

func (t *table) set(key string, value []byte, rememberDeleted bool) {
	if value == nil && !rememberDeleted {
		delete(t.pairs, key)
		return
	}
	if t.pairs == nil {
		t.pairs = map[string][]byte{}
	}
	t.pairs[key] = value
}

func (t *table) empty() bool { return len(t.pairs) == 0 && len(t.values) == 0 }

func (t *table) size() int64 {
	size := t.bytes
	for key, value := range t.pairs {
		size += int64(len(key) + len(value))
	}
	return size
}

// pieceSize bounds the buffers of a merged file, which would otherwise be copied as they grow.
const pieceSize = 1 << 20

// changes gives the fewest changes that do what the files did.
func (s *state) changes() (pieces [][]byte) {
	var d Delta
	cut := func() {
		if d.Len() >= pieceSize {
			pieces, d.data = append(pieces, d.data), make([]byte, 0, pieceSize+pieceSize/16)
		}
	}
	for name, t := range s.tables {
		if t.dropped {
			d.Drop(name)
		}
		for key, value := range t.pairs {
			if cut(); value == nil {
				d.Delete(name, bytesOf(key))
			} else {
				d.Put(name, bytesOf(key), value)
			}
		}
		for _, value := range t.values {
			cut()
			d.Append(name, value)
		}
	}
	return append(pieces, d.data)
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
		pairs := slices.Grow([]Pair(nil), len(t.pairs))
		for key, value := range t.pairs {
			pairs = append(pairs, Pair{bytesOf(key), value})
		}
		slices.SortFunc(pairs, func(a, b Pair) int { return bytes.Compare(a.Key, b.Key) })
		snapshot.Tables, t.pairs = append(snapshot.Tables, SavedTable{name, pairs, t.values}), nil
	}
	slices.SortFunc(snapshot.Tables, func(a, b SavedTable) int {
		return cmp.Or(cmp.Compare(a.Part, b.Part), cmp.Compare(a.Worker, b.Worker), slices.Compare(a.Slot[:], b.Slot[:]))
	})
	return snapshot
}
