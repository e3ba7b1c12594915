package parquet

import (
	"fmt"
	"reflect"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/parquet-go/parquet-go/format"

	"github.com/dfgen/dfgen/connectors/file/internal/leaves"
)

// maxRowBytes bounds one row's values in a column, so that a page stays within its limit.
const maxRowBytes = 512 << 20

// columnWriter gathers a row group's values of one field.
type columnWriter struct {
	leaf, value      *leaves.Leaf // they differ for a list
	unit             time.Duration
	path             []string
	physical         format.Type
	present, element byte // as in a column that is read

	defs, reps []byte
	numbers    []int64 // the bits of values of every type but ByteArray
	text       []byte
	offsets    []uint32 // of each value in text, and of the end
}

func (c *columnWriter) reset() {
	c.defs, c.reps, c.numbers, c.text, c.offsets = c.defs[:0], c.reps[:0], c.numbers[:0], c.text[:0], append(c.offsets[:0], 0)
}

// add takes a record's field, and gives roughly its size.
func (c *columnWriter) add(record unsafe.Pointer) (size int, err error) {
	at := c.leaf.Find(record)
	switch {
	case at == nil, c.leaf.Kind == leaves.Error && *(*error)(at) == nil:
		c.addLevels(0, 0)
		return 1, nil
	case c.element > 0:
		size, err = c.addList(reflect.NewAt(c.leaf.Type, at).Elem())
	default:
		c.addLevels(c.present, 0)
		size, err = c.addValue(at)
	}
	if size > maxRowBytes {
		err = fmt.Errorf("the field %s is larger than the limit of %d MiB", c.leaf.Field, maxRowBytes>>20)
	}
	return size, err
}

func (c *columnWriter) addLevels(def, rep byte) {
	if c.present > 0 {
		c.defs = append(c.defs, def)
	}
	if c.element > 0 {
		c.reps = append(c.reps, rep)
	}
}

func (c *columnWriter) addList(list reflect.Value) (size int, err error) {
	if list.Len() == 0 {
		c.addLevels(c.element-1, 0)
	}
	for i := range list.Len() {
		element, rep := list.Index(i), byte(min(i, 1))
		if element.Kind() != reflect.Pointer {
			element = element.Addr()
		}
		if element.IsNil() {
			c.addLevels(c.element, rep)
			continue
		}
		c.addLevels(c.present, rep)
		added, err := c.addValue(element.UnsafePointer())
		if err != nil {
			return 0, err
		}
		size += added
	}
	return size + 1, nil
}

func (c *columnWriter) addValue(at unsafe.Pointer) (size int, err error) {
	var number int64
	switch value := c.value; value.Kind {
	case leaves.Int:
		number = leaves.LoadInt(at, value.Size)
	case leaves.Uint, leaves.Float, leaves.Bool:
		number = int64(leaves.LoadUint(at, value.Size))
	case leaves.Duration:
		number = int64(*(*time.Duration)(at) / c.unit)
	case leaves.Time:
		var fits bool
		if number, fits = toTicks(*(*time.Time)(at), c.unit); !fits {
			return 0, fmt.Errorf("the field %s is %v, and nanoseconds reach only from 1678 to 2261; tag it `parquet:\",micros\"` for the years 0 to 9999, or make it a pointer if it can be unset",
				value.Field, *(*time.Time)(at))
		}
	default:
		return c.addText(at)
	}
	c.numbers = append(c.numbers, number)
	return int(min(c.value.Size, 8)), nil
}

func (c *columnWriter) addText(at unsafe.Pointer) (size int, err error) {
	start := len(c.text)
	switch c.value.Kind {
	case leaves.String:
		c.text = append(c.text, *(*string)(at)...)
	case leaves.Bytes:
		c.text = append(c.text, *(*[]byte)(at)...)
	default:
		c.text, err = c.value.AppendText(c.text, at)
	}
	// Other readers would refuse the whole file.
	if added := c.text[start:]; c.value.Kind != leaves.Bytes && !utf8.Valid(added) {
		err = fmt.Errorf("the field %s is %.80q, which is not UTF-8; mend it with strings.ToValidUTF8, or make it a []byte", c.value.Field, added)
	}
	c.offsets = append(c.offsets, uint32(len(c.text)))
	return 4 + len(c.text) - start, err
}
