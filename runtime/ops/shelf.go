package ops

import (
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// Keys says how a node keeps its keys.
type Keys[K comparable] struct {
	// Own, if set, copies what a key shares with its record, such as a read
	// buffer that a string is part of.
	Own func(K) K
}

// shelf is a node's keyed state: a table for each of some times. It is the one
// place that captures such state, both for rollback and for checkpoints. So that
// it can, whoever is about to write a key of a tracked shelf must touch it.
type shelf[K comparable, V any] struct {
	*engine.Agenda[*book[K, V]]
	node    *engine.Node
	keys    *Keys[K]
	tracked bool

	spare      []*book[K, V] // so that a new time allocates nothing
	spareSlots int

	// copy, if set, is what it takes to keep a value that may be changed in place.
	copy func(dst, src *V)
	// reverted, if set, is told of each key that a rollback or a restore puts back.
	reverted func(hash uint64, key K, value *V)
	logged   []*book[K, V] // those with something to undo
	saving   *saving[K, V] // nil without checkpoints
}

// book is the table of one time.
type book[K comparable, V any] struct {
	keyed.Table[K, V]
	*history[K, V] // nil unless the shelf is tracked
}

type history[K comparable, V any] struct {
	at lattice.Time

	born    engine.Mark
	opened  engine.Mark              // the section that written is for
	written keyed.Table[K, struct{}] // the keys that before has for that section
	before  []previous[K, V]

	live   bool // it is on the shelf
	listed bool // among the changed
	saved  bool // a checkpoint has it, so only the dirty keys need saving
	dirty  keyed.Table[K, struct{}]
}

// A shelf keeps up to spareTables empty tables for later times, and more while
// they are small: many epochs of a few records each can complete at once.
const (
	spareTables = 8
	spareSlots  = 1 << 16
)

// init has the shelf hold capabilities for its times at a location, which may be engine.Nowhere.
func (s *shelf[K, V]) init(n *engine.Node, at progress.Location, keys *Keys[K]) {
	s.Agenda, s.node, s.keys, s.tracked = engine.NewAgenda[*book[K, V]](n, at), n, keys, n.InStable() || n.Checkpointed()
	if n.InStable() {
		n.OnClose(s.forgetUndo)
	}
}

// at gives the table of a time, which is empty if it is new.
func (s *shelf[K, V]) at(t lattice.Time) *book[K, V] {
	slot, added := s.Add(t)
	if added {
		if *slot = s.blank(); s.tracked {
			s.adopt(*slot, t)
		}
	}
	return *slot
}

func (s *shelf[K, V]) blank() *book[K, V] {
	if last := len(s.spare) - 1; last >= 0 {
		b := s.spare[last]
		s.spare, s.spareSlots = s.spare[:last], s.spareSlots-b.Slots()
		return b
	}
	b := new(book[K, V])
	b.Init(s.node.Worker.Seed(), s.keys.Own)
	return b
}

// take removes a time, and gives its table for the caller to drain and put back.
func (s *shelf[K, V]) take(t lattice.Time) *book[K, V] {
	b := s.Take(t)
	if s.tracked && s.retire(b) {
		return s.clone(b)
	}
	return b
}

// drop removes a time and its table.
func (s *shelf[K, V]) drop(t lattice.Time) {
	if b := s.Take(t); !s.tracked || !s.retire(b) {
		b.Clear()
		s.put(b)
	}
}

// put takes back a table that is empty.
func (s *shelf[K, V]) put(b *book[K, V]) {
	if len(s.spare) < spareTables || s.spareSlots+b.Slots() <= spareSlots {
		s.spare, s.spareSlots = append(s.spare, b), s.spareSlots+b.Slots()
	}
}

// touchAll is touch for the keys of a batch, on any shelf.
func touchAll[K comparable, V, W any](s *shelf[K, V], b *book[K, V], entries []keyed.Entry[K, W]) {
	if !s.tracked || !b.saved && !s.predates(b) {
		return
	}
	for i := range entries {
		s.touch(b, entries[i].Hash, entries[i].Key)
	}
}

// touch comes before a key is added, changed or deleted.
func (s *shelf[K, V]) touch(b *book[K, V], hash uint64, key K) {
	if s.soil(b, hash, key); s.predates(b) {
		s.openLog(b)
		if _, first := b.written.Insert(hash, key); first {
			s.keep(b, hash, key)
		}
	}
}

// replace is a cheaper touch, for a key that is written about once a section and
// whose old value is not changed in place. It takes what Insert gave.
func (s *shelf[K, V]) replace(b *book[K, V], hash uint64, key K, value *V, added bool) {
	if s.soil(b, hash, key); s.predates(b) {
		s.openLog(b)
		b.before = append(b.before, previous[K, V]{keyed.Pair(hash, key, *value), !added})
	}
}
