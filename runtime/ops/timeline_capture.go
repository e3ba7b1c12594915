package ops

import (
	"slices"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// How the records that wait in a timeline are rolled back and saved. Its states
// are on a shelf, and its timers follow from those.

// remember comes before any change to the strands. Runs do not change, so it need
// only keep how far each had been taken.
func (t *timeline[K, L, R, S]) remember() {
	if !t.FirstWrite(&t.mark) {
		return
	}
	var rewinds []func()
	for rounds, s := range t.strands.All() {
		left, right := s.left.remember(), s.right.remember()
		rewinds = append(rewinds, func() {
			slot, _ := t.strands.Insert(rounds)
			*slot = &strand[K, L, R]{left: left(), right: right()}
		})
	}
	t.OnUndo(func() {
		t.strands = progress.TimeMap[*strand[K, L, R]]{}
		for _, rewind := range rewinds {
			rewind()
		}
		t.refile()
	})
}

// remember gives a function that gives the backlog as it is now.
func (b *backlog[T]) remember() func() backlog[T] {
	kept, offsets := backlog[T]{slices.Clone(b.runs), b.added}, make([]int, len(b.runs))
	for i, r := range b.runs {
		r.item.pinned, offsets[i] = true, r.item.offset
	}
	return func() backlog[T] {
		for i, r := range kept.runs {
			r.item.offset = offsets[i]
		}
		return kept
	}
}

// refile makes the agenda anew, from the strands and the timers.
func (t *timeline[K, L, R, S]) refile() {
	for !t.agenda.Empty() {
		t.agenda.Take(t.agenda.First())
	}
	if !t.timers.empty() && t.strands.Empty() {
		slot, _ := t.strands.Insert(lattice.Time{})
		*slot = new(strand[K, L, R])
	}
	for rounds, s := range t.strands.All() {
		t.file(s, rounds.WithEpoch(min(s.left.runs.first(), s.right.runs.first(), t.timers.first())))
	}
}

func (t *timeline[K, L, R, S]) restore() {
	saveBacklogs(t, "waiting left", &t.lefts, func(s *strand[K, L, R]) *backlog[keyed.Entry[K, L]] { return &s.left })
	saveBacklogs(t, "waiting right", &t.rights, func(s *strand[K, L, R]) *backlog[keyed.Entry[K, R]] { return &s.right })
	t.refile()
}

// saveBacklogs restores one side's runs, and has each saved when it is new or has been partly taken.
func saveBacklogs[K comparable, L, R, S, T any](t *timeline[K, L, R, S], name string, maker *runMaker[T], side func(*strand[K, L, R]) *backlog[T]) {
	var log *engine.Log[T]
	var logged map[lattice.Time]bool
	// This comes before the log's own part of a save.
	t.OnSave(func(*engine.Saver) {
		waiting := make(map[lattice.Time]bool, len(logged))
		for rounds, s := range t.strands.All() {
			for _, queued := range side(s).runs {
				r, slot := queued.item, rounds.WithEpoch(queued.turn)
				if waiting[slot] = true; r.logged != len(r.epochs)-r.offset {
					r.logged = len(r.epochs) - r.offset
					log.Drop(slot)
					log.Append(engine.Chunk{Slot: slot, At: rounds.WithEpoch(queued.epoch), Epochs: r.epochs[r.offset:]}, r.records[r.offset:])
				}
			}
		}
		for slot := range logged {
			if !waiting[slot] {
				log.Drop(slot)
			}
		}
		logged = waiting
	})
	log = engine.NewLog[T](t.Node, name)
	for chunk, records := range log.Inherited() {
		side(t.admit(chunk.At, 0)).add(maker.newRun(chunk.At.Epoch(), chunk.Epochs, records))
	}
}
