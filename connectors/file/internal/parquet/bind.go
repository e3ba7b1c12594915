package parquet

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/parquet-go/parquet-go/format"

	"github.com/dfgen/dfgen/connectors/file/internal/leaves"
)

// bind works out how a column's values become a field's. Of the files that dfgen
// wrote, it is known that a duration is in nanoseconds.
func bind(c *column, leaf *leaves.Leaf, ownFile bool) (*binding, error) {
	in := &binding{column: c, leaf: leaf}
	to, fits := leaf, c.meaning != nested
	if c.isList() && fits {
		to, fits = elementOf(leaf)
	}
	unit, err := unitOf(leaf)
	if err != nil {
		return nil, err
	}
	if ownFile && unit == 0 && fits && to.Kind == leaves.Duration {
		unit = 1
	}
	switch {
	case !fits:
	case c.physical == format.Boolean, c.physical == format.Int32, c.physical == format.Int64:
		in.newFiller = fillerOf(in, integerDecoder, fromInteger(c, to, unit))
	case c.physical == format.Float, c.physical == format.Double:
		in.newFiller = fillerOf(in, floatDecoder, fromFloat(to))
	default:
		in.newFiller = fillerOf(in, stringDecoder, fromBytes(c, to))
	}
	if in.newFiller != nil {
		return in, nil
	}
	holds, advice := string(c.meaning), ""
	if c.isList() && c.meaning != nested {
		holds = "lists of " + holds
	}
	if fits && c.meaning == signed && (to.Kind == leaves.Time || to.Kind == leaves.Duration) {
		advice = fmt.Sprintf("; give their unit in a tag, such as `parquet:\"%s,millis\"`", c.name)
	}
	return nil, fmt.Errorf("the field %s is a %v, but the column %q has %s%s", leaf.Field, leaf.Type, c.name, holds, advice)
}

// elementOf describes the elements of a slice of single values.
func elementOf(list *leaves.Leaf) (*leaves.Leaf, bool) {
	if list.Kind != leaves.Composite || list.Type.Kind() != reflect.Slice {
		return nil, false
	}
	element := &leaves.Leaf{Field: list.Field, Options: list.Options, Type: list.Type.Elem()}
	if element.Type.Kind() == reflect.Pointer {
		element.Type = element.Type.Elem()
	}
	kind, _ := leaves.KindOf(element.Type)
	element.Kind, element.Size = kind, element.Type.Size()
	return element, kind != leaves.Composite && kind != leaves.Error
}

func fillerOf[S scalar](in *binding, newDecoder func(*column) decoder[S], put store[S]) func() filler {
	if in.column.meaning == nulls {
		put = func(unsafe.Pointer, S) error { return errors.New("a column of nulls has a value") }
	}
	if put == nil {
		return nil
	}
	return func() filler {
		return &cursor[S]{binding: in, decode: newDecoder(in.column), store: put, place: in.leaf.Maker()}
	}
}
