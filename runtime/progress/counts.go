package progress

import "github.com/dfgen/dfgen/runtime/lattice"

type portState struct {
	readers []int // the rows that read these counts
	// A count is negative when news of a batch's receipt overtakes news of its
	// sending. Only positive counts hold a frontier.
	intricate          bool // there is a negative count, or are more than a few positive ones
	positive, negative TimeMap[int32]
}

// few is how many times at one location are searched one by one.
const few = 8

// Update changes one count. Frontiers follow at the next Propagate.
func (t *Tracker) Update(at Location, time lattice.Time, delta int32) {
	port := &t.ports[at]
	leaf := &port.positive.root
	entries, i := leaf.entries, 0
	switch {
	case port.intricate:
		t.update(at, time, delta)
		return
	case len(entries) == 0 && cap(entries) > 0 && delta > 0:
		leaf.entries = entries[:1]
		leaf.entries[0].time, leaf.entries[0].value = time, delta
		t.changed(port, at, cornerAt(time), 1)
		return
	case len(entries) == 1 && entries[0].time == time && entries[0].value == -delta:
		leaf.entries, entries[0].value = entries[:0], 0
		t.changed(port, at, corner{}, -1)
		return
	}
	for i < len(entries) && entries[i].time.Before(time) {
		i++
	}
	switch found := i < len(entries) && entries[i].time == time; {
	case found && entries[i].value+delta > 0:
		entries[i].value += delta
	case found && entries[i].value+delta == 0:
		leaf.removeAt(i)
		t.removed(port, at, time)
	case !found && delta > 0 && len(entries) < few:
		entry := leaf.insertAt(i)
		entry.time, entry.value = time, delta
		t.added(port, at, time)
	default:
		t.update(at, time, delta)
	}
}

// Move takes one from a time's count and adds it to another's, as a capability's downgrade does.
func (t *Tracker) Move(at Location, from, to lattice.Time) {
	port := &t.ports[at]
	if entries := port.positive.root.entries; !port.intricate && len(entries) > 0 && entries[0].time == from {
		// The last worker to leave a time, for the one that any others have gone to.
		if first := &entries[0]; first.value == 1 && len(entries) == 1 {
			first.time = to
			t.changed(port, at, cornerAt(to), 0)
			return
		} else if first.value == 1 && len(entries) == 2 && entries[1].time == to {
			first.time, first.value, entries[1].value = to, entries[1].value+1, 0
			port.positive.root.entries = entries[:1]
			t.changed(port, at, cornerAt(to), -1)
			return
		} else if len(entries) == 1 && cap(entries) > 1 && from.Before(to) && t.corners[at].covers(to) {
			// The first to leave it.
			entries = entries[:2]
			first.value, entries[1].time, entries[1].value = first.value-1, to, 1
			port.positive.root.entries = entries
			t.occupied++
			return
		}
	}
	t.Update(at, to, 1)
	t.Update(at, from, -1)
}

// changed notes that the minimal times at a location are not what they were.
func (t *Tracker) changed(port *portState, at Location, least corner, pointstamps int) {
	t.corners[at], port.positive.stale = least, true
	t.occupied += pointstamps
	t.invalidate(port.readers)
}

func (t *Tracker) added(port *portState, at Location, time lattice.Time) {
	switch old := &t.corners[at]; {
	case old.covers(time):
		t.occupied++
	case old.shape == empty || old.shape == single && time.LessEq(lattice.Pair(old.epoch, old.second)):
		t.changed(port, at, cornerAt(time), 1)
	default:
		t.changed(port, at, corner{shape: intricate}, 1)
	}
}

func (t *Tracker) removed(port *portState, at Location, time lattice.Time) {
	counts := &port.positive
	if old := &t.corners[at]; old.shape == single && !old.is(time) {
		t.occupied--
	} else if counts.Empty() {
		t.changed(port, at, corner{}, -1)
	} else if first := counts.First(); first.Scalar() || len(counts.root.entries) == 1 {
		t.changed(port, at, cornerAt(first), -1)
	} else {
		t.changed(port, at, corner{shape: intricate}, -1)
	}
}

// update is Update for any case.
func (t *Tracker) update(at Location, time lattice.Time, delta int32) {
	port := &t.ports[at]
	if !port.negative.Empty() && port.negative.Find(time) != nil {
		delta += port.negative.Remove(time)
	}
	if delta > 0 {
		count, added := port.positive.Insert(time)
		if *count += delta; added {
			t.added(port, at, time)
		}
	} else if count := port.positive.Find(time); count != nil {
		if *count += delta; *count > 0 {
			delta = 0
		} else {
			delta = port.positive.Remove(time)
			t.removed(port, at, time)
		}
	}
	if delta < 0 {
		count, _ := port.negative.Insert(time)
		*count = delta
	}
	leaf := &port.positive.root
	port.intricate = !port.negative.Empty() || len(leaf.entries) > few || len(leaf.children) > 0
}
