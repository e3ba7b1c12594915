package ops

import (
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/keyed"
)

// Keys says how a node keeps its keys.
type Keys[K comparable] struct {
	// Own, if set, copies what a key shares with its record, such as a read
	// buffer that a string is part of.
	Own func(K) K
}

// A node keeps up to spareTables empty tables for later times, and more while
// they are small: many epochs of a few records each can complete at once.
const (
	spareTables = 8
	spareSlots  = 1 << 16
)

// tables reuses a node's tables, so that a new time allocates nothing.
type tables[K comparable, V any] struct {
	spare []*keyed.Table[K, V]
	slots int // in those
}

func (p *tables[K, V]) get(n *engine.Node, own func(K) K) *keyed.Table[K, V] {
	if last := len(p.spare) - 1; last >= 0 {
		table := p.spare[last]
		p.spare, p.slots = p.spare[:last], p.slots-table.Slots()
		return table
	}
	table := new(keyed.Table[K, V])
	table.Init(n.Worker.Seed(), own)
	return table
}

// put takes back a table that is empty.
func (p *tables[K, V]) put(table *keyed.Table[K, V]) {
	if len(p.spare) < spareTables || p.slots+table.Slots() <= spareSlots {
		p.spare, p.slots = append(p.spare, table), p.slots+table.Slots()
	}
}
