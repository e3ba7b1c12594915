package progress

import (
	"slices"
	"sync"

	"github.com/dfgen/dfgen/runtime/internal/bitset"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Tracker is one worker's view of the pointstamp counts, and of the frontiers
// that follow from them.
type Tracker struct {
	_         [0]sync.Mutex // has go vet refuse a copy
	table     *Table
	rows      []rowIndex
	ports     []portState
	corners   []corner            // by location: of the counts, and then of the frontiers
	frontiers []lattice.Antichain // by location: those that no corner stands for, and room for the rest
	watchers  []watcher           // by location
	occupied  int                 // pointstamps with a positive count
	stale     bitset.Set          // rows to work out again
	dirty     bool                // stale is not empty
	scratch   lattice.Antichain
}

// NewTracker starts from the initial capabilities of all the workers.
func NewTracker(table *Table, workers int) *Tracker { return new(Tracker).Init(table, workers) }

// Init is NewTracker in place.
func (t *Tracker) Init(table *Table, workers int) *Tracker {
	index := table.indexed()
	*t = Tracker{
		table: table, rows: table.rows, ports: make([]portState, len(table.Ports)), stale: bitset.New(len(table.Rows)),
		corners: make([]corner, 2*len(table.Ports)), frontiers: make([]lattice.Antichain, len(table.Ports)),
		watchers: make([]watcher, len(table.Ports)),
	}
	times := make([]lattice.Time, len(table.Rows))
	for r, row := range table.Rows {
		t.frontiers[row.At] = times[r : r : r+1]
	}
	for at, port := range table.Ports {
		t.ports[at].readers = index[at].readersOfCounts
		if port.Initial {
			t.Update(Location(at), lattice.Time{}, int32(workers))
		}
	}
	t.Propagate()
	return t
}

func (t *Tracker) invalidate(rows []int) {
	for _, row := range rows {
		t.stale.Add(row)
		t.dirty = true
	}
}

// Dirty reports whether Propagate has anything to do.
func (t *Tracker) Dirty() bool { return t.dirty }

// Propagate brings the frontiers up to date, and wakes the watchers of each that changed.
func (t *Tracker) Propagate() {
	for r := 0; r < len(t.rows); r++ {
		if !t.stale.Claim(r) {
			if r = t.stale.Take(r); r < 0 {
				break
			}
		}
		row := &t.rows[r]
		own := &t.corners[len(t.ports)+int(row.at)]
		switch least := meet(row.terms, t.corners); {
		case least.shape == intricate:
			if !t.moveAntichain(&t.table.Rows[r]) {
				continue
			}
			*own = cornerOf(t.frontiers[row.at])
		case least == *own:
			continue
		default:
			*own = least
		}
		t.invalidate(row.readers)
		t.wake(row.at)
	}
	t.dirty = false
}

// moveAntichain works out a frontier that corners cannot give, and reports whether it changed.
func (t *Tracker) moveAntichain(row *Row) bool {
	next := t.scratch[:0]
	for i := range row.Counts {
		path := &row.Counts[i]
		if t.corners[path.From].shape == empty {
			continue
		}
		held := t.Held(path.From)
		t.corners[path.From] = cornerOf(held)
		next = path.extend(next, held)
	}
	for i := range row.Frontiers {
		next = row.Frontiers[i].extend(next, t.Frontier(row.Frontiers[i].From))
	}
	if t.scratch = next; slices.Equal(next, t.Frontier(row.At)) {
		return false
	}
	t.frontiers[row.At] = append(t.frontiers[row.At][:0], next...)
	return true
}

// extend adds to a frontier what the path makes of some times.
func (p *Path) extend(frontier, times lattice.Antichain) lattice.Antichain {
	for _, from := range times {
		if to, ok := from.Prefix(p.Keep).Plus(p.Add); ok {
			frontier = frontier.With(to)
		}
	}
	return frontier
}

// Frontier gives the frontier at a location that has a row. The result is good
// until the next Propagate.
func (t *Tracker) Frontier(at Location) lattice.Antichain {
	times := t.frontiers[at]
	switch c := &t.corners[len(t.ports)+int(at)]; c.shape {
	case single:
		times = times[:1]
		times[0] = lattice.Pair(c.epoch, c.second)
	case empty:
		times = times[:0]
	case intricate:
	}
	return times
}

// Sight is a short cut to one frontier. The zero value never knows.
type Sight struct {
	dirty  *bool
	corner *corner
}

// Sight gives that of a location that has a row.
func (t *Tracker) Sight(at Location) Sight { return Sight{&t.dirty, &t.corners[len(t.ports)+int(at)]} }

// Known reports whether Allows can tell, which it cannot before Propagate.
func (s *Sight) Known() bool { return s.corner != nil && !*s.dirty && s.corner.shape != intricate }

// Allows reports whether the frontier is at or before a time.
func (s *Sight) Allows(time lattice.Time) bool { return s.corner.covers(time) }

// Held gives the minimal times with a positive count at a location.
func (t *Tracker) Held(at Location) lattice.Antichain { return t.ports[at].positive.Minimal() }

// Furthest gives the greatest epoch with a positive count at a location, or 0.
func (t *Tracker) Furthest(at Location) (epoch uint64) {
	for time := range t.ports[at].positive.All() {
		epoch = max(epoch, time.Epoch())
	}
	return epoch
}

// Done reports whether no count is positive, so that nothing can happen again.
func (t *Tracker) Done() bool { return t.occupied == 0 }
