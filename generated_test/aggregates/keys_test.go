package aggregates

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestKeyTypes(t *testing.T) {
	input := fixture.Numbers(200)
	sums := plain.Values(plain.Aggregate(input, lastDigit, plain.Sum))
	want := map[string][]fixture.Timed[int]{}
	for _, name := range []string{
		"int8", "uint64", "string", "named string", "struct", "unnamed struct", "array", "long array", "nested", "complex",
		"pointer", "imported struct", "unexported fields", "time.Time", "flow.Time", "generic struct",
	} {
		want[name] = sums
	}
	harness.GivesEach(t, KeyTypes, input, harness.AnyOrder, want)
}

func TestAllNaNsAreOneKeyAndSoAreBothZeros(t *testing.T) {
	otherNaN := math.Float64frombits(math.Float64bits(math.NaN()) ^ (1<<63 | 1<<40))
	input := fixture.In(0, math.NaN(), 0, otherNaN, math.Copysign(0, -1), math.Inf(1), math.NaN(), math.NaN(), 0, 1.5, 1.5)
	sizes := fixture.In[int64](0, 4, 3, 2, 1)
	harness.GivesEach(t, FloatKeys, input, harness.AnyOrder, map[string][]fixture.Timed[int64]{
		"float64": sizes, "float32": sizes, "field": sizes, "element": sizes, "interface": sizes, "complex": sizes,
		"distinct": fixture.In[int64](0, 4), "join": fixture.In[int64](0, 4*4+3*3+2*2+1),
	})
}

func TestInterfaceKeysDifferByType(t *testing.T) {
	values := []any{nil, 1, int64(1), uint8(1), 1.0, true, "1", label("1"), [1]int{1}, point{X: 1}, (*int)(nil), &places[0], &places[1]}
	input := fixture.In(0, slices.Concat(values, values[3:], values[:1])...)
	typed := func(count flow.Keyed[any, int64]) string {
		return fmt.Sprintf("%T %v: %d", count.Key, count.Key, count.Value)
	}
	want := plain.Map(plain.Aggregate(input, func(value any) any { return value }, plain.Count), typed)
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var got fixture.Output[flow.Keyed[any, int64]]
		on.Run(InterfaceKeys(fixture.Script[any]{Records: input}, got.Add))
		harness.AnyOrder(t, "counts", plain.Map(got, typed), want)
	})
}

func TestInterfaceKeyThatCannotBeComparedIsAnError(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		err := on.Try(InterfaceKeys(fixture.Script[any]{Records: fixture.In[any](0, 1, []int{1})}, func(flow.Time, flow.Keyed[any, int64]) {}))
		harness.Locate(t, "InterfaceKeys", "key(").Panicked(t, err, "[]int", "cannot be compared")
	})
}
