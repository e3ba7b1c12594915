package ops

import (
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// lists is like a shelf, for state that is a list of records for each time.
type lists[T any] struct {
	node  *engine.Node
	times progress.TimeMap[[]T]
	log   engine.Logger[T] // nil without checkpoints
}

func (l *lists[T]) add(at lattice.Time, records []T) {
	list, _ := l.times.Insert(at)
	l.remember(at, *list)
	*list = append(*list, records...)
	if l.log != nil {
		l.log.Append(engine.Chunk{Slot: at, At: at}, records)
	}
}

// take removes a time's records, which must not be changed.
func (l *lists[T]) take(at lattice.Time) []T {
	if l.times.Find(at) == nil {
		return nil
	}
	list := l.times.Remove(at)
	l.remember(at, list)
	if l.log != nil {
		l.log.Drop(at)
	}
	return list
}

func (l *lists[T]) remember(at lattice.Time, list []T) {
	if !l.node.Undoable() {
		return
	}
	l.node.OnUndo(func() {
		slot, _ := l.times.Insert(at)
		if *slot = list; len(list) == 0 {
			l.times.Remove(at)
		}
	})
}
