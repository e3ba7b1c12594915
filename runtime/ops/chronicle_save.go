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
	// copies says that a cut need only copy the changes, and can encode them once the workers go on.
	copies bool
}

// saveAs has checkpoints save a shelf, as a part of its node's state.
func saveAs[K comparable, V any](c *chronicle[K, V], name string) {
	c.node.OnRestore(func() {
		values := engine.Must(c.node, codec.For[V])
		decoder := engine.ValueDecoder(c.declare(name, values.Schema(), values.Append), values)
		// A stable block saves after each section, so copies would pile up.
		c.saving.copies = values.Flat() && !c.node.InStable()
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
	if len(s.sweeps) > 0 && s.sweeps[0].advance(placesAtOnce, c.saveNow(to, s.sweeps[0].ledger.at)) {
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

// changeSaver takes a key's value, or nil if it has none.
type changeSaver[K comparable, V any] func(key K, value *V)

func (s *sweep[K, V]) advance(places int, save changeSaver[K, V]) (done bool) {
	table := s.ledger.table
	visit := func(hash uint64, key K) { save(key, table.Lookup(hash, key)) }
	if s.keys != nil {
		return keyed.Visit(&s.Sweep, s.keys, places, visit)
	}
	return keyed.Visit(&s.Sweep, table, places, visit)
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
		if l.dirty.Len() == 0 {
			continue
		}
		save := c.saveAtCut(to, l.at, l.dirty.Len())
		for changed := range l.dirty.Drain() {
			save(changed.Key, l.table.Lookup(changed.Hash, changed.Key))
		}
	}
	for i := range s.sweeps {
		l := s.sweeps[i].ledger
		keys := l.table.Len()
		if dirty := s.sweeps[i].keys; dirty != nil {
			keys = dirty.Len()
		}
		s.sweeps[i].advance(math.MaxInt, c.saveAtCut(to, l.at, keys))
	}
	s.sweeps, s.begun = nil, false
	clear(s.changed)
}

// saveAtCut is saveNow for about so many keys, while the workers wait.
func (c *chronicle[K, V]) saveAtCut(to *engine.Saver, at lattice.Time, keys int) changeSaver[K, V] {
	save := c.saveNow(to, at)
	if !c.saving.copies {
		return save
	}
	type change struct {
		key   K
		value V
	}
	puts, deletions := make([]change, 0, keys), []K(nil)
	to.Later(func() {
		for i := range puts {
			save(puts[i].key, &puts[i].value)
		}
		for _, key := range deletions {
			save(key, nil)
		}
	})
	return func(key K, value *V) {
		if value == nil {
			deletions = append(deletions, key)
		} else {
			puts = append(puts, change{key, *value})
		}
	}
}

func (c *chronicle[K, V]) saveNow(to *engine.Saver, at lattice.Time) changeSaver[K, V] {
	s := c.saving
	return func(key K, value *V) {
		s.scratch = key
		var err error
		if s.key, err = s.keys.Append(s.key[:0], &s.scratch); err == nil && value != nil {
			s.value, err = s.encode(s.value[:0], value)
		}
		if check(c.node, err); value == nil {
			s.part.Delete(to, at, s.key)
		} else {
			s.part.Put(to, at, s.key, s.value)
		}
	}
}
