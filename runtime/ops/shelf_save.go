package ops

import (
	"slices"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/internal/codec"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// saving is what a shelf needs to give a checkpoint just the keys that changed.
type saving[K comparable, V any] struct {
	part       *engine.Part
	keys       *codec.Codec[K]
	encode     func(buf []byte, value *V) ([]byte, error)
	changed    []*book[K, V]
	dropped    []lattice.Time
	key, value []byte
	scratch    keyed.Entry[K, V] // somewhere to point that costs no allocation
}

// durable has checkpoints save the shelf, as a part of its node's state.
func (s *shelf[K, V]) durable(name string) {
	s.node.OnRestore(func() {
		values := engine.Must(s.node, codec.For[V])
		decoder := engine.ValueDecoder(s.declare(name, values.Schema(), values.Append), values)
		s.restore(func(_ uint64, _ K, data []byte, into *V) error {
			_, err := decoder.Decode(data, into, nil)
			return err
		})
	})
}

func (s *shelf[K, V]) declare(name string, schema []byte, encode func([]byte, *V) ([]byte, error)) *engine.Part {
	keys := engine.Must(s.node, codec.ForKey[K])
	s.saving = &saving[K, V]{part: s.node.Part(name, keys.Schema(), schema), keys: keys, encode: encode}
	for _, b := range s.All() {
		s.list(b)
	}
	s.node.OnSave(s.save)
	return s.saving.part
}

// restore takes the keys that are now this worker's. It takes every time, since
// one with no key can stand for work that is due.
func (s *shelf[K, V]) restore(decode func(hash uint64, key K, data []byte, into *V) error) {
	n, part := s.node, s.saving.part
	keys, entry := engine.KeyDecoder(part, s.saving.keys), new(keyed.Entry[K, V])
	for at, table := range part.Restored() {
		b := s.at(at)
		for _, pair := range table.Pairs {
			*entry = keyed.Entry[K, V]{}
			_, err := keys.Decode(pair.Key, &entry.Key, nil)
			if err == nil && n.Owns(n.Rehash(entry)) {
				value, _ := b.Insert(entry.Hash, entry.Key)
				if err = decode(entry.Hash, entry.Key, pair.Value, value); s.reverted != nil {
					s.reverted(entry.Hash, entry.Key, value)
				}
			}
			if err != nil {
				n.Misfit(err)
			}
		}
	}
}

func (s *shelf[K, V]) list(b *book[K, V]) {
	if s.saving != nil && !b.listed {
		b.listed, s.saving.changed = true, append(s.saving.changed, b)
	}
}

func (s *shelf[K, V]) soil(b *book[K, V], hash uint64, key K) {
	if b.saved {
		s.list(b)
		b.dirty.Insert(hash, key)
	}
}

func (s *shelf[K, V]) save(to *engine.Saver) {
	v := s.saving
	for _, at := range v.dropped {
		v.part.Drop(to, at)
	}
	for _, b := range v.changed {
		switch b.listed = false; {
		case !b.live:
		case !b.saved:
			b.saved = true
			b.dirty.Init(s.node.Worker.Seed(), s.keys.Own)
			v.part.Create(to, b.at)
			for v.scratch = range b.All() {
				s.saveKey(to, b, &v.scratch.Value)
			}
		default:
			for changed := range b.dirty.Drain() {
				v.scratch.Key = changed.Key
				s.saveKey(to, b, b.Lookup(changed.Hash, changed.Key))
			}
		}
	}
	v.dropped, v.changed = v.dropped[:0], slices.Delete(v.changed, 0, len(v.changed))
}

// saveKey saves the key in scratch. A nil value deletes it.
func (s *shelf[K, V]) saveKey(to *engine.Saver, b *book[K, V], value *V) {
	v := s.saving
	var err error
	if v.key, err = v.keys.Append(v.key[:0], &v.scratch.Key); err == nil && value != nil {
		v.value, err = v.encode(v.value[:0], value)
	}
	if check(s.node, err); value == nil {
		v.part.Delete(to, b.at, v.key)
	} else {
		v.part.Put(to, b.at, v.key, v.value)
	}
}
