package parquet

import (
	"bytes"
	"fmt"
	"io"
	"reflect"
	"unsafe"

	"github.com/dfgen/dfgen/connectors/file/internal/leaves"
)

// batch is an array of records that columns fill, one after another.
type batch struct {
	first  unsafe.Pointer
	stride uintptr
	count  int
	failed map[int]error // by row, its first bad value
	absent []absence
}

// absence is a null in a struct behind a pointer. It is a bad value unless the
// struct's other columns are null too.
type absence struct {
	row int
	*binding
}

func (b *batch) record(row int) unsafe.Pointer { return unsafe.Add(b.first, uintptr(row)*b.stride) }

func (b *batch) fail(row int, in *binding, err error) {
	if b.failed == nil {
		b.failed = map[int]error{}
	}
	if b.failed[row] == nil {
		b.failed[row] = fmt.Errorf("column %q: %w", in.column.name, err)
	}
}

// filler reads one column into one field.
type filler interface {
	open(from io.Reader, at chunk) error
	fill(*batch) error
}

// binding joins a column to a field.
type binding struct {
	column    *column
	leaf      *leaves.Leaf
	newFiller func() filler
}

func (in *binding) null(b *batch, row int) {
	switch kind := in.leaf.Type.Kind(); {
	case in.leaf.Nullable(), kind == reflect.Slice, kind == reflect.Map, kind == reflect.Interface:
	case in.leaf.Optional():
		b.absent = append(b.absent, absence{row, in})
	default:
		b.fail(row, in, in.nullError())
	}
}

func (in *binding) nullError() error {
	return fmt.Errorf("the value is null; to allow that, make the field %s a *%v", in.leaf.Field, in.leaf.Type)
}

func (c *cursor[S]) fill(b *batch) error {
	if c.column.isList() {
		return c.fillLists(b)
	}
	for row := 0; row < b.count; {
		if err := c.turnPage(); err != nil {
			return err
		}
		count := min(c.page.slots-c.slot, b.count-row)
		if c.page.values == c.page.slots && !c.leaf.Optional() {
			c.storeAll(b, row, count)
		} else {
			c.storeSome(b, row, count)
		}
		row, c.slot = row+count, c.slot+count
	}
	return nil
}

// storeAll is the usual case, with no null and no pointer.
func (c *cursor[S]) storeAll(b *batch, row, count int) {
	first, stride, store := c.leaf.Find(b.record(row)), b.stride, c.store
	for i, value := range c.take(count) {
		if err := store(unsafe.Add(first, uintptr(i)*stride), value); err != nil {
			b.fail(row+i, c.binding, err)
		}
	}
}

func (c *cursor[S]) storeSome(b *batch, row, count int) {
	defs, present := c.page.defs, count
	if len(defs) > 0 {
		defs = defs[c.slot:][:count]
		present = bytes.Count(defs, []byte{c.column.present})
	}
	values := c.take(present)
	for i := range count {
		if len(defs) > 0 && defs[i] != c.column.present {
			c.null(b, row+i)
		} else {
			c.storeOne(b, row+i, c.place(b.record(row+i)), values[0])
			values = values[1:]
		}
	}
}

func (c *cursor[S]) storeOne(b *batch, row int, at unsafe.Pointer, value S) {
	if err := c.store(at, value); err != nil {
		b.fail(row, c.binding, err)
	}
}

// fillLists reads until the slot that starts the row after the batch, since a list can span pages.
func (c *cursor[S]) fillLists(b *batch) error {
	var list reflect.Value
	for row := -1; row < b.count-1 || c.slot < c.page.slots || c.pages.left > 0; {
		if err := c.turnPage(); err != nil {
			return err
		}
		def, starts := c.page.defs[c.slot], c.page.reps[c.slot] == 0
		switch {
		case starts && row == b.count-1:
			return nil
		case starts && def < c.column.element-1: // the list is null
			row, list = row+1, reflect.Value{}
		case starts:
			row++
			list = reflect.NewAt(c.leaf.Type, c.place(b.record(row))).Elem()
			list.Set(reflect.MakeSlice(c.leaf.Type, 0, 0))
		case !list.IsValid():
			return damaged("a list has no start")
		}
		if def >= c.column.element {
			c.appendElement(b, row, list, def == c.column.present)
		}
		c.slot++
	}
	return nil
}

func (c *cursor[S]) appendElement(b *batch, row int, list reflect.Value, present bool) {
	list.Grow(1)
	list.SetLen(list.Len() + 1)
	element := list.Index(list.Len() - 1)
	switch optional := element.Kind() == reflect.Pointer; {
	case present && optional:
		element.Set(reflect.New(element.Type().Elem()))
		c.storeOne(b, row, element.UnsafePointer(), c.take(1)[0])
	case present:
		c.storeOne(b, row, element.Addr().UnsafePointer(), c.take(1)[0])
	case !optional:
		b.fail(row, c.binding, fmt.Errorf("the list has a null; to allow that, make the field %s a []*%v", c.leaf.Field, element.Type()))
	}
}
