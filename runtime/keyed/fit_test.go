package keyed_test

import (
	"iter"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/dfgen/dfgen/runtime/keyed"
)

func collect(entries iter.Seq[keyed.Entry[uint64, int]]) map[uint64]int {
	all := map[uint64]int{}
	for entry := range entries {
		if entry.Hash == keyed.Integer(entry.Key) {
			all[entry.Key] += entry.Value
		}
	}
	return all
}

func TestKeysThatDriftAgreeWithAMap(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		centre := []uint64{0, 300, 5000, 1 << 20, keyed.SmallBound - 1500}[seed%5]
		width, drift := 2+random.Uint64N(1<<(1+seed%9)), random.Uint64N(5)-2
		var table keyed.Table[uint64, int]
		table.Init(seed, nil)
		model := map[uint64]int{}
		for step := 1; step < 3000; step++ {
			centre += drift
			key := centre + random.Uint64N(width)
			if random.IntN(1500) == 0 {
				key = random.Uint64N(100)
			}
			value, added := table.Insert(keyed.Integer(key), key)
			if *value != model[key] || added != (model[key] == 0) {
				t.Fatalf("seed %d: Insert(%d) = %d, %v; want %d", seed, key, *value, added, model[key])
			}
			*value, model[key] = step, step
			for _, old := range [...]uint64{centre - 1, centre - 2, centre + width, centre + width + 1} {
				if seed%2 == 0 {
					table.Delete(keyed.Integer(old), old)
					delete(model, old)
				}
			}
			if random.IntN(700) == 0 {
				if table.Len() != len(model) || !maps.Equal(collect(table.All()), model) || !maps.Equal(collect(table.Drain()), model) {
					t.Fatalf("seed %d: the table differs at step %d", seed, step)
				}
				clear(model)
			}
		}
	}
}

func TestTheArrayFollowsSerialNumbers(t *testing.T) {
	const first, live = 7_000_000, 1000
	var table keyed.Table[uint64, int]
	table.Init(1, nil)
	for key := uint64(first); key < first+100*live; key++ {
		table.Insert(keyed.Integer(key), key)
		table.Delete(keyed.Integer(key-live), key-live)
		if table.Hashed() > 16 || table.Slots() > 4*live {
			t.Fatalf("at key %d, %d are hashed and there are %d slots", key, table.Hashed(), table.Slots())
		}
	}
}
