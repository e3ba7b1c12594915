package keyed_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/dfgen/dfgen/runtime/internal/property"
	"github.com/dfgen/dfgen/runtime/keyed"
)

func TestHashIsOdd(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		if hash := keyed.Hash(rapid.Uint64().Draw(t, "earlier"), rapid.Uint64().Draw(t, "word")); hash%2 == 0 {
			t.Fatalf("the hash is %#x", hash)
		}
	})
}

func TestKeysAreTheSameOnlyWithinTheirClass(t *testing.T) {
	type record struct {
		name   string
		weight float32
		extra  any
	}
	nan, otherNaN, minusZero := math.NaN(), -math.NaN(), math.Copysign(0, -1)
	pointer := new(int)
	// The keys are of any type because Opaque is for keys that are interfaces.
	classes := [][]any{
		{nil},
		{0},
		{uint8(0)},
		{true},
		{""},
		{"a", string([]byte{'a'})},
		{0.0, minusZero},
		{nan, otherNaN},
		{float32(nan)},
		{complex(nan, 0), complex(otherNaN, minusZero)},
		{complex(0, nan)},
		{pointer, pointer},
		{new(int)},
		{[2]float64{nan, 1}, [2]float64{otherNaN, 1}},
		{[2]float64{nan, 2}},
		{record{"a", float32(nan), nil}, record{"a", float32(otherNaN), nil}},
		{record{"b", float32(nan), nil}},
		{record{"a", float32(nan), 0.0}, record{"a", float32(nan), minusZero}},
		{record{"a", float32(nan), pointer}, record{"a", float32(nan), pointer}},
		{record{"a", 0, nan}, record{"a", 0, otherNaN}},
	}
	for i, class := range classes {
		for _, a := range class {
			if keyed.Opaque(a) != keyed.Opaque(class[0]) {
				t.Errorf("%#v and %#v have different words", a, class[0])
			}
			for j, other := range classes {
				if got := keyed.Same(a, other[0]); got != (i == j) {
					t.Errorf("Same(%#v, %#v) = %v", a, other[0], got)
				}
			}
		}
	}
}
