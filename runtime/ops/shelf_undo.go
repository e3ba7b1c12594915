package ops

import (
	"slices"
	"unsafe"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/internal/codec"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// previous is an entry of an undo log: a key as its first write in a section found it.
type previous[K comparable, V any] struct {
	keyed.Entry[K, V]
	existed bool
}

// adopt starts the history of a table that has just been put on the shelf.
func (s *shelf[K, V]) adopt(b *book[K, V], at lattice.Time) {
	if b.history == nil {
		b.history = new(history[K, V])
	}
	b.at, b.born, b.live, b.saved = at, s.node.Mark(), true, false
	if s.list(b); s.node.Undoable() {
		s.node.OnUndo(func() {
			if s.Find(at) != nil {
				s.drop(at)
			}
		})
	}
}

// predates reports whether a table is from before the open section. A rollback
// just drops one that is not, so its keys need no log.
func (s *shelf[K, V]) predates(b *book[K, V]) bool {
	mark := s.node.Mark()
	return mark != 0 && mark != b.born
}

// retire ends the history of a table that has left the shelf, and reports whether
// it must stay as it is, for a rollback to put back.
func (s *shelf[K, V]) retire(b *book[K, V]) bool {
	if b.live = false; b.saved {
		s.saving.dropped = append(s.saving.dropped, b.at)
	}
	if !s.predates(b) {
		return false
	}
	s.node.OnUndo(func() {
		slot, _ := s.Add(b.at)
		if *slot, b.live = b, true; b.saved {
			s.saving.dropped = s.saving.dropped[:len(s.saving.dropped)-1]
		}
	})
	return true
}

func (s *shelf[K, V]) clone(b *book[K, V]) *book[K, V] {
	clone := s.blank()
	for entry := range b.All() {
		value, _ := clone.Insert(entry.Hash, entry.Key)
		if *value = entry.Value; s.copy != nil {
			s.copy(value, b.Lookup(entry.Hash, entry.Key))
		}
	}
	return clone
}

func (s *shelf[K, V]) openLog(b *book[K, V]) {
	if b.opened != s.node.Mark() {
		s.beginLog(b)
	}
}

func (s *shelf[K, V]) beginLog(b *book[K, V]) {
	if b.opened == 0 {
		b.written.Init(s.node.Worker.Seed(), nil)
	} else if b.written.Len() > 0 {
		b.written.Clear()
	}
	start := len(b.before)
	b.opened, s.logged = s.node.Mark(), append(s.logged, b)
	s.node.OnUndo(func() {
		for i := len(b.before) - 1; i >= start; i-- {
			s.revert(b, &b.before[i])
		}
		b.before = slices.Delete(b.before, start, len(b.before))
	})
}

func (s *shelf[K, V]) keep(b *book[K, V], hash uint64, key K) {
	b.before = append(b.before, previous[K, V]{Entry: keyed.Entry[K, V]{Hash: hash, Key: key}})
	if old, value := &b.before[len(b.before)-1], b.Lookup(hash, key); value != nil {
		if old.Value, old.existed = *value, true; s.copy != nil {
			s.copy(&old.Value, value)
		}
	}
}

func (s *shelf[K, V]) revert(b *book[K, V], old *previous[K, V]) {
	if !old.existed {
		b.Delete(old.Hash, old.Key)
		return
	}
	value, added := b.Insert(old.Hash, old.Key)
	if added || s.copy == nil {
		*value = old.Value
	} else {
		s.copy(value, &old.Value) // which leaves exempt fields alone
	}
	if s.reverted != nil {
		s.reverted(old.Hash, old.Key, value)
	}
}

func (s *shelf[K, V]) forgetUndo() {
	for _, b := range s.logged {
		b.before = slices.Delete(b.before, 0, len(b.before))
	}
	s.logged = slices.Delete(s.logged, 0, len(s.logged))
}

// deepCopier gives a shelf's copy for values that users' functions may change in
// place, or nil if assignment will do. The generator allows a type that has no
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
