package ops

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dfgen/dfgen/runtime/keyed"
)

func TestDatedGroupsComeOutOnceAndInOrder(t *testing.T) {
	type dated struct{ epoch, bits uint64 }
	random := rand.New(rand.NewPCG(1, 2))
	keys := []float64{0, 1, 2, 3, 4, 5, math.NaN()}
	var groups datedGroups[float64, int]
	groups.reset(random.Uint64())
	counts := map[dated]int{}
	for open := uint64(0); open < 20_000 || len(counts) > 0; open += random.Uint64N(300) {
		for i := random.IntN(2000); i > 0 && open < 20_000; i-- {
			epoch, key := open+random.Uint64N(1000), keys[random.IntN(len(keys))]
			// Three hashes for seven keys, so that some collide.
			g, added := groups.at(epoch, keyed.Hash(0, keyed.Float(key)%3), &key)
			name := dated{epoch, math.Float64bits(key)}
			if counts[name]++; added != (counts[name] == 1) {
				t.Fatalf("%v at %d: added is %t for record %d", key, epoch, added, counts[name])
			}
			g.Value++
		}
		for last := uint64(0); groups.size > 0 && groups.order.first() < open; groups.dropFirst() {
			g := groups.first()
			name := dated{g.epoch, math.Float64bits(g.Key)}
			if g.Value != counts[name] || g.epoch < last {
				t.Fatalf("%v at %d came after %d with %d records, want %d", g.Key, g.epoch, last, g.Value, counts[name])
			}
			delete(counts, name)
			last = g.epoch
		}
		if groups.size != len(counts) {
			t.Fatalf("%d groups are left, want %d", groups.size, len(counts))
		}
	}
	if most := 1300*len(keys) + 1; len(groups.groups) > most {
		t.Errorf("it took %d places for at most %d groups", len(groups.groups), most)
	}
}
