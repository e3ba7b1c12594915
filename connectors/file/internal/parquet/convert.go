package parquet

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"
	"unsafe"

	"github.com/go-json-experiment/json"
	"github.com/parquet-go/parquet-go/format"

	"github.com/dfgen/dfgen/connectors/file/internal/leaves"
	"github.com/dfgen/dfgen/connectors/internal/jsonrules"
)

// store puts a column's value in a field, or says why it does not fit.
type store[S scalar] func(at unsafe.Pointer, value S) error

func assign[S any](at unsafe.Pointer, value S) error {
	*(*S)(at) = value
	return nil
}

func misfit[V int64 | uint64 | float64 | string](value V, to *leaves.Leaf) error {
	return fmt.Errorf("%v does not fit the field %s, which is a %v", value, to.Field, to.Type)
}

// intoInteger stores signed values in any kind of integer.
func intoInteger(to *leaves.Leaf) store[int64] {
	switch isSigned := to.Kind == leaves.Int; {
	case to.Size == 8 && isSigned:
		return assign[int64]
	case to.Size == 8:
		return narrowing[int64](to, 0, math.MaxInt64)
	case to.Size == 4 && isSigned:
		return narrowing[int32](to, math.MinInt32, math.MaxInt32)
	case to.Size == 4:
		return narrowing[uint32](to, 0, math.MaxUint32)
	case to.Size == 2 && isSigned:
		return narrowing[int16](to, math.MinInt16, math.MaxInt16)
	case to.Size == 2:
		return narrowing[uint16](to, 0, math.MaxUint16)
	case isSigned:
		return narrowing[int8](to, math.MinInt8, math.MaxInt8)
	}
	return narrowing[uint8](to, 0, math.MaxUint8)
}

func narrowing[N int64 | int32 | uint32 | int16 | uint16 | int8 | uint8](to *leaves.Leaf, least, most int64) store[int64] {
	return func(at unsafe.Pointer, value int64) error {
		if value < least || value > most {
			return misfit(value, to)
		}
		return assign(at, N(value))
	}
}

// intoNumber stores signed values in any kind of number, exactly.
func intoNumber(to *leaves.Leaf) store[int64] {
	switch to.Kind {
	case leaves.Int, leaves.Uint:
		return intoInteger(to)
	case leaves.Float:
		put := fromFloat(to)
		return func(at unsafe.Pointer, value int64) error {
			near := float64(value)
			if to.Size == 4 {
				near = float64(float32(value))
			}
			if near >= 1<<63 || int64(near) != value {
				return misfit(value, to)
			}
			return put(at, near)
		}
	}
	return nil
}

func fromUnsigned(to *leaves.Leaf) store[int64] {
	if to.Kind == leaves.Uint && to.Size == 8 {
		return assign[int64]
	}
	put := intoNumber(to)
	if put == nil {
		return nil
	}
	return func(at unsafe.Pointer, value int64) error {
		if value < 0 {
			return misfit(uint64(value), to)
		}
		return put(at, value)
	}
}

func fromFloat(to *leaves.Leaf) store[float64] {
	switch {
	case to.Kind == leaves.Float && to.Size == 8:
		return assign[float64]
	case to.Kind == leaves.Float:
		return func(at unsafe.Pointer, value float64) error {
			if math.IsInf(float64(float32(value)), 0) && !math.IsInf(value, 0) {
				return misfit(value, to)
			}
			return assign(at, float32(value))
		}
	case to.Kind == leaves.Int, to.Kind == leaves.Uint: // pandas keeps integers with gaps as floats
		put := intoInteger(to)
		return func(at unsafe.Pointer, value float64) error {
			if value != math.Trunc(value) || math.Abs(value) >= 1<<63 {
				return misfit(value, to)
			}
			return put(at, int64(value))
		}
	}
	return nil
}

// intoText stores text in a string, or parses it.
func intoText(to *leaves.Leaf) store[string] {
	switch {
	case to.Kind == leaves.String:
		return assign[string]
	case to.Kind == leaves.Text && reflect.PointerTo(to.Type).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return func(at unsafe.Pointer, text string) error {
			return quoting(text, reflect.NewAt(to.Type, at).Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text)))
		}
	}
	return nil
}

func quoting(text string, err error) error {
	if err != nil {
		return fmt.Errorf("%.80q: %w", text, err)
	}
	return nil
}

func fromBytes(c *column, to *leaves.Leaf) store[string] {
	switch {
	case c.meaning == decimals:
		return through(func(value string) string { return decimalText(wideDigits(value), c.scale) }, fromDecimalText(c, to))
	case c.physical == format.Int96 && to.Kind == leaves.Time:
		return storeInt96
	case c.meaning != texts && c.meaning != uuids:
		return nil
	case to.Kind == leaves.Bytes:
		return func(at unsafe.Pointer, value string) error { return assign(at, []byte(value)) }
	case c.meaning == uuids && c.physical == format.FixedLenByteArray && c.width == 16:
		return through(func(id string) string {
			return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
		}, intoText(to))
	case to.Kind == leaves.Error:
		return func(at unsafe.Pointer, text string) error { return assign(at, errors.New(text)) }
	case to.Kind == leaves.Composite:
		options := jsonrules.For(to.Type)
		return func(at unsafe.Pointer, text string) error {
			return quoting(text, json.Unmarshal([]byte(text), reflect.NewAt(to.Type, at).Interface(), options))
		}
	}
	return intoText(to)
}

// through stores values by way of their text. It is nil if put is.
func through[S scalar](text func(S) string, put store[string]) store[S] {
	if put == nil {
		return nil
	}
	return func(at unsafe.Pointer, value S) error { return put(at, text(value)) }
}

func fromInteger(c *column, to *leaves.Leaf, unit time.Duration) store[int64] {
	switch {
	case c.meaning == booleans && to.Kind == leaves.Bool:
		return func(at unsafe.Pointer, value int64) error { return assign(at, value != 0) }
	case c.meaning == decimals:
		return fromDecimal(c, to)
	case to.Kind == leaves.Time, to.Kind == leaves.Duration:
		return fromTicks(c, to, unit)
	case c.meaning == signed && to.Kind == leaves.Text:
		return through(func(value int64) string { return strconv.FormatInt(value, 10) }, intoText(to))
	case c.meaning == signed:
		return intoNumber(to)
	case c.meaning == unsigned:
		return fromUnsigned(to)
	}
	return nil
}
