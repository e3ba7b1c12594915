package ops

import (
	"unsafe"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/internal/codec"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// chronicle is a shelf's history. For a rollback it logs each key as its first
// write in a section found it, and for a checkpoint it lists the keys that changed.
type chronicle[K comparable, V any] struct {
	shelf *shelf[K, V]
	node  *engine.Node
	// copy, if set, is what it takes to keep a value that may be changed in place.
	copy func(dst, src *V)
	// reverted, if set, is told of each key that a rollback or a restore puts back.
	reverted func(hash uint64, key K, value *V)

	ledgers map[*keyed.Table[K, V]]*ledger[K, V] // of the tables on the shelf
	last    *ledger[K, V]                        // the one last asked for
	spare   *ledger[K, V]
	logged  []*ledger[K, V] // those with something to undo
	saving  *saving[K, V]   // nil without checkpoints
}

// ledger is the history of one table.
type ledger[K comparable, V any] struct {
	table *keyed.Table[K, V]
	at    lattice.Time

	born    engine.Mark
	opened  engine.Mark               // the section that written is for
	written *keyed.Table[K, struct{}] // the keys that before has for that section
	before  []previous[K, V]

	// dirty has the keys that changed since a checkpoint saved the table. It is nil until one has.
	dirty  *keyed.Table[K, struct{}]
	listed bool // among the changed
}

// previous is no [keyed.Entry], so that existed can fit in a short key's padding.
type previous[K comparable, V any] struct {
	hash    uint64
	value   V
	key     K
	existed bool
}

// keepShelf gives a shelf a history, if the run has a use for one.
func keepShelf[K comparable, V any](s *shelf[K, V], copy func(dst, src *V)) *chronicle[K, V] {
	c := &chronicle[K, V]{shelf: s, node: s.node, copy: copy, ledgers: map[*keyed.Table[K, V]]*ledger[K, V]{}}
	if s.node.InStable() || s.node.Checkpointed() {
		s.history = c
		s.node.OnClose(c.forgetUndo)
		for at, table := range s.times.All() {
			c.Adopt((*keyed.Table[K, V])(table), at)
		}
	}
	return c
}

func (c *chronicle[K, V]) ledger(table *keyed.Table[K, V]) *ledger[K, V] {
	if c.last == nil || c.last.table != table {
		c.last = c.ledgers[table]
	}
	return c.last
}

func (c *chronicle[K, V]) Adopt(table *keyed.Table[K, V], at lattice.Time) {
	l := c.spare
	if c.spare = nil; l == nil {
		l = new(ledger[K, V])
	}
	*l = ledger[K, V]{table: table, at: at, born: c.node.Mark()}
	c.ledgers[table], c.last = l, l
	if c.list(l); c.node.Undoable() {
		c.node.OnUndo(func() {
			if c.shelf.times.Find(at) != nil {
				drop(c.shelf, at)
			}
		})
	}
}

// predates reports whether a table is from before the open section. A rollback
// just drops one that is not, so its keys need no log.
func (c *chronicle[K, V]) predates(l *ledger[K, V]) bool {
	mark := c.node.Mark()
	return mark != 0 && mark != l.born
}

func (c *chronicle[K, V]) Retire(table *keyed.Table[K, V]) bool {
	l := c.ledger(table)
	delete(c.ledgers, table)
	if c.last = nil; c.saving != nil {
		c.unlist(l)
	}
	if !c.predates(l) {
		c.spare = l
		return false
	}
	c.node.OnUndo(func() {
		slot, _ := c.shelf.times.Add(l.at)
		table.CountIn(&c.shelf.size)
		if *slot, c.ledgers[table] = unsafe.Pointer(table), l; c.saving != nil {
			c.relist(l)
		}
	})
	return true
}

func (c *chronicle[K, V]) Clone(table *keyed.Table[K, V]) *keyed.Table[K, V] {
	clone := c.shelf.blank()
	for entry := range table.All() {
		value, _ := clone.Insert(entry.Hash, entry.Key)
		if *value = entry.Value; c.copy != nil {
			c.copy(value, table.Lookup(entry.Hash, entry.Key))
		}
	}
	return clone
}

// deepCopier gives a chronicle's copy for values that users' functions may change
// in place, or nil if assignment will do. The generator allows a type that has no
// codec only where no value of it is changed in a later section than made it.
func deepCopier[V any](n *engine.Node) func(dst, src *V) {
	if !n.InStable() {
		return nil
	}
	// In an array, a pointer is replaced and not written through.
	c, err := codec.For[[1]V]()
	if err != nil || c.Flat() {
		return nil
	}
	return func(dst, src *V) { check(n, c.Copy((*[1]V)(unsafe.Pointer(dst)), (*[1]V)(unsafe.Pointer(src)))) }
}

// check ends the run if there is an error.
func check(n *engine.Node, err error) {
	if err != nil {
		n.Fail(err)
	}
}
