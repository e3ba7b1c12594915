package ops

import (
	"math"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Sliding is the part of a fold that puts windows together from panes.
type Sliding[K comparable, V, A any] struct {
	fold    *Fold[K, V, A]
	scratch A // somewhere for Merge to point that costs no allocation
	windows *Windows
	copy    func(A) A
	leaving panes[A]           // somewhere for Merge to point
	live    shelf[K, panes[A]] // has one table, while any key has a pane
	totals  shelf[K, A]        // by window, instead, if they overlap little
}

// panes is a queue of one key's totals that gives their sum in constant time,
// amortised, however many windows overlap.
type panes[A any] struct {
	older []pane[A] // oldest last; each total includes those before it
	newer []pane[A] // oldest first; each total is the pane's own
	sum   A         // of newer
	// window is the last instant of the key's next one. A restore mixes keys whose
	// workers had got to different windows.
	window uint64
}

type pane[A any] struct {
	last  uint64
	total A
}

// Slide makes a fold that can merge, and whose times are the last instants of
// panes, emit windows. copy is as for Over.
func Slide[K comparable, V, A any](f *Fold[K, V, A], windows *Windows, copy func(A) A) *Sliding[K, V, A] {
	s := &Sliding[K, V, A]{fold: f, windows: windows, copy: orAssign(copy)}
	s.live.init(f.node, engine.Nowhere, new(Keys[K]))
	s.totals.init(f.node, engine.Nowhere, s.live.keys)
	if f.onComplete = s.slide; windows.size <= slightOverlap*windows.ends.step {
		f.onComplete, f.open.overlaps, s.totals.overlaps = s.spill, true, true
	}
	return s
}

// slide takes a complete pane, and emits the window that ends with it, if one does.
func (s *Sliding[K, V, A]) slide(at lattice.Time, groups *keyed.Table[K, A]) {
	f := s.fold
	live, end := s.live.at(lattice.Time{}), s.windows.ends.next(at)
	for group := range groups.Drain() {
		if s.live.history != nil {
			s.live.history.Touch(live, group.Hash, group.Key)
		}
		queue, _ := live.Insert(group.Hash, group.Key)
		queue.window = end.Epoch()
		if queue.newer = append(queue.newer, pane[A]{at.Epoch(), group.Value}); len(queue.newer) == 1 {
			queue.sum = s.copy(group.Value)
		} else {
			f.Merge(&queue.sum, s.copy(group.Value))
		}
	}
	if end == at {
		live = s.emitWindow(at)
		end = later(at, s.windows.ends.step)
	}
	if live.Len() > 0 && at.Epoch() < math.MaxUint64 {
		f.open.at(end)
	}
}

// emitWindow gives the table of the panes that are left.
func (s *Sliding[K, V, A]) emitWindow(at lattice.Time) *keyed.Table[K, panes[A]] {
	f := s.fold
	live := s.live.take(lattice.Time{})
	next := s.live.at(lattice.Time{})
	f.Out.Begin(at)
	// What is left of a key moves to the other table, so keys that fall silent cost nothing.
	for entry := range live.Drain() {
		queue := &s.leaving
		if *queue = entry.Value; queue.window <= at.Epoch() {
			f.Out.Push(flow.Keyed[K, A]{Key: entry.Key, Value: s.sumOf(queue)})
			queue.window = later(at, s.windows.ends.step).Epoch()
			s.evict(queue, queue.window)
		}
		if len(queue.older)+len(queue.newer) > 0 {
			slot, _ := next.Insert(entry.Hash, entry.Key)
			*slot = *queue
		}
	}
	s.live.put(live)
	return next
}

func (s *Sliding[K, V, A]) sumOf(queue *panes[A]) A {
	f := s.fold
	if len(queue.older) == 0 {
		return s.copy(queue.sum)
	}
	s.scratch = s.copy(queue.older[len(queue.older)-1].total)
	if len(queue.newer) > 0 {
		f.Merge(&s.scratch, s.copy(queue.sum))
	}
	return s.scratch
}

// evict drops the panes that are not in the window with a given last instant.
func (s *Sliding[K, V, A]) evict(queue *panes[A], window uint64) {
	f := s.fold
	for {
		if len(queue.older) == 0 {
			if len(queue.newer) == 0 || window-queue.newer[0].last < s.windows.size {
				return
			}
			for i := len(queue.newer) - 1; i >= 0; i-- {
				if queue.older = append(queue.older, queue.newer[i]); len(queue.older) > 1 {
					f.Merge(&queue.older[len(queue.older)-1].total, s.copy(queue.older[len(queue.older)-2].total))
				}
			}
			clear(queue.newer)
			queue.newer = queue.newer[:0]
		}
		oldest := len(queue.older) - 1
		if window-queue.older[oldest].last < s.windows.size {
			return
		}
		queue.older[oldest], queue.older = pane[A]{}, queue.older[:oldest]
	}
}
