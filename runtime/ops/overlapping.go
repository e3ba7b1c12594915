package ops

import (
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// slightOverlap is the most windows that a pane is merged into one by one. Up to
// that, it costs less than a queue of panes for each key.
const slightOverlap = 4

// spill merges a complete pane into its windows, and emits the one that ends with it, if one does.
func (s *Sliding[K, V, A]) spill(at lattice.Time, pane *keyed.Table[K, A]) {
	f, targets := s.fold, make([]*keyed.Table[K, A], 0, slightOverlap)
	if pane.Len() > 0 {
		for last := range s.windows.Each(at) {
			if targets = append(targets, s.totals.at(last)); last != at {
				f.open.at(last)
			}
		}
	}
	for group := range pane.Drain() {
		for _, window := range targets {
			if s.totals.history != nil {
				s.totals.history.Touch(window, group.Hash, group.Key)
			}
			if total, added := window.Insert(group.Hash, group.Key); added {
				*total = s.copy(group.Value)
			} else {
				f.Merge(total, s.copy(group.Value))
			}
		}
	}
	if s.totals.times.Find(at) != nil {
		window := s.totals.take(at)
		f.emitAll(&f.Out, at, window)
		s.totals.put(window)
	}
}
