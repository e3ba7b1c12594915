package ops

import (
	"slices"

	"github.com/dfgen/dfgen/runtime/internal/pages"
	"github.com/dfgen/dfgen/runtime/keyed"
)

// What a chronicle does when a key is written, and to undo that.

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
