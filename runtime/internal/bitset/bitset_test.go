package bitset_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/dfgen/dfgen/runtime/internal/bitset"
	"github.com/dfgen/dfgen/runtime/internal/property"
)

func TestSetAgreesWithASlice(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		size := rapid.SampledFrom([]int{1, 63, 64, 65, 128, 300}).Draw(t, "size")
		set, model := bitset.New(size), make([]bool, size)
		t.Repeat(map[string]func(*rapid.T){
			"add": func(t *rapid.T) {
				i := rapid.IntRange(0, size-1).Draw(t, "member")
				set.Add(i)
				model[i] = true
			},
			"take": func(t *rapid.T) {
				from := rapid.IntRange(0, size).Draw(t, "from")
				want := slices.Index(model[from:], true)
				if want >= 0 {
					want += from
					model[want] = false
				}
				if got := set.Take(from); got != want {
					t.Fatalf("Take(%d) = %d, want %d", from, got, want)
				}
			},
			"": func(t *rapid.T) {
				if set.Empty() == slices.Contains(model, true) {
					t.Fatalf("Empty = %v", set.Empty())
				}
			},
		})
	})
}
