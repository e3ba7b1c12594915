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

// spareTables is how many empty tables a node keeps for later times.
const spareTables = 8

// tables reuses a node's tables, so that a new time allocates nothing.
type tables[K comparable, V any] struct {
	spare []*keyed.Table[K, V]
}

func (p *tables[K, V]) get(n *engine.Node, own func(K) K) *keyed.Table[K, V] {
	if last := len(p.spare) - 1; last >= 0 {
		table := p.spare[last]
		p.spare = p.spare[:last]
		return table
	}
	table := new(keyed.Table[K, V])
	table.Init(n.Worker.Seed(), own)
	return table
}

// put takes back a table that is empty.
func (p *tables[K, V]) put(table *keyed.Table[K, V]) {
	if len(p.spare) < spareTables {
		p.spare = append(p.spare, table)
	}
}
