package aggregates

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
	"github.com/dfgen/dfgen/runtime/flow"
)

func ascending(list []int) []int {
	return slices.SortedFunc(slices.Values(list), func(a, b int) int { return cmp.Or(lastDigit(a)-lastDigit(b), a-b) })
}

func greatest(n int, ties bool) func([]int) []int {
	return func(list []int) []int {
		list = slices.SortedFunc(slices.Values(list), func(a, b int) int { return cmp.Or(lastDigit(b)-lastDigit(a), a-b) })
		end := min(n, len(list))
		for ties && end < len(list) && lastDigit(list[end]) == lastDigit(list[end-1]) {
			end++
		}
		return list[:end]
	}
}

func TestTopAndSort(t *testing.T) {
	sorted := plain.FlatMap(epochs, ascending)
	harness.GivesEach(t, Rankings, all, harness.InOrder, map[string][]fixture.Timed[int]{
		"sort":                       sorted,
		"sort and map":               plain.Map(sorted, func(n int) int { return -n }),
		"top 0":                      nil,
		"top 1":                      plain.FlatMap(epochs, greatest(1, false)),
		"top 70":                     plain.FlatMap(epochs, greatest(70, false)),
		"top of more than there are": plain.FlatMap(epochs, greatest(len(all), false)),
		"top 1 with ties":            plain.FlatMap(epochs, greatest(1, true)),
		"top 70 with ties":           plain.FlatMap(epochs, greatest(70, true)),
	})
}

func TestTopAndSortPerKey(t *testing.T) {
	hundred := func(n int) int { return n / 100 }
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[int]{}
		on.Run(RankingsPerKey(script, 3, got.Named))
		harness.AnyOrder(t, "sort", plain.Group(*got["sort"], hundred), plain.Aggregate(all, hundred, ascending))
		harness.AnyOrder(t, "top", plain.Group(*got["top"], hundred), plain.Aggregate(all, hundred, greatest(3, false)))
	})
}

func TestTopOfANegativeNumberIsAnError(t *testing.T) {
	err := harness.With(t, 1).Try(RankingsPerKey(script, -1, fixture.Outputs[int]{}.Named))
	harness.Locate(t, "RankingsPerKey", "top(").Failed(t, err, "-1", "at least 0")
}

// entries gives every combination of two values in each ordered field, shuffled. The
// notes and the zones would give other orders, if they counted.
func entries() []Entry {
	random := rand.New(rand.NewPCG(3, 4))
	list := make([]Entry, 1<<7)
	for i, bits := range random.Perm(len(list)) {
		bit := func(n int) int { return bits >> n & 1 }
		e := &list[i]
		e.Score, e.Notes, e.Team = bit(0), []string{strconv.Itoa(i)}, []string{"ab", "b"}[bit(1)]
		e.When = time.Unix(int64(bit(2)), 0).In(time.FixedZone("", 3600*random.IntN(5)))
		e.Place.Row, e.Place.seat = uint8(bit(3)), uint8(bit(4))
		e.Marks = [2]float64{float64(bit(5)), -float64(bit(6))}
	}
	return list
}

func TestTiesAreBrokenFieldByField(t *testing.T) {
	list := entries()
	by := func(first func(a, b Entry) int) []fixture.Timed[Entry] {
		return fixture.In(0, slices.SortedFunc(slices.Values(list), func(a, b Entry) int {
			return cmp.Or(first(a, b), a.Score-b.Score, strings.Compare(a.Team, b.Team), a.When.Compare(b.When),
				cmp.Compare(a.Place.Row, b.Place.Row), cmp.Compare(a.Place.seat, b.Place.seat), slices.Compare(a.Marks[:], b.Marks[:]))
		})...)
	}
	harness.GivesEach(t, TieBreaks, fixture.In(0, list...), harness.InOrder, map[string][]fixture.Timed[Entry]{
		"by score":   by(func(a, b Entry) int { return a.Score - b.Score }),
		"by instant": by(func(a, b Entry) int { return a.When.Compare(b.When) }),
		"by team":    by(func(a, b Entry) int { return strings.Compare(a.Team, b.Team) }),
		"top":        by(func(a, b Entry) int { return b.Score - a.Score })[:20],
	})
}

func TestEqualCountsAreOrderedByKey(t *testing.T) {
	type count = flow.Keyed[string, int64]
	want := fixture.In(0, count{Key: "z", Value: 3}, count{Key: "a", Value: 2}, count{Key: "b", Value: 2})
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var got fixture.Output[count]
		on.Run(Commonest(strings.Fields("d z c b a z e d c b a z"), got.Add))
		harness.InOrder(t, "top", got, want)
	})
}

func TestNaNSortsFirst(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	harness.GivesEach(t, SortedFloats, fixture.In(0, 2, nan, -inf, 1, nan, inf), harness.InOrder, map[string][]fixture.Timed[float64]{
		"sort": fixture.In(0, nan, nan, -inf, 1, 2, inf), "top": fixture.In(0, inf, 2),
	})
}

func TestLongSorts(t *testing.T) {
	for _, n := range []int{1000, 5000} { // with memory that is reused, and without
		t.Run(strconv.Itoa(n), func(t *testing.T) { testLongSorts(t, n) })
	}
}

func testLongSorts(t *testing.T, n int) {
	random, start := rand.New(rand.NewPCG(1, 2)), time.Now()
	oddFloats := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), math.SmallestNonzeroFloat64}
	in := make([]Mixed, n)
	for i := range in {
		m := &in[i]
		m.Int = int64(random.Uint64()) >> random.IntN(64)
		m.Text = strings.Repeat("é-", random.IntN(30)) + strings.Repeat("\x00", random.IntN(3)) + strconv.Itoa(random.IntN(99))[:random.IntN(2)]
		if m.Real = float64(m.Int) / 8; i%4 == 0 {
			m.Real = oddFloats[random.IntN(len(oddFloats))]
		}
		if m.When = start.Add(time.Duration(m.Int >> 8)); i%4 == 1 {
			m.When = time.Date(random.IntN(9999), 1, 1, 0, 0, 0, 0, time.UTC) // beyond a count of nanoseconds
		}
	}
	whole := func(a, b Mixed) int {
		return cmp.Or(cmp.Compare(a.Int, b.Int), cmp.Compare(a.Text, b.Text), cmp.Compare(a.Real, b.Real), a.When.Compare(b.When))
	}
	got := fixture.Outputs[Mixed]{}
	harness.With(t, 3).Run(LongSorts(in, got.Named))
	for name, first := range map[string]func(a, b Mixed) int{
		"struct": whole,
		"text":   func(a, b Mixed) int { return cmp.Compare(a.Text, b.Text) },
		"float":  func(a, b Mixed) int { return cmp.Compare(a.Real, b.Real) },
		"time":   func(a, b Mixed) int { return a.When.Compare(b.When) },
	} {
		want := slices.SortedFunc(slices.Values(in), func(a, b Mixed) int { return cmp.Or(first(a, b), whole(a, b)) })
		if !slices.EqualFunc(*got[name], want, func(a fixture.Timed[Mixed], b Mixed) bool { return whole(a.Record, b) == 0 }) {
			t.Errorf("the records are out of order by %s", name)
		}
	}
}
