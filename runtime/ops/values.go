package ops

import (
	"cmp"
	"reflect"
	"unsafe"
)

// Min gives the lesser of two values, or NaN if either is.
func Min[T cmp.Ordered](a, b T) T { return min(a, b) }

// Max gives the greater of two values, or NaN if either is.
func Max[T cmp.Ordered](a, b T) T { return max(a, b) }

// DeepEqual compares accumulators that == cannot.
func DeepEqual[A any](a, b A) bool { return reflect.DeepEqual(a, b) }

// DeepCopy gives an accumulator that shares no slice, map or pointer with the
// original, so that folding into it leaves what was emitted unchanged. One
// with a method Clone() A copies itself.
func DeepCopy[A any](a A) A {
	for _, receiver := range []any{&a, a} {
		if cloner, ok := receiver.(interface{ Clone() A }); ok {
			return cloner.Clone()
		}
	}
	copies{}.detach(reflect.ValueOf(&a).Elem())
	return a
}

// copies maps each pointer or map met so far to its copy, which ends cycles.
type copies map[reference]reflect.Value

type reference struct {
	address unsafe.Pointer
	kind    reflect.Type
}

// detach replaces all that an addressable value refers to with copies.
func (seen copies) detach(v reflect.Value) {
	v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem() // reaches unexported fields
	if hasIdentity(v.Type()) {
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			seen.detach(v.Field(i))
		}
	case reflect.Slice:
		if !v.IsNil() {
			v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		}
		fallthrough
	case reflect.Array:
		if kind := v.Type().Elem().Kind(); kind > reflect.Complex128 && kind != reflect.String {
			for i := range v.Len() {
				seen.detach(v.Index(i))
			}
		}
	case reflect.Interface:
		if !v.IsNil() {
			v.Set(seen.copyOf(v.Elem()))
		}
	case reflect.Pointer, reflect.Map:
		if !v.IsNil() {
			v.Set(seen.follow(v))
		}
	default:
	}
}

// hasIdentity reports whether a type's meaning is in which pointer it holds, so
// that a copy would be another value.
func hasIdentity(t reflect.Type) bool {
	named := t
	if t.Kind() == reflect.Pointer {
		named = t.Elem()
	}
	switch named.PkgPath() {
	case "unique", "weak", "reflect", "time", "os", "context", "log/slog", "regexp":
		return true
	}
	return t.Implements(reflect.TypeFor[error]()) && (t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface)
}

func (seen copies) copyOf(v reflect.Value) reflect.Value {
	own := reflect.New(v.Type()).Elem()
	own.Set(v)
	seen.detach(own)
	return own
}

func (seen copies) follow(v reflect.Value) reflect.Value {
	key := reference{v.UnsafePointer(), v.Type()}
	if known, ok := seen[key]; ok {
		return known
	}
	if v.Kind() == reflect.Pointer {
		seen[key] = reflect.New(v.Type().Elem())
		seen[key].Elem().Set(v.Elem())
		seen.detach(seen[key].Elem())
		return seen[key]
	}
	seen[key] = reflect.MakeMapWithSize(v.Type(), v.Len())
	for k, element := range v.Seq2() {
		seen[key].SetMapIndex(k, seen.copyOf(element))
	}
	return seen[key]
}
