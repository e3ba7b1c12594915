package keyed

import (
	"math/rand/v2"
	"testing"
)

func TestASweepMissesNoEntryOfATableThatChanges(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		// Small keys end up in the array, and few large ones make runs that wrap round.
		stride, keys := []uint64{1, 1 << 40}[seed%2], 3+random.Uint64N(1<<(2+seed%7))
		first := []uint64{0, 0, 1000, 1 << 20}[seed/2%4] // the array then starts at an offset, and moves
		var table Table[uint64, int]
		table.Init(seed, nil)
		missing := map[uint64]bool{}
		for i := range keys {
			key := first + i*stride
			table.Insert(Integer(key), key)
			missing[key] = true
		}
		for sweep := new(Sweep); !Visit(sweep, &table, 2, func(_, key uint64) { delete(missing, key) }); {
			if key := first + random.Uint64N(4*keys)*stride - min(first, keys); random.IntN(3) > 0 {
				table.Delete(Integer(key), key)
				delete(missing, key)
			} else {
				table.Insert(Integer(key), key)
			}
		}
		if len(missing) > 0 {
			t.Fatalf("seed %d: the sweep missed %v", seed, missing)
		}
	}
}
