package ops

import (
	"slices"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// KeepTimeline has a scan, a lookup or one of their kin rolled back and saved. Its
// timers need neither, since they follow from its states.
func KeepTimeline[K comparable, L, R, S any](t *timeline[K, L, R, S]) {
	n := t.node
	if t.inPlace {
		t.copy = deepCopier[keyState[S]](n)
	}
	states := keepShelf(&t.shelf, t.copy)
	if saveAs(states, "states"); t.span != forever {
		states.reverted = func(hash uint64, key K, slot *keyState[S]) { t.timers.set(keyed.Pair(hash, key, slot.due)) }
	}
	keepStrands(t)
}

// keepStrands is for the records that wait. It comes after what keeps the timers.
func keepStrands[K comparable, L, R, S any](t *timeline[K, L, R, S]) {
	n := t.node
	if keepEntries[K, L](n, 0); len(n.Inputs) > 1 {
		keepEntries[K, R](n, 1)
	}
	var mark engine.Mark
	t.changing = func() {
		if n.FirstWrite(&mark) {
			rememberStrands(t)
		}
	}
	n.OnRestore(func() {
		saveBacklogs(t, "waiting left", &t.lefts, func(s *strand[K, L, R]) *backlog[keyed.Entry[K, L]] { return &s.left })
		saveBacklogs(t, "waiting right", &t.rights, func(s *strand[K, L, R]) *backlog[keyed.Entry[K, R]] { return &s.right })
		refile(t)
	})
}

// rememberStrands need only keep how far each run had been taken, since runs do not change.
func rememberStrands[K comparable, L, R, S any](t *timeline[K, L, R, S]) {
	var rewinds []func()
	for rounds, s := range t.strands.All() {
		left, right := rememberBacklog(&s.left), rememberBacklog(&s.right)
		rewinds = append(rewinds, func() {
			slot, _ := t.strands.Insert(rounds)
			*slot = &strand[K, L, R]{left: left(), right: right()}
		})
	}
	lefts, rights := t.lefts.waiting, t.rights.waiting
	t.node.OnUndo(func() {
		t.lefts.waiting, t.rights.waiting = lefts, rights
		t.strands = progress.TimeMap[*strand[K, L, R]]{}
		for _, rewind := range rewinds {
			rewind()
		}
		refile(t)
	})
}

// rememberBacklog gives a function that gives the backlog as it is now.
func rememberBacklog[T any](b *backlog[T]) func() backlog[T] {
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
func refile[K comparable, L, R, S any](t *timeline[K, L, R, S]) {
	for !t.agenda.Empty() {
		t.agenda.Take(t.agenda.First())
	}
	if t.awaitsTimers() && t.strands.Empty() {
		slot, _ := t.strands.Insert(lattice.Time{})
		*slot = new(strand[K, L, R])
	}
	for rounds, s := range t.strands.All() {
		t.file(s, rounds.WithEpoch(t.firstEpoch(s)))
	}
}

// saveBacklogs restores one side's runs, and has each saved when it is new or has been partly taken.
func saveBacklogs[K comparable, L, R, S, T any](
	t *timeline[K, L, R, S], name string, maker *runMaker[keyed.Entry[K, T]], side func(*strand[K, L, R]) *backlog[keyed.Entry[K, T]],
) {
	var log *engine.Log[keyed.Entry[K, T]]
	var logged map[lattice.Time]bool
	// This comes before the log's own part of a save.
	t.node.OnSave(func(*engine.Saver) {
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
	log = engine.NewLog[keyed.Entry[K, T]](t.node, name)
	for chunk, records := range log.Inherited(ownedBy[K, T](t.node)) {
		side(t.admit(chunk.At, 0)).add(maker.newRun(chunk.At.Epoch(), chunk.Epochs, false, records))
	}
}
