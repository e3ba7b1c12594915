package rows

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"
	"unsafe"

	"github.com/jackc/pgx/v5/pgtype"
)

// Encoder writes structs in COPY's text format. That, unlike the binary one, suits columns
// of every type, and still means the same if a column's type changes before it is loaded.
type Encoder[T any] struct {
	cells []cell
}

type cell struct {
	Column
	append appender
	isKey  bool
}

// An appender adds the field at an address to a line. It gives nil for NULL.
type appender func(line []byte, field unsafe.Pointer) ([]byte, error)

// NewEncoder makes an encoder that refuses a NULL in any column of key. It does not keep types.
func NewEncoder[T any](matched []Column, key []string, types *pgtype.Map) (*Encoder[T], error) {
	e, own := new(Encoder[T]), types.Copy()
	own.TryWrapEncodePlanFuncs = types.TryWrapEncodePlanFuncs
	// This codec writes UTC, wherever the time is held. The usual one drops a zone without converting.
	own.RegisterType(&pgtype.Type{Name: "timestamp", OID: pgtype.TimestampOID, Codec: &pgtype.TimestamptzCodec{}})
	for _, column := range matched {
		add, err := appenderFor(column.Field.Type, column.OID, own)
		if err != nil {
			return nil, fmt.Errorf("the field %s cannot go in column %q: %w", column.Field.Name, column.Name, err)
		}
		e.cells = append(e.cells, cell{column, add, slices.Contains(key, column.Name)})
	}
	return e, nil
}

// Append adds a line for each record to text, which must not be nil.
func (e *Encoder[T]) Append(text []byte, records []T) ([]byte, error) {
	for r := range records {
		for i := range e.cells {
			c := &e.cells[i]
			longer, err := c.append(text, unsafe.Add(unsafe.Pointer(&records[r]), c.Field.Offset))
			if longer == nil && err == nil {
				if longer = append(text, `\N`...); c.isKey { //nolint:gocritic // text is replaced below
					err = errors.New("it is NULL, and the column is part of the key")
				}
			}
			if err != nil {
				return nil, fmt.Errorf("the field %s cannot go in column %q: %w", c.Field.Name, c.Name, err)
			}
			text = longer
			text = append(text, '\t')
		}
		text[len(text)-1] = '\n'
	}
	return text, nil
}

func appenderFor(field reflect.Type, oid uint32, types *pgtype.Map) (appender, error) {
	if field.Kind() == reflect.Pointer {
		if add := plainAppender(field.Elem(), oid); add != nil {
			return func(line []byte, p unsafe.Pointer) ([]byte, error) {
				if p = *(*unsafe.Pointer)(p); p == nil {
					return nil, nil
				}
				return add(line, p)
			}, nil
		}
	} else if add := plainAppender(field, oid); add != nil {
		return add, nil
	}
	if field.Kind() != reflect.Interface && types.PlanEncode(oid, pgtype.TextFormatCode, reflect.Zero(field).Interface()) == nil {
		return nil, fmt.Errorf("pgx has no way to write a %v as its type", field)
	}
	scratch := make([]byte, 0, 256)
	return func(line []byte, p unsafe.Pointer) ([]byte, error) {
		text, err := types.Encode(oid, pgtype.TextFormatCode, reflect.NewAt(field, p).Elem().Interface(), scratch)
		if text == nil {
			return nil, err
		}
		return appendEscaped(line, text), err
	}, nil
}

// plainAppender gives one that needs no reflection, if the type has one.
func plainAppender(field reflect.Type, oid uint32) appender {
	switch reflect.Zero(field).Interface().(type) {
	case int:
		return typed(appendInt[int])
	case int32:
		return typed(appendInt[int32])
	case int64:
		return typed(appendInt[int64])
	case bool:
		return typed(strconv.AppendBool)
	case float64:
		return typed(func(line []byte, f float64) []byte { return strconv.AppendFloat(line, f, 'f', -1, 64) })
	case time.Time:
		if oid == pgtype.TimestamptzOID || oid == pgtype.TimestampOID {
			return typed(appendInstant)
		}
	case string:
		if oid != pgtype.ByteaOID {
			return typed(appendEscaped[string])
		}
	}
	if field.Kind() == reflect.String && oid == pgtype.ByteaOID { // as text, its backslashes would be escapes
		return typed(func(line []byte, s string) []byte { return fmt.Appendf(line, `\\x%x`, s) })
	}
	return nil
}

func typed[V any](add func([]byte, V) []byte) appender {
	return func(line []byte, p unsafe.Pointer) ([]byte, error) { return add(line, *(*V)(p)), nil }
}

func appendInt[I int | int32 | int64](line []byte, i I) []byte {
	return strconv.AppendInt(line, int64(i), 10)
}

// appendInstant writes UTC, which is what a column without a zone is read as.
func appendInstant(line []byte, t time.Time) []byte {
	t = t.UTC().Truncate(time.Microsecond)
	if year := t.Year(); year < 1 {
		return t.AppendFormat(fmt.Appendf(line, "%04d", 1-year), "-01-02 15:04:05.999999Z BC")
	}
	return t.AppendFormat(line, time.RFC3339Nano)
}

var escapes = [256]byte{'\\': '\\', '\t': 't', '\n': 'n', '\r': 'r'}

func appendEscaped[S string | []byte](line []byte, text S) []byte {
	start := 0
	for i := range len(text) {
		if escape := escapes[text[i]]; escape != 0 {
			line, start = append(append(line, text[start:i]...), '\\', escape), i+1
		}
	}
	return append(line, text[start:]...)
}
