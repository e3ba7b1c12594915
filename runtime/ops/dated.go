package ops

import (
	"math/bits"

	"github.com/dfgen/dfgen/runtime/keyed"
)

// datedGroups has a total for each of some keys at some epochs, and gives them up in order of epoch.
// A group stays in one place, so only its number goes through the heap, and it leaves with no search.
type datedGroups[K comparable, A any] struct {
	groups []datedGroup[K, A] // the first stands for none
	chains []int              // the first group of each; a power of two of them
	order  heap[int]
	vacant int // the first of a chain of places to reuse
	seed   uint64
	shift  uint8
	size   int
}

type datedGroup[K comparable, A any] struct {
	epoch uint64
	next  int
	keyed.Entry[K, A]
}

// chainsEach keeps most chains empty, since a branch on their length is mispredicted.
const chainsEach = 4

// reset empties it.
func (d *datedGroups[K, A]) reset(seed uint64) {
	*d = datedGroups[K, A]{groups: make([]datedGroup[K, A], 1), seed: seed | 1}
	d.rechain(64)
}

func (d *datedGroups[K, A]) chain(epoch, hash uint64) *int {
	return &d.chains[keyed.Hash(hash, epoch)*d.seed>>(d.shift&63)]
}

func (d *datedGroups[K, A]) rechain(chains int) {
	d.chains, d.shift = make([]int, chains), uint8(64-bits.TrailingZeros(uint(chains)))
	for _, queued := range d.order {
		g := &d.groups[queued.item]
		first := d.chain(g.epoch, g.Hash)
		g.next, *first = *first, queued.item
	}
}

// at gives a key's group at an epoch, adding one with a zero total if there was none. It is good until the next call.
func (d *datedGroups[K, A]) at(epoch, hash uint64, key *K) (g *datedGroup[K, A], added bool) {
	if d.size*chainsEach > len(d.chains) {
		d.rechain(2 * len(d.chains))
	}
	first := d.chain(epoch, hash)
	for i := *first; i != 0; i = g.next {
		if g = &d.groups[i]; g.Hash == hash && g.epoch == epoch && (g.Key == *key || keyed.Same(g.Key, *key)) {
			return g, false
		}
	}
	i := d.vacant
	if i == 0 {
		i, d.groups = len(d.groups), append(d.groups, datedGroup[K, A]{})
	}
	g = &d.groups[i]
	d.vacant, g.next, *first = g.next, *first, i
	g.epoch, g.Hash, g.Key = epoch, hash, *key
	d.order.push(epoch, 0, i)
	d.size++
	return g, true
}

// first gives a group with the least epoch.
func (d *datedGroups[K, A]) first() *datedGroup[K, A] { return &d.groups[d.order[0].item] }

func (d *datedGroups[K, A]) dropFirst() {
	i := d.order.pop()
	g := &d.groups[i]
	link := d.chain(g.epoch, g.Hash)
	for *link != i {
		link = &d.groups[*link].next
	}
	*link = g.next
	*g = datedGroup[K, A]{}
	g.next, d.vacant = d.vacant, i
	d.size--
}
