// Package columns maps a struct's fields to the columns of a file, in the same
// way for every format.
package columns

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// Field is a struct field that has a column.
type Field struct {
	// Column is the name in the field's tag, or else the field's own.
	Column string
	// Name is the field's name in Go.
	Name string
	// Options are what follows the name in the tag.
	Options []string
	// Type is a pointer if the value is optional.
	Type reflect.Type
	// Index and Offset lead to the field from the outermost struct.
	Index  []int
	Offset uintptr
}

// Of lists a struct's exported fields in order, with those of an embedded struct
// in its place. Under the tag key, such as "csv", a field gives its column's name,
// or "-" if it has none.
func Of(record reflect.Type, key string) ([]Field, error) {
	if record.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%v is not a struct, so it has no fields to match with columns", record)
	}
	fields, err := collect(record, key, Field{})
	if err != nil {
		return nil, err
	}
	if len(fields) == 0 {
		return nil, fmt.Errorf("%v has no exported field; start the names of its fields with capitals", record)
	}
	owners := map[string]string{}
	for _, field := range fields {
		if owner, taken := owners[field.Column]; taken {
			return nil, fmt.Errorf("the fields %s and %s of %v both have the column %q; give one a `%s:\"name\"` tag",
				owner, field.Name, record, field.Column, key)
		}
		owners[field.Column] = field.Name
	}
	return fields, nil
}

func collect(record reflect.Type, key string, outer Field) ([]Field, error) {
	var fields []Field
	for declared := range record.Fields() {
		tag := declared.Tag.Get(key)
		words := strings.Split(tag, ",")
		field := Field{
			Column: words[0], Name: declared.Name, Options: words[1:], Type: declared.Type,
			Index: slices.Concat(outer.Index, declared.Index), Offset: outer.Offset + declared.Offset,
		}
		promotes := declared.Anonymous && field.Column == ""
		switch {
		case tag == "-":
		case promotes && isGroup(field.Type):
			inner, err := collect(field.Type, key, field)
			if err != nil {
				return nil, err
			}
			fields = append(fields, inner...)
		case promotes && field.Type.Kind() == reflect.Pointer && isGroup(field.Type.Elem()):
			return nil, fmt.Errorf("%v embeds the pointer %v; embed the struct itself", record, field.Type)
		case declared.IsExported():
			if field.Column == "" {
				field.Column = field.Name
			}
			fields = append(fields, field)
		}
	}
	return fields, nil
}

// isGroup tells a struct of columns from one that is a single value, as a time is.
func isGroup(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && !reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// Fold gives what is left of a name without case, spacing, underscores and
// hyphens, so that "Dep Delay", "dep_delay" and DepDelay are the same.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
