package ops

import (
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/internal/codec"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// saving is what a chronicle needs to give a checkpoint just the keys that changed.
type saving[K comparable, V any] struct {
	part       *engine.Part
	keys       *codec.Codec[K]
	encode     func(buf []byte, value *V) ([]byte, error)
	changed    map[*ledger[K, V]]struct{}
	dropped    []lattice.Time
	key, value []byte
	scratch    keyed.Entry[K, V] // somewhere to point that costs no allocation
}

// saveAs has checkpoints save a shelf, as a part of its node's state.
func saveAs[K comparable, V any](c *chronicle[K, V], name string) {
	c.node.OnRestore(func() {
		values := engine.Must(c.node, codec.For[V])
		decoder := engine.ValueDecoder(c.declare(name, values.Schema(), values.Append), values)
		c.restore(func(_ uint64, _ K, data []byte, into *V) error {
			_, err := decoder.Decode(data, into, nil)
			return err
		})
	})
}

func (c *chronicle[K, V]) declare(name string, schema []byte, encode func([]byte, *V) ([]byte, error)) *engine.Part {
	keys := engine.Must(c.node, codec.ForKey[K])
	c.saving = &saving[K, V]{part: c.node.Part(name, keys.Schema(), schema), keys: keys, encode: encode, changed: map[*ledger[K, V]]struct{}{}}
	for _, l := range c.ledgers {
		c.list(l)
	}
	c.node.OnSave(c.save)
	return c.saving.part
}

// restore takes the keys that are now this worker's. It takes every time, since
// one with no key can stand for work that is due.
func (c *chronicle[K, V]) restore(decode func(hash uint64, key K, data []byte, into *V) error) {
	n, part := c.node, c.saving.part
	keys, entry := engine.KeyDecoder(part, c.saving.keys), new(keyed.Entry[K, V])
	for at, saved := range part.Restored() {
		table := c.shelf.at(at)
		for _, pair := range saved.Pairs {
			*entry = keyed.Entry[K, V]{}
			_, err := keys.Decode(pair.Key, &entry.Key, nil)
			if err == nil && n.Owns(keyed.Rehash(entry, n.Hash)) {
				value, _ := table.Insert(entry.Hash, entry.Key)
				if err = decode(entry.Hash, entry.Key, pair.Value, value); c.reverted != nil {
					c.reverted(entry.Hash, entry.Key, value)
				}
			}
			if err != nil {
				n.Misfit(err)
			}
		}
	}
}

func (c *chronicle[K, V]) list(l *ledger[K, V]) {
	if c.saving != nil && !l.listed {
		l.listed, c.saving.changed[l] = true, struct{}{}
	}
}

// unlist is for a table that has left the shelf, and relist for when that is undone.
func (c *chronicle[K, V]) unlist(l *ledger[K, V]) {
	delete(c.saving.changed, l)
	if l.listed = false; l.dirty != nil {
		c.saving.dropped = append(c.saving.dropped, l.at)
	}
}

func (c *chronicle[K, V]) relist(l *ledger[K, V]) {
	if c.list(l); l.dirty != nil {
		c.saving.dropped = c.saving.dropped[:len(c.saving.dropped)-1]
	}
}

func (c *chronicle[K, V]) save(to *engine.Saver) {
	s := c.saving
	for _, at := range s.dropped {
		s.part.Drop(to, at)
	}
	for l := range s.changed {
		if l.listed = false; l.dirty == nil {
			l.dirty = c.newSet(c.shelf.keys.Own)
			s.part.Create(to, l.at)
			for s.scratch = range l.table.All() {
				c.saveKey(to, l.at, &s.scratch.Value)
			}
		}
		for changed := range l.dirty.Drain() {
			s.scratch.Key = changed.Key
			c.saveKey(to, l.at, l.table.Lookup(changed.Hash, changed.Key))
		}
	}
	s.dropped = s.dropped[:0]
	clear(s.changed)
}

// saveKey saves the key in scratch. A nil value deletes it.
func (c *chronicle[K, V]) saveKey(to *engine.Saver, at lattice.Time, value *V) {
	s := c.saving
	var err error
	if s.key, err = s.keys.Append(s.key[:0], &s.scratch.Key); err == nil && value != nil {
		s.value, err = s.encode(s.value[:0], value)
	}
	if check(c.node, err); value == nil {
		s.part.Delete(to, at, s.key)
	} else {
		s.part.Put(to, at, s.key, s.value)
	}
}
