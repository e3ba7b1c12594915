package ops

import (
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

const (
	// mostPanes is how many epochs a combiner keeps apart before it sends them all.
	mostPanes = 32
	// crowdedHits is how many records each key must then have saved, to pay for finding its epoch's table.
	crowdedHits = 8
)

// PaneCombiner is a [Combiner] for records with epochs of their own, such as the
// last instants of their panes. Groups is the table for the epoch last given to At.
type PaneCombiner[K comparable, V, A any] struct {
	Combiner[K, V, A]

	own     func(K) K
	epoch   uint64
	others  []parkedPane[K, A]
	parked  int                 // of those; the tables of the rest are empty
	crowded bool                // this batch has filled them once
	recent  *recentGroups[K, A] // nil until it is first off
}

type parkedPane[K comparable, A any] struct {
	epoch  uint64
	groups keyed.Table[K, A]
}

// NewPaneCombiner is like [NewCombiner].
func NewPaneCombiner[K comparable, V, A any](from *engine.Node, values, partials progress.Location, own func(K) K) *PaneCombiner[K, V, A] {
	c := &PaneCombiner[K, V, A]{Combiner: *NewCombiner[K, V, A](from, values, partials, own), own: own}
	c.whole = c
	return c
}

// Open starts a batch.
func (c *PaneCombiner[K, V, A]) Open() {
	if !c.listed {
		c.listed = true
		c.node.Defer(c)
	}
	c.crowded = false
	c.wake(lattice.Time{})
}

// At sets the epoch of the next record.
func (c *PaneCombiner[K, V, A]) At(epoch uint64) {
	if epoch != c.epoch {
		c.turnTo(epoch)
	}
}

func (c *PaneCombiner[K, V, A]) turnTo(epoch uint64) {
	if c.parked == mostPanes {
		c.send(!c.crowded && c.Hits >= crowdedHits*(c.parkedKeys+c.Groups.Hashed()), false)
		c.crowded = true
	}
	if !c.On && c.Groups.Len() == 0 {
		c.epoch = epoch
		return
	}
	i := c.parked - 1
	for i >= 0 && c.others[i].epoch != epoch {
		i--
	}
	if i < 0 {
		if i, c.parked = c.parked, c.parked+1; i == len(c.others) {
			c.others = append(c.others, parkedPane[K, A]{})
			c.others[i].groups.Init(c.node.Worker.Seed(), c.own)
		}
	}
	other := &c.others[i]
	c.parkedKeys += c.Groups.Hashed() - other.groups.Hashed()
	other.epoch, c.epoch = c.epoch, epoch
	other.groups, c.Groups = c.Groups, other.groups
}

// Flush implements [engine.Buffer].
func (c *PaneCombiner[K, V, A]) Flush() {
	if c.parked+c.Groups.Len() > 0 {
		c.send(c.Hits >= c.parkedKeys+c.Groups.Hashed(), c.full())
	}
	if c.recent != nil {
		c.flushRecent()
	}
}

func (c *PaneCombiner[K, V, A]) send(paid, full bool) {
	c.partials.Cover(lattice.Time{})
	for i := range c.others[:c.parked] {
		c.sendPane(c.others[i].epoch, &c.others[i].groups)
	}
	c.sendPane(c.epoch, &c.Groups)
	c.parked, c.parkedKeys = 0, 0
	if c.judge(paid, full); !c.On && c.recent == nil {
		c.recent = new(recentGroups[K, A])
	}
}

func (c *PaneCombiner[K, V, A]) sendPane(epoch uint64, groups *keyed.Table[K, A]) {
	for group := range groups.Drain() {
		if c.Rekey != nil {
			group.Hash, group.Key = c.Rekey(group.Key)
		}
		c.partials.Owner(group.Hash).At(epoch).Push(group)
	}
}

// Commit implements [engine.Buffer].
func (c *PaneCombiner[K, V, A]) Commit() {
	c.Flush()
	c.listed = false
}

// Discard implements [engine.Buffer].
func (c *PaneCombiner[K, V, A]) Discard() {
	if c.Groups.Clear(); c.recent != nil {
		*c.recent = recentGroups[K, A]{}
	}
	c.others, c.parked, c.parkedKeys, c.Hits, c.listed = nil, 0, 0, 0, false
}
