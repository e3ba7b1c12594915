package kit

import (
	"fmt"

	"github.com/dfgen/dfgen/runtime/flow"
)

// Repeated is in the message for a run that did work again without cause.
const Repeated = "was run again"

// blockHistory follows the sections of an outermost block, by the records that
// enter it at one site.
type blockHistory struct {
	depth      int // zero if sections overlap, so that all count as one
	mayTimeOut bool
	open       Stamp
	faults     map[Stamp]int // by section, since its first record
	calls      map[Sighting]int
	// unplaced is 1 after a fault that no record has entered since. It may be the next section's,
	// by way of another entry, and a record can enter on one worker before it has been rolled back.
	unplaced int
}

func (f Faults) history() *blockHistory {
	if f.log.blocks[f.block] == nil {
		f.log.blocks[f.block] = &blockHistory{faults: map[Stamp]int{}, calls: map[Sighting]int{}}
	}
	return f.log.blocks[f.block]
}

func (h *blockHistory) noteFault() {
	if h.unplaced = 1; len(h.calls) > 0 {
		h.faults[h.open]++
	}
}

// Enter counts a record that comes straight from outside the block. Its section
// is the first depth coordinates of its time.
func (f Faults) Enter(site, depth int, t flow.Time, r Rec) {
	l := f.log
	l.mutex.Lock()
	defer l.mutex.Unlock()
	h, section := f.history(), StampOf(t).Prefix(depth)
	if _, known := h.faults[section]; !known {
		h.faults[section] = h.unplaced
	} else if section != h.open && !l.resumes {
		l.complaints = append(l.complaints, fmt.Errorf("the section at %v %s after it had closed", t, Repeated))
	}
	h.depth, h.open, h.unplaced = depth, section, 0
	h.calls[sighting(site, t, r)]++
}

// settle requires that no record entered more often than its section met faults,
// and logs each as often as it would have entered without them.
func (h *blockHistory) settle(l *Log, want map[Sighting]int) {
	for s, calls := range h.calls {
		if faults := h.faults[s.At.Prefix(h.depth)]; want[s] > 0 && calls > want[s]*(1+faults) && !h.mayTimeOut && !l.resumes {
			l.complaints = append(l.complaints, fmt.Errorf("%v %s: %d calls for %d records, with %d faults", s, Repeated, calls, want[s], faults))
		}
		for range min(calls, max(want[s], 1)) {
			l.seen = append(l.seen, s)
		}
	}
}
