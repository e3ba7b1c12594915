package ops

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

type indexed struct {
	key, value int
	at         lattice.Time
}

// probeAll gives an index's records for some keys, by value.
func probeAll(x *index[int, int], keys []int) (found []indexed) {
	probes := make([]keyed.Entry[int, struct{}], len(keys))
	for i, key := range keys {
		probes[i] = keyed.Pair(keyed.Integer(uint64(key)), key, struct{}{})
	}
	for _, g := range []*groups[int]{&x.numbered, x.direct} {
		for _, h := range findHits(x, g, probes) {
			for r := h.run; r.end > 0; r = g.before(r) {
				for i := r.start; i < r.end; i++ {
					found = append(found, indexed{keys[h.probe], *g.records.at(i), g.times[r.time]})
				}
			}
		}
	}
	slices.SortFunc(found, func(a, b indexed) int { return a.value - b.value })
	return found
}

func TestAnIndexHasWhatWasAddedAndNotReverted(t *testing.T) {
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		keys := make([]int, []int{3, 2000, 40_000}[seed%3])
		for i := range keys {
			if keys[i] = i; i%50 == 1 {
				keys[i] = -i // not small
			}
		}
		x := new(index[int, int])
		x.numbers.Init(seed, nil)
		var model []indexed
		var marks []indexMark
		var at lattice.Time
		for step := range 120 {
			switch action := random.IntN(20); {
			case action < 12:
				entries := make([]keyed.Entry[int, int], random.IntN(1<<random.IntN(15)))
				for i := range entries {
					key := keys[random.IntN(len(keys))]
					if seed%2 == 1 && step%4 != 3 { // mostly unique
						key = keys[len(model)%len(keys)]
					}
					entries[i], model = keyed.Pair(keyed.Integer(uint64(key)), key, len(model)), append(model, indexed{key, len(model), at})
				}
				x.add(at, entries)
			case action < 14:
				at = lattice.Of(random.Uint64N(3))
			case action < 16:
				marks = append(marks, x.mark())
			case action < 18 && len(marks) > 0:
				marks = marks[:1+random.IntN(len(marks))]
				x.revert(marks[len(marks)-1])
				model = model[:marks[len(marks)-1].size]
			case step%4 == 0:
				x.clear()
				model, marks = nil, nil
			default:
				probeAll(x, keys[:len(keys)/3]) // sorts only some buckets
			}
			if step%15 == 14 && !slices.Equal(probeAll(x, keys), model) {
				t.Fatalf("seed %d, step %d: the index differs from the %d records that it should have", seed, step, len(model))
			}
		}
	}
}
