package progress

import (
	"slices"

	"github.com/dfgen/dfgen/runtime/internal/bitset"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Tracker is one worker's view of the pointstamp counts, and of the frontiers
// that follow from them.
type Tracker struct {
	table    *Table
	ports    []portState
	occupied int        // pointstamps with a positive count
	stale    bitset.Set // rows to work out again
	dirty    bool       // stale is not empty
	scratch  lattice.Antichain
}

type portState struct {
	// A count is negative when news of a batch's receipt overtakes news of its
	// sending. Only positive counts hold a frontier.
	positive, negative TimeMap[int32]
	frontier           lattice.Antichain
	*portIndex
}

// NewTracker starts from the initial capabilities of all the workers.
func NewTracker(table *Table, workers int) *Tracker {
	t := &Tracker{table: table, ports: make([]portState, len(table.Ports)), stale: bitset.New(len(table.Rows))}
	index := table.indexed()
	for at, port := range table.Ports {
		t.ports[at].portIndex = &index[at]
		if port.Initial {
			t.Update(Location(at), lattice.Time{}, int32(workers))
		}
	}
	t.Propagate(func(Location) {})
	return t
}

// Update changes one count. Frontiers follow at the next Propagate.
func (t *Tracker) Update(at Location, time lattice.Time, delta int32) {
	port := &t.ports[at]
	if leaf := &port.positive.root; len(leaf.entries) <= few && len(leaf.children) == 0 && port.negative.Empty() {
		// Nearly always: a few counts, which stay positive or reach zero.
		i := 0
		for i < len(leaf.entries) && leaf.entries[i].time.Before(time) {
			i++
		}
		switch found := i < len(leaf.entries) && leaf.entries[i].time == time; {
		case found && leaf.entries[i].value+delta > 0:
			leaf.entries[i].value += delta
			return
		case found && leaf.entries[i].value+delta == 0:
			leaf.removeAt(i)
			t.recount(port, -1)
			return
		case !found && delta > 0:
			entry := leaf.insertAt(i)
			entry.time, entry.value = time, delta
			t.recount(port, 1)
			return
		}
	}
	t.update(port, time, delta)
}

// few is how many times at one location are searched one by one.
const few = 8

func (t *Tracker) recount(port *portState, pointstamps int) {
	t.occupied += pointstamps
	port.positive.stale = true
	t.invalidate(port.readersOfCounts)
}

func (t *Tracker) update(port *portState, time lattice.Time, delta int32) {
	if !port.negative.Empty() && port.negative.Find(time) != nil {
		delta += port.negative.Remove(time)
	}
	if delta > 0 {
		count, added := port.positive.Insert(time)
		if *count += delta; added {
			t.recount(port, 1)
		}
		return
	}
	if count := port.positive.Find(time); count != nil {
		if *count += delta; *count > 0 {
			return
		}
		delta = port.positive.Remove(time)
		t.recount(port, -1)
	}
	if delta < 0 {
		count, _ := port.negative.Insert(time)
		*count = delta
	}
}

func (t *Tracker) invalidate(rows []int) {
	for _, row := range rows {
		t.stale.Add(row)
		t.dirty = true
	}
}

// Dirty reports whether Propagate has anything to do.
func (t *Tracker) Dirty() bool { return t.dirty }

// Propagate brings the frontiers up to date, and calls moved for each that changed.
func (t *Tracker) Propagate(moved func(Location)) {
	for r := t.stale.Take(0); r >= 0; r = t.stale.Take(r) {
		row := &t.table.Rows[r]
		port := &t.ports[row.At]
		var changed bool
		if t.table.Ports[row.At].Depth == 1 {
			changed = t.moveScalar(row, &port.frontier)
		} else {
			changed = t.moveAntichain(row, &port.frontier)
		}
		if changed {
			t.invalidate(port.readersOfRow)
			moved(row.At)
		}
	}
	t.dirty = false
}

// moveScalar serves where time is an epoch alone, so a frontier is a minimum.
func (t *Tracker) moveScalar(row *Row, frontier *lattice.Antichain) bool {
	var least uint64
	open := false
	consider := func(from lattice.Time, path *Path) {
		if epoch := from.Epoch() + path.Add.Epoch(); epoch >= from.Epoch() && (!open || epoch < least) {
			least, open = epoch, true
		}
	}
	for i := range row.Counts {
		if counts := &t.ports[row.Counts[i].From].positive; !counts.Empty() {
			consider(counts.First(), &row.Counts[i])
		}
	}
	for i := range row.Frontiers {
		if earlier := t.ports[row.Frontiers[i].From].frontier; len(earlier) > 0 {
			consider(earlier[0], &row.Frontiers[i])
		}
	}
	old := *frontier
	if !open {
		*frontier = old[:0]
		return len(old) > 0
	}
	if len(old) > 0 && old[0].Epoch() == least {
		return false
	}
	*frontier = append((*frontier)[:0], lattice.Pair(least, 0))
	return true
}

func (t *Tracker) moveAntichain(row *Row, frontier *lattice.Antichain) bool {
	next := t.scratch[:0]
	for i := range row.Counts {
		if counts := &t.ports[row.Counts[i].From].positive; !counts.Empty() {
			path, entries := &row.Counts[i], counts.root.entries
			if len(entries) == 1 || len(entries) == 2 && entries[0].time.LessEq(entries[1].time) {
				next = path.extend(next, entries[0].time)
				continue
			}
			for _, from := range counts.Minimal() {
				next = path.extend(next, from)
			}
		}
	}
	for i := range row.Frontiers {
		for _, from := range t.ports[row.Frontiers[i].From].frontier {
			next = row.Frontiers[i].extend(next, from)
		}
	}
	if t.scratch = next; slices.Equal(next, *frontier) {
		return false
	}
	t.scratch, *frontier = *frontier, next
	return true
}

// extend adds to a frontier what the path makes of a time.
func (p *Path) extend(frontier lattice.Antichain, from lattice.Time) lattice.Antichain {
	switch to, ok := from.Prefix(p.Keep).Plus(p.Add); {
	case !ok:
		return frontier
	case len(frontier) == 0:
		return append(frontier, to)
	default:
		return frontier.With(to)
	}
}

// Frontier gives the frontier at a location that has a row. The result is good
// until the next Propagate.
func (t *Tracker) Frontier(at Location) lattice.Antichain { return t.ports[at].frontier }

// Held gives the minimal times with a positive count at a location.
func (t *Tracker) Held(at Location) lattice.Antichain { return t.ports[at].positive.Minimal() }

// Done reports whether no count is positive, so that nothing can happen again.
func (t *Tracker) Done() bool { return t.occupied == 0 }
