package jsonline

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"github.com/dfgen/dfgen/connectors/file/internal/cell"
	"github.com/dfgen/dfgen/connectors/file/internal/leaves"
)

// readFunc takes the next value, whether or not it fits, and stores it in a zero value.
type readFunc func(into unsafe.Pointer) error

// compiler makes the functions that read types. Reflection ends here.
type compiler struct {
	scan    *scanner
	cells   *cell.Parser
	within  map[reflect.Type]*readFunc // the types being compiled, which may contain themselves
	invalid error
}

// keyError is an error inside an object or an array.
type keyError struct {
	path string
	err  error
}

func (e *keyError) Error() string { return fmt.Sprintf("key %q: %v", e.path, e.err) }
func (e *keyError) Unwrap() error { return e.err }

func under(step string, err error) error {
	if inner, is := err.(*keyError); is { //nolint:errorlint // one that is wrapped is another document's
		if !strings.HasPrefix(inner.path, "[") {
			step += "."
		}
		return &keyError{step + inner.path, inner.err}
	}
	return &keyError{strings.Clone(step), err}
}

var errNull = errors.New("is null; if the value is optional, make its field a pointer")

// mismatch takes a value that is not of the kind wanted.
func (s *scanner) mismatch(want string) error {
	found := s.skip()
	if found == "null" {
		return errNull
	}
	return cell.Error(found, errors.New("is not "+want))
}

func (c *compiler) compile(t reflect.Type) readFunc {
	if outer := c.within[t]; outer != nil {
		return func(into unsafe.Pointer) error { return (*outer)(into) }
	}
	read := new(readFunc)
	c.within[t] = read
	*read = c.byKind(t)
	delete(c.within, t)
	return *read
}

func (c *compiler) byKind(t reflect.Type) readFunc {
	if t.Kind() == reflect.Pointer {
		return c.pointer(t)
	}
	kind, known := leaves.KindOf(t)
	custom := reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
	switch {
	case custom && kind != leaves.Time && !embedsTime(t), t == reflect.TypeFor[json.Number]():
	case !known:
		c.invalid = fmt.Errorf("a %v cannot be read from JSON; skip its field with a `json:\"-\"` tag", t)
	case kind != leaves.Composite:
		return c.scalar(t, kind)
	case t.Kind() == reflect.Struct:
		return c.object(t)
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return c.list(t)
	case t.Kind() == reflect.Map:
		return c.table(t)
	}
	parse, s := cell.JSON(t), c.scan
	nullable := t.Kind() == reflect.Interface || custom && t != reflect.TypeFor[json.Number]()
	return func(into unsafe.Pointer) error {
		text := s.skip()
		if text == "null" && !nullable {
			return errNull
		}
		return quoting(text, parse(text, into))
	}
}

// embedsTime finds a struct whose UnmarshalJSON is only that of an embedded time.
func embedsTime(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.NumField() < 2 {
		return false
	}
	field, found := t.FieldByName("Time")
	kind, _ := leaves.KindOf(t)
	return found && field.Anonymous && kind == leaves.Composite
}

func quoting(text string, err error) error {
	if err != nil {
		return cell.Error(text, err)
	}
	return nil
}

func (c *compiler) pointer(t reflect.Type) readFunc {
	s, read, allocate := c.scan, c.compile(t.Elem()), leaves.Allocator(t.Elem())
	return func(into unsafe.Pointer) error {
		if s.null() {
			return nil
		}
		*(*unsafe.Pointer)(into) = allocate()
		return read(*(*unsafe.Pointer)(into))
	}
}

// scalar reads a string as a cell of a table is read, whatever the type.
func (c *compiler) scalar(t reflect.Type, kind leaves.Kind) readFunc {
	s, fromString := c.scan, c.cells.For(t)
	if fromString == nil {
		c.invalid = fmt.Errorf("%v has MarshalText but no UnmarshalText", t)
	}
	var fromNumber cell.Func
	want := "a string"
	switch bare := (&cell.Parser{Options: cell.Options{Decimal: cell.Point}}); kind {
	case leaves.Int, leaves.Uint, leaves.Float:
		fromNumber, want = bare.For(t), "a number"
	case leaves.Duration:
		fromNumber, want = bare.For(reflect.TypeFor[int64]()), "a duration"
	case leaves.Time:
		fromNumber, want = fromString, "a time"
	case leaves.Bool:
		want = "true or false"
	}
	return func(into unsafe.Pointer) error {
		switch first := s.peek(); {
		case first == '"':
			text := s.string()
			return quoting(text, fromString(text, into))
		case fromNumber != nil && isNumber(first):
			text := s.number()
			return quoting(text, fromNumber(text, into))
		case kind == leaves.Bool && (s.literal("true") || s.literal("false")):
			*(*bool)(into) = first == 't'
			return nil
		case (kind == leaves.Bytes || kind == leaves.Error) && s.null():
			return nil
		}
		return s.mismatch(want)
	}
}

func (c *compiler) list(t reflect.Type) readFunc {
	s, read, grows := c.scan, c.compile(t.Elem()), t.Kind() == reflect.Slice
	var empty reflect.Value
	if grows {
		empty = reflect.MakeSlice(t, 0, 0)
	}
	return func(into unsafe.Pointer) (first error) {
		if grows && s.null() {
			return nil
		}
		if s.peek() != '[' {
			return s.mismatch("an array")
		}
		list, count := reflect.NewAt(t, into).Elem(), 0
		if grows {
			list.Set(empty)
		}
		for more := s.open(']'); more; more, count = s.more(']'), count+1 {
			if grows {
				list.Grow(max(1, 4-count))
				list.SetLen(count + 1)
			}
			if count >= list.Len() {
				s.skip()
			} else if err := read(list.Index(count).Addr().UnsafePointer()); err != nil && first == nil {
				first = under("["+strconv.Itoa(count)+"]", err)
			}
		}
		if first == nil && count != list.Len() {
			return fmt.Errorf("has %d elements, not %d", count, list.Len())
		}
		return first
	}
}

func (c *compiler) table(t reflect.Type) readFunc {
	s, readKey, read := c.scan, c.cells.For(t.Key()), c.compile(t.Elem())
	if readKey == nil {
		c.invalid = fmt.Errorf("the keys of %v have MarshalText but no UnmarshalText", t)
	}
	return func(into unsafe.Pointer) (first error) {
		if s.null() {
			return nil
		}
		if s.peek() != '{' {
			return s.mismatch("an object")
		}
		table, key, value := reflect.MakeMap(t), reflect.New(t.Key()), reflect.New(t.Elem())
		reflect.NewAt(t, into).Elem().Set(table)
		for more := s.open('}'); more; more = s.more('}') {
			key.Elem().SetZero()
			value.Elem().SetZero()
			name, size := c.cells.Keep(s.key()), table.Len()
			err := quoting(name, readKey(name, key.UnsafePointer()))
			if valueErr := read(value.UnsafePointer()); err == nil {
				err = valueErr
			}
			if table.SetMapIndex(key.Elem(), value.Elem()); err == nil && table.Len() == size {
				err = errTwice
			}
			if err != nil && first == nil {
				first = under(name, err)
			}
		}
		return first
	}
}
