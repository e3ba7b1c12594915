package engine

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/dfgen/dfgen/runtime/internal/codec"
	"github.com/dfgen/dfgen/runtime/internal/wire"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Log saves state that is a list of records for each slot, beside whatever the
// node makes of them. Records do not change, so each is encoded once, and after
// the workers have gone on. A nil Log, that of a run without checkpoints, does nothing.
type Log[T any] struct {
	part   *Part
	chunks chunkLog
	codec  *codec.Codec[T]
	eager  bool // its records do change
}

// Logger is a *Log, for a type that should not have all of one compiled.
type Logger[T any] interface {
	Append(chunk Chunk, records []T)
	Drop(slot lattice.Time)
}

// Chunk says where some records of a log belong.
type Chunk struct {
	Slot   lattice.Time
	At     lattice.Time
	Epochs []uint64 // if not empty, each record's own
	Worker int
	Skip   uint64 // how many elements of the first record's sequence have been sent
}

// chunkLog is the part of a log that does not depend on its type.
type chunkLog struct {
	*Part
	unsaved map[lattice.Time][]encoder
	saved   map[lattice.Time]bool
	dropped []lattice.Time
}

type encoder = func([]byte) ([]byte, error)

// NewLog is for a function given to OnRestore.
func NewLog[T any](n *Node, name string) *Log[T] {
	l := &Log[T]{codec: Must(n, codec.For[T])}
	l.part = n.Part(name, nil, l.codec.Schema())
	l.chunks.init(l.part)
	return l
}

func (l *chunkLog) init(p *Part) {
	l.Part, l.unsaved, l.saved = p, map[lattice.Time][]encoder{}, map[lattice.Time]bool{}
	p.node.OnSave(l.save)
}

// Append adds a copy of some records to a slot.
func (l *Log[T]) Append(chunk Chunk, records []T) {
	if l == nil {
		return
	}
	if l.eager {
		encoded, err := l.codec.AppendAll(nil, records)
		l.chunks.add(chunk, len(records), func(buf []byte) ([]byte, error) { return append(buf, encoded...), err })
		return
	}
	own := slices.Clone(records)
	l.chunks.add(chunk, len(own), func(buf []byte) ([]byte, error) { return l.codec.AppendAll(buf, own) })
}

func (l *chunkLog) add(chunk Chunk, count int, records encoder) {
	slot := chunk.Slot
	chunk.Epochs = slices.Clone(chunk.Epochs)
	before := l.unsaved[slot]
	l.unsaved[slot] = append(before, func(buf []byte) ([]byte, error) { return records(chunk.appendHeader(buf, count)) })
	if l.node.Undoable() {
		l.node.OnUndo(func() { l.set(slot, before) })
	}
}

func (l *chunkLog) set(slot lattice.Time, unsaved []encoder) {
	if l.unsaved[slot] = unsaved; len(unsaved) == 0 {
		delete(l.unsaved, slot)
	}
}

// Drop empties a slot.
func (l *Log[T]) Drop(slot lattice.Time) {
	if l != nil {
		l.chunks.drop(slot)
	}
}

func (l *chunkLog) drop(slot lattice.Time) {
	unsaved, saved, dropped := l.unsaved[slot], l.saved[slot], len(l.dropped)
	if delete(l.unsaved, slot); saved {
		delete(l.saved, slot)
		l.dropped = append(l.dropped, slot)
	}
	if l.node.Undoable() {
		l.node.OnUndo(func() {
			if l.set(slot, unsaved); saved {
				l.saved[slot], l.dropped = true, l.dropped[:dropped]
			}
		})
	}
}

func (l *chunkLog) save(s *Saver) {
	if len(l.unsaved)+len(l.dropped) == 0 {
		return
	}
	unsaved, dropped := l.unsaved, l.dropped
	l.unsaved, l.dropped = map[lattice.Time][]encoder{}, nil
	for slot := range unsaved {
		l.saved[slot] = true
	}
	s.Later(func() {
		for _, slot := range dropped {
			l.Drop(s, slot)
		}
		var buf []byte
		var err error
		for slot, chunks := range unsaved {
			for _, encode := range chunks {
				if buf, err = encode(buf[:0]); err != nil {
					l.node.Fail(err)
				}
				s.delta.Append(l.table(slot), buf)
			}
		}
	})
}

// AppendTime saves a time.
func AppendTime(buf []byte, t lattice.Time) []byte {
	for _, word := range t.Words() {
		buf = binary.AppendUvarint(buf, word)
	}
	return buf
}

// ReadTime reads one.
func ReadTime(r *wire.Reader) lattice.Time {
	return lattice.FromWords([4]uint64{r.Uint(), r.Uint(), r.Uint(), r.Uint()})
}

func (c *Chunk) appendHeader(buf []byte, count int) []byte {
	buf = AppendTime(buf, c.At)
	for _, n := range [...]uint64{uint64(c.Worker), c.Skip, uint64(count), uint64(len(c.Epochs))} {
		buf = binary.AppendUvarint(buf, n)
	}
	for _, epoch := range c.Epochs {
		buf = binary.AppendUvarint(buf, epoch-c.At.Epoch())
	}
	return buf
}

// readHeader adds to a chunk that has its slot, and any room for epochs.
func readHeader(r *wire.Reader, c Chunk) (_ Chunk, count int) {
	c.At, c.Worker, c.Skip = ReadTime(r), r.Below(mostWorkersInAll), r.Uint()
	count = r.Below(len(r.Rest)) // each record takes a byte at least
	for range r.Below(count + 1) {
		c.Epochs = append(c.Epochs, c.At.Epoch()+r.Uint())
	}
	return c, count
}

// Restored gives each chunk that any worker saved. Its records are the caller's to keep.
func (l *Log[T]) Restored() iter.Seq2[Chunk, []T] {
	return func(yield func(Chunk, []T) bool) {
		decoder := ValueDecoder(l.part, l.codec)
		for slot, table := range l.part.Restored() {
			for _, value := range table.Values {
				r := wire.Reader{Rest: value}
				chunk, count := readHeader(&r, Chunk{Slot: slot})
				records := make([]T, count)
				for i := 0; i < count && r.Err == nil; i++ {
					r.Rest, r.Err = decoder.Decode(r.Rest, &records[i], nil)
				}
				if r.Err != nil {
					l.part.node.Misfit(r.Err)
				}
				if !yield(chunk, records) {
					return
				}
			}
		}
	}
}

// Inherited is Restored, for just those records that are now this worker's. owned
// tells which by their keys. If it is nil, they go by the worker that had them.
func (l *Log[T]) Inherited(owned func(*T) bool) iter.Seq2[Chunk, []T] {
	return func(yield func(Chunk, []T) bool) {
		for chunk, records := range l.Restored() {
			mine := l.part.node.Inherits(chunk.Worker)
			if owned != nil {
				records = ownShare(&chunk, records, owned)
				mine = len(records) > 0
			}
			if chunk.Worker = l.part.node.Worker.index; mine && !yield(chunk, records) {
				return
			}
		}
	}
}

func ownShare[T any](chunk *Chunk, records []T, owned func(*T) bool) []T {
	kept := 0
	for i := range records {
		if owned(&records[i]) {
			if records[kept] = records[i]; chunk.Epochs != nil {
				chunk.Epochs[kept] = chunk.Epochs[i]
			}
			kept++
		}
	}
	if chunk.Epochs != nil {
		chunk.Epochs = chunk.Epochs[:kept]
	}
	return records[:kept]
}
