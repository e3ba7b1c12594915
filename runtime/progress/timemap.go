package progress

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/dfgen/dfgen/runtime/lattice"
)

// fanout is the most entries in a leaf, or children in a branch.
const fanout = 32

// TimeMap maps times to values and knows its minimal times. With few times it
// is one sorted slice. With many it is a B-tree whose nodes carry a lower
// bound, so that finding the minimal times skips nearly all of them.
// The zero value is empty.
type TimeMap[V any] struct {
	root    timeNode[V]
	minimal lattice.Antichain
	stale   bool // minimal needs to be found again
	spare   spareNodes[V]
}

type timeNode[V any] struct {
	entries  []timeEntry[V] // of a leaf, in lexicographic order
	children []*timeNode[V] // of a branch, likewise; never empty ones
	start    lattice.Time   // earlier times belong to an earlier sibling
	floor    lattice.Time   // at or before every time below; unused in the root
}

type timeEntry[V any] struct {
	time  lattice.Time
	value V
}

// Empty reports whether the map has no times.
func (m *TimeMap[V]) Empty() bool { return m.root.size() == 0 }

// First gives the lexicographically least time of a map that is not empty.
func (m *TimeMap[V]) First() lattice.Time {
	n := &m.root
	for len(n.children) > 0 {
		n = n.children[0]
	}
	return n.entries[0].time
}

// Find gives t's value, or nil. The pointer is good until the map changes.
func (m *TimeMap[V]) Find(t lattice.Time) *V {
	n := &m.root
	for len(n.children) > 0 {
		n = n.children[n.childFor(t)]
	}
	if i, found := n.search(t); found {
		return &n.entries[i].value
	}
	return nil
}

// Insert gives t's value, adding a zero one if there was none.
func (m *TimeMap[V]) Insert(t lattice.Time) (value *V, added bool) {
	n := &m.root
	if n.size() == 0 && cap(n.entries) > 0 { // the commonest case, with Remove's
		n.entries = n.entries[:1]
		n.entries[0].time = t
		m.minimal = append(m.minimal[:0], t)
		m.stale = false
		return &n.entries[0].value, true
	}
	if n.size() == fanout {
		first := m.spare.get()
		*first, *n = *n, *first
		n.children = append(n.children, first)
	}
	for len(n.children) > 0 {
		i := n.childFor(t)
		if n.children[i].size() == fanout {
			n.children = slices.Insert(n.children, i+1, n.children[i].split(m.spare.get()))
			i = n.childFor(t)
		}
		n = n.children[i]
		n.floor = n.floor.Meet(t)
	}
	i, found := n.search(t)
	if !found {
		n.insertAt(i).time = t
		m.stale = true
	}
	return &n.entries[i].value, !found
}

// Remove takes out a time that is in the map, and gives its value.
func (m *TimeMap[V]) Remove(t lattice.Time) V {
	if len(m.root.entries) == 1 {
		m.minimal = m.minimal[:0]
		m.stale = false
		return m.root.removeAt(0)
	}
	m.stale = true
	value := m.root.remove(t, &m.spare)
	for len(m.root.children) == 1 {
		only := m.root.children[0]
		m.root.children = slices.Delete(m.root.children, 0, 1)
		m.root, *only = *only, m.root
		m.spare.put(only)
	}
	return value
}

// All gives the times in lexicographic order.
func (m *TimeMap[V]) All() iter.Seq2[lattice.Time, V] {
	return func(yield func(lattice.Time, V) bool) { m.root.each(yield) }
}

func (n *timeNode[V]) each(yield func(lattice.Time, V) bool) bool {
	return !slices.ContainsFunc(n.entries, func(e timeEntry[V]) bool { return !yield(e.time, e.value) }) &&
		!slices.ContainsFunc(n.children, func(child *timeNode[V]) bool { return !child.each(yield) })
}

// Minimal gives the times that have no other at or before them. The result is
// good until the next call.
func (m *TimeMap[V]) Minimal() lattice.Antichain {
	if m.stale {
		m.refresh()
	}
	return m.minimal
}

func (m *TimeMap[V]) refresh() {
	m.stale, m.minimal = false, m.minimal[:0]
	if len(m.root.entries) == 1 {
		m.minimal = append(m.minimal, m.root.entries[0].time)
		return
	}
	m.root.collect(&m.minimal)
}

func (n *timeNode[V]) size() int { return len(n.entries) + len(n.children) }

