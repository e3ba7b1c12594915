package ops

import (
	"math"
	"slices"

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
	begun      bool // a head start has
	sweeps     []sweep[K, V]
	scratch    K // somewhere to point that costs no allocation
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
	c.node.OnHeadStart(c.headStart)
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
	c.saving.sweeps = slices.DeleteFunc(c.saving.sweeps, func(s sweep[K, V]) bool { return s.ledger == l })
	if l.listed = false; l.dirty != nil {
		c.saving.dropped = append(c.saving.dropped, l.at)
	}
}

func (c *chronicle[K, V]) relist(l *ledger[K, V]) {
	if c.list(l); l.dirty != nil {
		c.saving.dropped = c.saving.dropped[:len(c.saving.dropped)-1]
	}
}

// sweep is a table whose changes are being saved.
type sweep[K comparable, V any] struct {
	keyed.Sweep
	ledger *ledger[K, V]
	keys   *keyed.Table[K, struct{}] // nil for all of them
}

// placesAtOnce is how much of a table takes about a tenth of a millisecond to save.
const placesAtOnce = 1 << 12

// headStart saves some of the keys that had changed when it was first called.
func (c *chronicle[K, V]) headStart(to *engine.Saver) (done bool) {
	s := c.saving
	if c.saveDrops(to); !s.begun {
		s.begun = true
		for l := range s.changed {
			if l.dirty == nil && l.table.Len() > placesAtOnce || l.dirty != nil && l.dirty.Len() > placesAtOnce {
				c.beginSweep(to, l)
			}
		}
	}
	if len(s.sweeps) > 0 && c.sweepOn(to, &s.sweeps[0], placesAtOnce) {
		s.sweeps = slices.Delete(s.sweeps, 0, 1)
	}
	return len(s.sweeps) == 0
}

func (c *chronicle[K, V]) beginSweep(to *engine.Saver, l *ledger[K, V]) {
	if l.dirty == nil {
		c.saving.part.Create(to, l.at)
	}
	c.saving.sweeps = append(c.saving.sweeps, sweep[K, V]{ledger: l, keys: l.dirty})
	l.dirty = c.newSet(c.shelf.keys.Own)
}

func (c *chronicle[K, V]) sweepOn(to *engine.Saver, s *sweep[K, V], places int) (done bool) {
	visit := func(hash uint64, key K) { c.saveKey(to, s.ledger, hash, key) }
	if s.keys != nil {
		return keyed.Visit(&s.Sweep, s.keys, places, visit)
	}
	return keyed.Visit(&s.Sweep, s.ledger.table, places, visit)
}

func (c *chronicle[K, V]) saveDrops(to *engine.Saver) {
	for _, at := range c.saving.dropped {
		c.saving.part.Drop(to, at)
	}
	c.saving.dropped = c.saving.dropped[:0]
}

func (c *chronicle[K, V]) save(to *engine.Saver) {
	s := c.saving
	c.saveDrops(to)
	for l := range s.changed {
		if l.listed = false; l.dirty == nil {
			c.beginSweep(to, l)
		}
		for changed := range l.dirty.Drain() {
			c.saveKey(to, l, changed.Hash, changed.Key)
		}
	}
	for i := range s.sweeps {
		c.sweepOn(to, &s.sweeps[i], math.MaxInt)
	}
	s.sweeps, s.begun = nil, false
	clear(s.changed)
}

// saveKey saves a key's value, or that it has none.
func (c *chronicle[K, V]) saveKey(to *engine.Saver, l *ledger[K, V], hash uint64, key K) {
	s, value := c.saving, l.table.Lookup(hash, key)
	s.scratch = key
	var err error
	if s.key, err = s.keys.Append(s.key[:0], &s.scratch); err == nil && value != nil {
		s.value, err = s.encode(s.value[:0], value)
	}
	if check(c.node, err); value == nil {
		s.part.Delete(to, l.at, s.key)
	} else {
		s.part.Put(to, l.at, s.key, s.value)
	}
}
