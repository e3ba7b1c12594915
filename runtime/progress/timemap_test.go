package progress_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/dfgen/dfgen/runtime/internal/property"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// timeMapPair does everything to both a TimeMap and its model.
type timeMapPair struct {
	subject progress.TimeMap[int]
	values  map[lattice.Time]int
	sorted  []lattice.Time
}

func (p *timeMapPair) insert(t *rapid.T, time lattice.Time, value int) {
	old, present := p.values[time]
	found := p.subject.Find(time)
	slot, added := p.subject.Insert(time)
	if added == present || *slot != old || (found != nil) != present {
		t.Fatalf("%v: found %v, then inserted %d, %v; want %d, %v", time, found, *slot, added, old, !present)
	}
	*slot, p.values[time] = value, value
	if i, _ := slices.BinarySearchFunc(p.sorted, time, lattice.Time.Compare); added {
		p.sorted = slices.Insert(p.sorted, i, time)
	}
}

func (p *timeMapPair) remove(t *rapid.T, i int) {
	time := p.sorted[i]
	if found := p.subject.Find(time); found == nil || *found != p.values[time] {
		t.Fatalf("%v: found %v, want %d", time, found, p.values[time])
	}
	if got := p.subject.Remove(time); got != p.values[time] || p.subject.Find(time) != nil {
		t.Fatalf("%v: removed %d, want %d, and then found %v", time, got, p.values[time], p.subject.Find(time))
	}
	delete(p.values, time)
	p.sorted = slices.Delete(p.sorted, i, i+1)
}

func (p *timeMapPair) check(t *rapid.T) {
	if p.subject.Empty() != (len(p.sorted) == 0) || len(p.sorted) > 0 && p.subject.First() != p.sorted[0] {
		t.Fatalf("Empty or First is wrong, with %d times", len(p.sorted))
	}
	var want lattice.Antichain
	for _, time := range p.sorted {
		want = want.With(time)
	}
	if got := p.subject.Minimal(); !slices.Equal(got, want) {
		t.Fatalf("the minimal times are %v, want %v", got, want)
	}
}

// A tree needs over a thousand times for three levels, which is too many to
// draw one by one. So each action is a run of changes from a drawn seed.
func TestTimeMapAgreesWithAModel(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		p := &timeMapPair{values: map[lattice.Time]int{}}
		depth := rapid.IntRange(1, 4).Draw(t, "depth")
		spread := rapid.SampledFrom([]uint64{4, 30, 3000}).Draw(t, "spread")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		repeat := func(t *rapid.T, change func()) {
			for range rapid.SampledFrom([]int{1, 5, 40, 700}).Draw(t, "changes") {
				if change(); random.IntN(len(p.sorted)/8+1) == 0 {
					p.check(t)
				}
			}
		}
		removeEach := func(choose func() int) func(*rapid.T) {
			return func(t *rapid.T) {
				repeat(t, func() {
					if len(p.sorted) > 0 {
						p.remove(t, choose())
					}
				})
			}
		}
		insert := func(t *rapid.T) {
			repeat(t, func() {
				var time lattice.Time
				for i := range depth {
					time = time.With(i, random.Uint64N(spread))
				}
				p.insert(t, time, random.Int())
			})
		}
		t.Repeat(map[string]func(*rapid.T){
			"insert": insert, "insert more": insert, "insert yet more": insert,
			"remove first": removeEach(func() int { return 0 }),
			"remove last":  removeEach(func() int { return len(p.sorted) - 1 }),
			"remove any":   removeEach(func() int { return random.IntN(len(p.sorted)) }),
			"":             p.check,
		})
	})
}
