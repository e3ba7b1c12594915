package ops

import (
	"unsafe"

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

// shelf is a node's keyed state: a table for each of some times. Rollback and
// checkpoints both capture it through its history. If it has one, whoever is
// about to write a key must say so.
type shelf[K comparable, V any] struct {
	// times has a *keyed.Table[K, V] for each. Typed, the agenda would be compiled anew for every shelf.
	times   *engine.Agenda[unsafe.Pointer]
	node    *engine.Node
	keys    *Keys[K]
	history history[K, V]
	size    int // keys
	// overlaps says that each key goes into the tables of several times.
	overlaps bool

	spare      []*keyed.Table[K, V] // so that a new time allocates nothing
	spareSlots int
}

// history is a *chronicle. Its methods are exported, or the linter would think them unused.
type history[K comparable, V any] interface {
	Adopt(table *keyed.Table[K, V], at lattice.Time)
	// Retire is told that a table has left the shelf, and reports whether it must
	// stay as it is, for a rollback to put back.
	Retire(table *keyed.Table[K, V]) bool
	Clone(table *keyed.Table[K, V]) *keyed.Table[K, V]
	// Watches reports whether a table's keys need touching.
	Watches(table *keyed.Table[K, V]) bool
	// Touch comes before a key is added, changed or deleted.
	Touch(table *keyed.Table[K, V], hash uint64, key K)
	// Replace is a cheaper Touch, for a key that is written about once a section and
	// whose old value is not changed in place. It takes what Insert gave.
	Replace(table *keyed.Table[K, V], hash uint64, key K, value *V, added bool)
	// ReplaceAll is Replace for the keys of some entries, before they are inserted.
	ReplaceAll(table *keyed.Table[K, V], entries []keyed.Entry[K, V])
}

// A shelf keeps up to spareTables empty tables for later times, and more while
// they are small: many epochs of a few records each can complete at once.
const (
	spareTables = 8
	spareSlots  = 1 << 16
)

// init has the shelf hold capabilities for its times at a location, which may be engine.Nowhere.
func (s *shelf[K, V]) init(n *engine.Node, at progress.Location, keys *Keys[K]) {
	if s.node == nil {
		n.Keeps(&s.size)
	}
	s.times, s.node, s.keys = engine.NewAgenda[unsafe.Pointer](n, at), n, keys
}

// at gives the table of a time, which is empty if it is new.
func (s *shelf[K, V]) at(t lattice.Time) *keyed.Table[K, V] {
	slot, added := s.times.Add(t)
	if !added {
		return (*keyed.Table[K, V])(*slot)
	}
	table := s.blank()
	table.CountIn(&s.size)
	if *slot = unsafe.Pointer(table); s.history != nil {
		s.history.Adopt(table, t)
	}
	return table
}

func (s *shelf[K, V]) blank() *keyed.Table[K, V] {
	if last := len(s.spare) - 1; last >= 0 {
		table := s.spare[last]
		s.spare, s.spareSlots = s.spare[:last], s.spareSlots-table.Slots()
		return table
	}
	table := new(keyed.Table[K, V])
	if table.Init(s.node.Worker.Seed(), s.keys.Own); s.overlaps {
		table.AmongMany()
	}
	return table
}

// take removes a time, and gives its table for the caller to drain and put back.
func (s *shelf[K, V]) take(t lattice.Time) *keyed.Table[K, V] {
	table := s.remove(t)
	if s.history != nil && s.history.Retire(table) {
		return s.history.Clone(table)
	}
	return table
}

func (s *shelf[K, V]) remove(t lattice.Time) *keyed.Table[K, V] {
	table := (*keyed.Table[K, V])(s.times.Take(t))
	table.CountIn(nil)
	return table
}

// replace gives a time a new table, on a shelf with no history. The old one is left to the collector.
func (s *shelf[K, V]) replace(t lattice.Time) *keyed.Table[K, V] {
	s.remove(t)
	return s.at(t)
}

// put takes back a table that is empty.
func (s *shelf[K, V]) put(table *keyed.Table[K, V]) {
	if len(s.spare) < spareTables || s.spareSlots+table.Slots() <= spareSlots {
		s.spare, s.spareSlots = append(s.spare, table), s.spareSlots+table.Slots()
	}
}

// drop removes a time and its table.
func drop[K comparable, V any](s *shelf[K, V], t lattice.Time) {
	if table := s.remove(t); s.history == nil || !s.history.Retire(table) {
		table.Clear()
		s.put(table)
	}
}

// touchAll touches the keys of a batch, if there is a history.
func touchAll[K comparable, V, W any](h history[K, V], table *keyed.Table[K, V], entries []keyed.Entry[K, W]) {
	if h == nil || !h.Watches(table) {
		return
	}
	for i := range entries {
		h.Touch(table, entries[i].Hash, entries[i].Key)
	}
}