func (n *timeNode[V]) search(t lattice.Time) (int, bool) {
	low, high := 0, len(n.entries)
	if t.Scalar() {
		// It is the first of its epoch, which can be found with no branch to mispredict.
		for size := high; size > 0; size /= 2 {
			_, before := bits.Sub64(n.entries[low+size/2].time.Epoch(), t.Epoch(), 0)
			low += (size - size/2) & -int(before)
		}
		return low, low < high && n.entries[low].time == t
	}
	for low < high {
		middle := int(uint(low+high) / 2)
		switch at := n.entries[middle].time; {
		case at == t:
			return middle, true
		case at.Before(t):
			low = middle + 1
		default:
			high = middle
		}
	}
	return low, false
}

func (n *timeNode[V]) childFor(t lattice.Time) int {
	low, high := 1, len(n.children)
	for low < high {
		if middle := int(uint(low+high) / 2); t.Before(n.children[middle].start) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low - 1
}

// split moves the later half of a full node to an empty one.
func (n *timeNode[V]) split(later *timeNode[V]) *timeNode[V] {
	if len(n.children) > 0 {
		later.children = append(slices.Grow(later.children, fanout), n.children[fanout/2:]...)
		n.children = slices.Delete(n.children, fanout/2, fanout)
		later.start = later.children[0].start
	} else {
		later.entries = append(slices.Grow(later.entries, fanout), n.entries[fanout/2:]...)
		n.entries = slices.Delete(n.entries, fanout/2, fanout)
		later.start = later.entries[0].time
	}
	n.tighten()
	later.tighten()
	return later
}

// tighten raises the floor, which removals leave too low.
func (n *timeNode[V]) tighten() {
	if len(n.children) > 0 {
		n.floor = n.children[0].floor
	} else if len(n.entries) > 0 {
		n.floor = n.entries[0].time
	}
	for _, child := range n.children {
		n.floor = n.floor.Meet(child.floor)
	}
	for i := range n.entries {
		n.floor = n.floor.Meet(n.entries[i].time)
	}
}

func (n *timeNode[V]) remove(t lattice.Time, spare *spareNodes[V]) V {
	if len(n.children) == 0 {
		i, _ := n.search(t)
		return n.removeAt(i)
	}
	i := n.childFor(t)
	value := n.children[i].remove(t, spare)
	if n.children[i].size() == 0 {
		spare.put(n.children[i])
		n.children = slices.Delete(n.children, i, i+1)
	}
	return value
}

// insertAt and removeAt move a few entries a field at a time: they were written too
// recently for a wide copy to be quick.
func (n *timeNode[V]) insertAt(i int) *timeEntry[V] {
	n.entries = append(n.entries, timeEntry[V]{})
	entries := n.entries
	if len(entries)-i > 3 {
		copy(entries[i+1:], entries[i:])
		entries[i].value = *new(V)
		return &entries[i]
	}
	for j := len(entries) - 1; j > i; j-- {
		entries[j].time, entries[j].value, entries[j-1].value = entries[j-1].time, entries[j-1].value, *new(V)
	}
	return &entries[i]
}

func (n *timeNode[V]) removeAt(i int) V {
	entries := n.entries
	value, last := entries[i].value, len(entries)-1
	if last-i > 2 {
		i += copy(entries[i:], entries[i+1:])
	}
	for ; i < last; i++ {
		entries[i].time, entries[i].value = entries[i+1].time, entries[i+1].value
	}
	entries[last].value = *new(V)
	n.entries = n.entries[:last]
	return value
}

// spareNodes keeps empty nodes, so that times passing through allocate nothing.
type spareNodes[V any] []*timeNode[V]

func (s *spareNodes[V]) get() *timeNode[V] {
	if len(*s) == 0 {
		return new(timeNode[V])
	}
	n := (*s)[len(*s)-1]
	*s = (*s)[:len(*s)-1]
	return n
}

func (s *spareNodes[V]) put(n *timeNode[V]) {
	const most = 256
	if len(*s) < most {
		n.start, n.floor = lattice.Time{}, lattice.Time{}
		*s = append(*s, n)
	}
}

// collect appends the minimal times, and reports whether no later one can be.
func (n *timeNode[V]) collect(minimal *lattice.Antichain) (done bool) {
	for i := range n.entries {
		if t := n.entries[i].time; !minimal.LessEq(t) {
			if *minimal = append(*minimal, t); t.Scalar() {
				return true
			}
		}
	}
	for _, child := range n.children {
		if minimal.LessEq(child.floor) {
			continue
		}
		found := len(*minimal)
		if child.collect(minimal) {
			return true
		}
		if len(*minimal) == found {
			child.tighten()
		}
	}
	return false
}
