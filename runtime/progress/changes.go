// Package progress counts pointstamps and turns the counts into frontiers,
// through the reachability table that dfgen computes.
//
// A pointstamp is a location and a time: a batch on its way to an input, or a
// capability to send from an output. Each worker keeps its own view of every
// worker's counts.
package progress

import (
	"cmp"
	"slices"

	"github.com/dfgen/dfgen/runtime/lattice"
)

// Change adds Delta to the count of one pointstamp.
type Change struct {
	Time  lattice.Time
	At    Location
	Delta int32
}

// Changes is a batch of changes, which a worker must apply whole. Its size
// follows the number of pointstamps that it changes on balance.
type Changes struct {
	list      []Change
	compacted int // the length after the last compaction
}

// recent is how far back Add looks for a change to merge with. Most changes
// cancel one that was just made.
const recent = 12

// Add records one change.
func (c *Changes) Add(at Location, t lattice.Time, delta int32) {
	last := len(c.list) - 1
	for i := last; i >= 0 && i > last-recent; i-- {
		if old := &c.list[i]; old.At == at && old.Time == t {
			if old.Delta += delta; old.Delta == 0 {
				*old = c.list[last]
				c.list = c.list[:last]
			}
			return
		}
	}
	c.list = append(c.list, Change{})
	added := &c.list[last+1]
	added.Time, added.At, added.Delta = t, at, delta
	if len(c.list) > 2*c.compacted+8*recent {
		c.compact()
	}
}

// Move records one more at a time, and then one fewer at another.
func (c *Changes) Move(at Location, from, to lattice.Time) {
	if len(c.list) > 0 || cap(c.list) < 2 || from == to {
		c.Add(at, to, 1)
		c.Add(at, from, -1)
		return
	}
	c.list = c.list[:2]
	taken, given := &c.list[0], &c.list[1]
	taken.Time, taken.At, taken.Delta = to, at, 1
	given.Time, given.At, given.Delta = from, at, -1
}

func (c *Changes) compact() {
	slices.SortFunc(c.list, func(a, b Change) int { return cmp.Or(cmp.Compare(a.At, b.At), a.Time.Compare(b.Time)) })
	merged := c.list[:0]
	for _, change := range c.list {
		last := len(merged) - 1
		if last < 0 || merged[last].At != change.At || merged[last].Time != change.Time {
			merged = append(merged, change)
		} else if merged[last].Delta += change.Delta; merged[last].Delta == 0 {
			merged = merged[:last]
		}
	}
	c.list, c.compacted = merged, len(merged)
}

// Empty reports whether there is nothing to take.
func (c *Changes) Empty() bool { return len(c.list) == 0 }

// Take empties the batch and gives its changes, which are good until the next Add.
func (c *Changes) Take() []Change {
	list := c.list
	c.list, c.compacted = list[:0], 0
	return list
}
