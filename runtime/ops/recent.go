package ops

import (
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// A [PaneCombiner] is off when its records have too many epochs for a table each.
// It can then still keep one group for each of some recent epochs, and a record
// that finds its own there needs no hash.

// RecentGroup is the total for one key at one epoch. It is vacant if its Hash is zero.
type RecentGroup[K comparable, A any] struct {
	Epoch uint64
	keyed.Entry[K, A]
}

type recentGroups[K comparable, A any] struct {
	places [1 << recentBits]RecentGroup[K, A]
	used   []*RecentGroup[K, A]
}

// Recent gives the place for an epoch's group, while the combiner is off.
func (c *PaneCombiner[K, V, A]) Recent(epoch uint64) *RecentGroup[K, A] {
	return &c.recent.places[recentPlace(epoch)]
}

// Replace sends on the group that has a place, and starts another there from zero.
func (c *PaneCombiner[K, V, A]) Replace(g *RecentGroup[K, A], epoch, hash uint64, key K) {
	if g.Hash == 0 {
		c.recent.used = append(c.recent.used, g)
	} else {
		c.sendRecent(g)
	}
	g.Epoch, g.Hash, g.Key = epoch, hash, key
}

func (c *PaneCombiner[K, V, A]) sendRecent(g *RecentGroup[K, A]) {
	c.partials.Cover(lattice.Time{})
	c.partials.Owner(g.Hash).At(g.Epoch).Push(g.Entry)
	g.Entry = keyed.Entry[K, A]{}
}

func (c *PaneCombiner[K, V, A]) flushRecent() {
	for _, g := range c.recent.used {
		c.sendRecent(g)
	}
	c.recent.used = c.recent.used[:0]
}
