package keyed

import (
	"math"
	"math/bits"
	"reflect"

	"github.com/zeebo/xxh3"
)

// The two lowest bits of a hash say what kind it is, and keep it from being zero.
const (
	kindBits     = 3
	mixed        = 1
	exact        = 2 // set in a hash that no other key of its type has
	smallInteger = exact
	tinyString   = exact | 1
)

// Hash folds one word of a key into the hash of its earlier words, or into
// zero. The result is the same in every run, because it decides
// which worker owns a key.
func Hash(earlier, word uint64) uint64 {
	high, low := bits.Mul64(earlier^word^0x2D358DCCAA6C78A5, 0x9E3779B97F4A7C15)
	return (high^low)&^kindBits | mixed
}

// Bytes gives the word for an array of bytes.
func Bytes(b []byte) uint64 { return xxh3.Hash(b) }

// Bool gives the word for a bool.
func Bool(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// Float gives the word for a float. Both zeros have one, as do all NaNs.
func Float(f float64) uint64 {
	switch {
	case f == 0:
		return 0
	case math.IsNaN(f):
		return 1
	}
	return math.Float64bits(f)
}

// Opaque gives the word for a value that generated code cannot take apart: an
// interface, a pointer, or another package's struct with unexported fields.
func Opaque[K comparable](key K) uint64 { return wordOf(reflect.ValueOf(&key).Elem()) }

func wordOf(v reflect.Value) uint64 {
	switch {
	case !v.IsValid():
		return 0
	case v.CanInt():
		return uint64(v.Int())
	case v.CanUint():
		return v.Uint()
	case v.CanFloat():
		return Float(v.Float())
	case v.CanComplex():
		return Hash(Hash(0, Float(real(v.Complex()))), Float(imag(v.Complex())))
	}
	switch v.Kind() {
	case reflect.Bool:
		return Bool(v.Bool())
	case reflect.String:
		return String(v.String())
	case reflect.Interface:
		return wordOf(v.Elem())
	case reflect.Pointer, reflect.Chan, reflect.UnsafePointer:
		return uint64(v.Pointer())
	case reflect.Struct, reflect.Array:
		var hash uint64
		for _, part := range parts(v) {
			if !isZone(v.Type(), part.Type()) {
				hash = Hash(hash, wordOf(part))
			}
		}
		return hash
	default:
		panic("a key holds a " + v.Type().String() + ", which cannot be compared")
	}
}

// isZone recognises the part of a time or a network address that is a pointer.
// Those keys can go between processes, which must agree on their hashes.
func isZone(whole, part reflect.Type) bool {
	return whole.PkgPath() == "time" && part.Kind() == reflect.Pointer || whole.PkgPath() == "net/netip" && part.PkgPath() == "unique"
}

// parts gives what == compares in a struct or an array.
func parts(v reflect.Value) []reflect.Value {
	var list []reflect.Value
	if v.Kind() == reflect.Array {
		for i := range v.Len() {
			list = append(list, v.Index(i))
		}
		return list
	}
	for i := range v.NumField() {
		if v.Type().Field(i).Name != "_" {
			list = append(list, v.Field(i))
		}
	}
	return list
}

// Same is ==, except that NaN equals NaN wherever it is in a value.
func Same[K comparable](a, b K) bool {
	//nolint:gocritic // Only a value that holds a NaN differs from itself.
	return a == b || a != a && sameWithNaN(a, b)
}

func sameWithNaN[K comparable](a, b K) bool {
	return sameValue(reflect.ValueOf(&a).Elem(), reflect.ValueOf(&b).Elem())
}

func sameValue(a, b reflect.Value) bool {
	switch {
	case !a.IsValid() || !b.IsValid() || a.Type() != b.Type():
		return a.IsValid() == b.IsValid() && !a.IsValid()
	case a.CanFloat():
		return sameFloat(a.Float(), b.Float())
	case a.CanComplex():
		return sameFloat(real(a.Complex()), real(b.Complex())) && sameFloat(imag(a.Complex()), imag(b.Complex()))
	case a.Kind() == reflect.Interface:
		return sameValue(a.Elem(), b.Elem())
	case a.Kind() == reflect.Struct || a.Kind() == reflect.Array:
		others := parts(b)
		for i, part := range parts(a) {
			if !sameValue(part, others[i]) {
				return false
			}
		}
		return true
	}
	return a.Equal(b)
}

func sameFloat(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
