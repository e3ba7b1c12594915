// Package leaves flattens a record's type into the single values that a table's
// columns hold.
package leaves

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/go-json-experiment/json"

	"github.com/dfgen/dfgen/connectors/internal/columns"
	"github.com/dfgen/dfgen/connectors/internal/jsonrules"
	"github.com/dfgen/dfgen/runtime/flow"
)

// Kind is how a format treats a value.
type Kind int

// The kinds of value.
const (
	Bool Kind = iota
	Int
	Uint
	Float
	String
	Bytes
	Time
	Duration
	Text      // it has MarshalText or UnmarshalText
	Error     // the interface
	Composite // a slice, array, map, interface or recursive struct
)

// Leaf is a value in a record.
type Leaf struct {
	// Column has the names of the structs round the value, with dots between.
	// Those of flow's own fields, such as Key, are left out where that is unambiguous.
	Column string
	// FullColumn is Column with nothing left out.
	FullColumn string
	// Field is the way to the value in Go.
	Field string
	// Options are what follows the name in the field's tag.
	Options []string
	// Type is not a pointer.
	Type reflect.Type
	Kind Kind
	Size uintptr // of Type

	pointers []pointer
	offset   uintptr      // from where the last pointer leads, or else from the record
	json     json.Options // of a Composite
}

// pointer is one that lies on the way to a leaf.
type pointer struct {
	offset uintptr
	to     reflect.Type
}

// Optional reports whether a record can lack the value.
func (l *Leaf) Optional() bool { return len(l.pointers) > 0 }

// Direct gives the value's offset in the record, unless it is optional.
func (l *Leaf) Direct() uintptr { return l.offset }

// Find gives the value's address, or nil if the record lacks it.
func (l *Leaf) Find(record unsafe.Pointer) unsafe.Pointer {
	for _, p := range l.pointers {
		if record = *(*unsafe.Pointer)(unsafe.Add(record, p.offset)); record == nil {
			return nil
		}
	}
	return unsafe.Add(record, l.offset)
}

// Nullable reports whether the field itself is a pointer, rather than only a
// struct round it.
func (l *Leaf) Nullable() bool { return l.Optional() && l.pointers[len(l.pointers)-1].to == l.Type }

// Of lists a record's values, named by the tag key. A record that is no struct
// is the one column Value.
func Of(record reflect.Type, key string) ([]Leaf, error) {
	w := walk{key: key}
	if err := w.visit(Leaf{Type: record}, "", nil); err != nil {
		return nil, err
	}
	if len(w.found) == 0 {
		return nil, fmt.Errorf("%v has no fields to make columns of", record)
	}
	uses := map[string]int{}
	for _, leaf := range w.found {
		uses[columns.Fold(leaf.Column)]++
	}
	owners := map[string]string{}
	for i := range w.found {
		leaf := &w.found[i]
		if uses[columns.Fold(leaf.Column)] > 1 {
			leaf.Column = leaf.FullColumn
		}
		if owner, taken := owners[leaf.Column]; taken {
			return nil, fmt.Errorf("the fields %s and %s of %v both have the column %q; give one a `%s:\"name\"` tag",
				owner, leaf.Field, record, leaf.Column, key)
		}
		owners[leaf.Column] = leaf.Field
	}
	return w.found, nil
}

type walk struct {
	key   string
	found []Leaf
}

// visit adds the leaves of a value, which is in the given structs. Its fields'
// short names start with prefix.
func (w *walk) visit(at Leaf, prefix string, within []reflect.Type) error {
	for at.Type.Kind() == reflect.Pointer && at.Type.Elem() != at.Type {
		at.pointers = append(slices.Clip(at.pointers), pointer{at.offset, at.Type.Elem()})
		at.Type, at.offset = at.Type.Elem(), 0
	}
	kind, known := KindOf(at.Type)
	if kind == Composite && at.Type.Kind() == reflect.Struct && !slices.Contains(within, at.Type) {
		return w.visitFields(at, prefix, append(within, at.Type))
	}
	if at.Column == "" {
		at.Column, at.FullColumn, at.Field = "Value", "Value", at.Type.String()
	}
	if !known {
		return fmt.Errorf("the field %s is a %v, which no column can hold; skip it with a `%s:\"-\"` tag", at.Field, at.Type, w.key)
	}
	at.Kind, at.Size = kind, at.Type.Size()
	if kind == Composite {
		at.json = jsonrules.For(at.Type)
	}
	w.found = append(w.found, at)
	return nil
}

func (w *walk) visitFields(at Leaf, prefix string, within []reflect.Type) error {
	if at.Type.NumField() == 0 {
		return nil // such as the key of a window that has none
	}
	fields, err := columns.Of(at.Type, w.key)
	if err != nil {
		return err
	}
	wrapper := at.Type.PkgPath() == reflect.TypeFor[flow.Time]().PkgPath()
	for _, field := range fields {
		inner := Leaf{
			Column: dotted(prefix, field.Column), FullColumn: dotted(at.FullColumn, field.Column), Field: dotted(at.Field, field.Name),
			Options: field.Options, Type: field.Type, pointers: at.pointers, offset: at.offset + field.Offset,
		}
		innerPrefix := inner.Column
		if wrapper {
			innerPrefix = prefix
		}
		if err := w.visit(inner, innerPrefix, within); err != nil {
			return err
		}
	}
	return nil
}

func dotted(outer, inner string) string {
	if outer == "" {
		return inner
	}
	return outer + "." + inner
}

// KindOf gives the kind of a type that is not a pointer, and whether it is data at all.
func KindOf(t reflect.Type) (kind Kind, known bool) {
	address := reflect.PointerTo(t)
	switch {
	case t == reflect.TypeFor[time.Time]():
		return Time, true
	case t == reflect.TypeFor[time.Duration]():
		return Duration, true
	case t == reflect.TypeFor[error]():
		return Error, true
	case embedsBesideOthers(t):
		return Composite, true
	case address.Implements(reflect.TypeFor[encoding.TextMarshaler]()), address.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return Text, true
	}
	switch t.Kind() {
	case reflect.Bool:
		return Bool, true
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return Int, true
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return Uint, true
	case reflect.Float32, reflect.Float64:
		return Float, true
	case reflect.String:
		return String, true
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return Bytes, true
		}
		return Composite, true
	case reflect.Array, reflect.Map, reflect.Interface, reflect.Struct:
		return Composite, true
	}
	return Composite, false
}

// embedsBesideOthers finds a struct whose MarshalText may be only that of a field,
// such as an embedded time.Time, and would drop the other fields.
func embedsBesideOthers(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.NumField() < 2 {
		return false
	}
	for field := range t.Fields() {
		if kind, _ := KindOf(field.Type); field.Anonymous && (kind == Time || kind == Text) {
			return true
		}
	}
	return false
}
