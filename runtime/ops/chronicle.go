package ops

import (
	"slices"
	"unsafe"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/internal/codec"
	"github.com/dfgen/dfgen/runtime/internal/pages"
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

func (c *chronicle[K, V]) Watches(table *keyed.Table[K, V]) bool {
	l := c.ledger(table)
	return l.dirty != nil || c.predates(l)
}

// write notes a key for the next checkpoint, and gives the ledger if a rollback needs it too.
func (c *chronicle[K, V]) write(table *keyed.Table[K, V], hash uint64, key K) *ledger[K, V] {
	l := c.ledger(table)
	if l.dirty != nil {
		c.list(l)
		l.dirty.Insert(hash, key)
	}
	if !c.logs(l) {
		return nil
	}
	return l
}

// logs reports whether a rollback needs a table's old values, and readies its ledger for them.
func (c *chronicle[K, V]) logs(l *ledger[K, V]) bool {
	switch c.node.Mark() {
	case 0, l.born:
		return false
	case l.opened:
	default:
		c.beginLog(l)
	}
	return true
}

func (c *chronicle[K, V]) Touch(table *keyed.Table[K, V], hash uint64, key K) {
	l := c.write(table, hash, key)
	if l == nil {
		return
	}
	if _, first := l.written.Insert(hash, key); !first {
		return
	}
	l.before = append(l.before, previous[K, V]{hash: hash, key: key})
	if old, value := &l.before[len(l.before)-1], table.Lookup(hash, key); value != nil {
		if old.value, old.existed = *value, true; c.copy != nil {
			c.copy(&old.value, value)
		}
	}
}

func (c *chronicle[K, V]) Replace(table *keyed.Table[K, V], hash uint64, key K, value *V, added bool) {
	if l := c.write(table, hash, key); l != nil {
		l.before = append(l.before, previous[K, V]{hash, *value, key, !added})
	}
}

func (c *chronicle[K, V]) ReplaceAll(table *keyed.Table[K, V], entries []keyed.Entry[K, V]) {
	l := c.ledger(table)
	if dirty := l.dirty; dirty != nil && len(entries) > 0 {
		c.list(l)
		for i := range entries {
			if e := &entries[i]; dirty.Index(keyed.Small(e.Hash)) == nil && dirty.Find(e.Hash, e.Key) == nil {
				dirty.Insert(e.Hash, e.Key)
			}
		}
	}
	if !c.logs(l) {
		return
	}
	start := len(l.before)
	l.before = pages.Grow(l.before, len(entries))[:start+len(entries)]
	before := l.before[start:]
	for i := range entries {
		e, old := &entries[i], &before[i]
		value := table.Index(keyed.Small(e.Hash))
		if value == nil {
			value = table.Lookup(e.Hash, e.Key)
		}
		if old.hash, old.key, old.existed = e.Hash, e.Key, value != nil; value != nil {
			old.value = *value
		}
	}
}

func (c *chronicle[K, V]) beginLog(l *ledger[K, V]) {
	if l.written == nil {
		l.written = c.newSet(nil)
	} else if l.written.Len() > 0 {
		l.written.Clear()
	}
	start := len(l.before)
	l.opened, c.logged = c.node.Mark(), append(c.logged, l)
	c.node.OnUndo(func() {
		for i := len(l.before) - 1; i >= start; i-- {
			c.revert(l.table, &l.before[i])
		}
		clear(l.before[start:])
		l.before = l.before[:start]
	})
}

func (c *chronicle[K, V]) newSet(own func(K) K) *keyed.Table[K, struct{}] {
	set := new(keyed.Table[K, struct{}])
	set.Init(c.node.Worker.Seed(), own)
	return set
}

func (c *chronicle[K, V]) revert(table *keyed.Table[K, V], old *previous[K, V]) {
	if !old.existed {
		table.Delete(old.hash, old.key)
		return
	}
	value, added := table.Insert(old.hash, old.key)
	if added || c.copy == nil {
		*value = old.value
	} else {
		c.copy(value, &old.value) // which leaves exempt fields alone
	}
	if c.reverted != nil {
		c.reverted(old.hash, old.key, value)
	}
}

func (c *chronicle[K, V]) forgetUndo() {
	for _, l := range c.logged {
		l.before = pages.Empty(l.before)
	}
	c.logged = slices.Delete(c.logged, 0, len(c.logged))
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
