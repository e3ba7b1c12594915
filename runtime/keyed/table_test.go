package keyed_test

import (
	"cmp"
	"maps"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/dfgen/dfgen/runtime/internal/property"
	"github.com/dfgen/dfgen/runtime/keyed"
)

// tablePair does everything to both a Table and a Go map. The table's keys are
// floats, and the map's are the numbers that they are made from.
type tablePair struct {
	subject keyed.Table[float64, int]
	model   map[int]int
	hashes  uint64 // how many different ones there are; or none, for those of integers
	writes  int
}

// key makes number 0 a zero and number 1 a NaN, with other bits from call to call.
func (p *tablePair) key(number int) (hash uint64, key float64) {
	switch key = float64(number); number {
	case 0:
		key = math.Copysign(0, float64(p.writes%2)-0.5)
	case 1:
		key = math.Float64frombits(math.Float64bits(math.NaN()) + uint64(p.writes))
	}
	if p.hashes == 0 && number > 1 {
		integer := uint64(number) << (number % 4 / 3 * 26) // some are too sparse, or not small
		return keyed.Integer(integer), math.Float64frombits(integer)
	}
	return keyed.Hash(0, keyed.Hash(0, keyed.Float(key))%max(p.hashes, 1)), key
}

func numberOf(key float64) int {
	if math.IsNaN(key) {
		return 1
	}
	if integer := int(math.Float64bits(key)); key > 0 && key < 1 {
		return integer >> (26 * min(integer>>26, 1))
	}
	return int(key)
}

func (p *tablePair) insert(t rapid.TB, number int) {
	old, present := p.model[number]
	slot, added := p.subject.Insert(p.key(number))
	if added == present || *slot != old {
		t.Fatalf("Insert(%d) = %d, %v; want %d, %v", number, *slot, added, old, !present)
	}
	p.writes++
	*slot, p.model[number] = p.writes, p.writes
}

func (p *tablePair) delete(number int) {
	p.subject.Delete(p.key(number))
	delete(p.model, number)
}

func (p *tablePair) drain(t rapid.TB) {
	got, entries := map[int]int{}, 0
	for entry := range p.subject.Drain() {
		got[numberOf(entry.Key)] = entry.Value
		entries++
	}
	if entries != len(p.model) || !maps.Equal(got, p.model) {
		t.Fatalf("drained %d entries, %v; want %v", entries, got, p.model)
	}
	clear(p.model)
}

func (p *tablePair) check(t rapid.TB, numbers int) {
	if p.subject.Len() != len(p.model) {
		t.Fatalf("Len = %d, want %d", p.subject.Len(), len(p.model))
	}
	for number := range numbers {
		want, present := p.model[number]
		slot := p.subject.Lookup(p.key(number))
		if (slot != nil) != present || present && *slot != want {
			t.Fatalf("Lookup(%d) = %v, want %d, %v", number, slot, want, present)
		}
		if number == 1 {
			slot = nil // Find never finds a NaN
		}
		hash, key := p.key(number)
		if found := cmp.Or(p.subject.Index(keyed.Small(hash)), p.subject.Find(hash, key)); found != slot {
			t.Fatalf("Find(%d) = %v, want %v", number, found, slot)
		}
	}
}

func TestTableAgreesWithAMap(t *testing.T) {
	const numbers = 100
	property.Check(t, func(t *rapid.T) {
		// Few hashes make long runs of slots, which overlap and wrap round the end.
		p := &tablePair{model: map[int]int{}, hashes: rapid.SampledFrom([]uint64{0, 0, 1, 3, 10, math.MaxUint64}).Draw(t, "hashes")}
		p.subject.Init(rapid.Uint64().Draw(t, "seed"), nil)
		each := func(do func(t *rapid.T, number int)) func(*rapid.T) {
			return func(t *rapid.T) {
				for _, number := range rapid.SliceOfN(rapid.IntRange(0, numbers-1), 8, 40).Draw(t, "numbers") {
					do(t, number)
				}
			}
		}
		insert := each(func(t *rapid.T, number int) { p.insert(t, number) })
		t.Repeat(map[string]func(*rapid.T){
			"insert": insert, "insert more": insert,
			"delete": each(func(_ *rapid.T, number int) { p.delete(number) }),
			"drain":  func(t *rapid.T) { p.drain(t) },
			"clear":  func(*rapid.T) { p.subject.Clear(); clear(p.model) },
			"":       func(t *rapid.T) { p.check(t, numbers) },
		})
	})
}

// A large table is fuller than a small one, grows in another way, and shrinks when emptied.
func TestLargeTableAgreesWithAMap(t *testing.T) {
	p := &tablePair{model: map[int]int{}, hashes: math.MaxUint64}
	p.subject.Init(7, nil)
	for _, numbers := range []int{60_000, 10, 5_000} {
		for number := range numbers {
			p.insert(t, number)
		}
		for number := 0; number < numbers; number += 3 {
			p.delete(number)
		}
		p.check(t, numbers)
		p.drain(t)
		p.check(t, numbers)
	}
}

func TestTableOwnsEachKeyOnce(t *testing.T) {
	var table keyed.Table[string, int]
	copies := 0
	table.Init(1, func(key string) string { copies++; return strings.Clone(key) })
	for word := range strings.FieldsSeq("a b a c d b e a") {
		table.Insert(keyed.Hash(0, keyed.String(word)), word)
	}
	if copies != 5 {
		t.Errorf("%d keys were copied, want 5", copies)
	}
}

func TestIndexAloneServesDenseIntegers(t *testing.T) {
	const keys = 50_000
	var table keyed.Table[uint64, uint64]
	table.Init(1, nil)
	for i := range uint64(keys) {
		key := i * 7919 % keys
		value, _ := table.Insert(keyed.Integer(key), key)
		*value = key
	}
	for key := range uint64(keys) {
		if found := table.Index(key); found == nil || *found != key {
			t.Fatalf("Index(%d) = %v", key, found)
		}
	}
	if table.Slots() > 2*keys {
		t.Errorf("%d dense keys take %d slots", keys, table.Slots())
	}
}
