package delimited

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/dfgen/dfgen/connectors/file/internal/cell"
	"github.com/dfgen/dfgen/connectors/file/internal/leaves"
)

var errEmpty = errors.New("is empty; if the value is optional, make its field a pointer")

// target is where a column's values go.
type target struct {
	leaf     *leaves.Leaf
	place    int
	parse    cell.Func
	find     func(record unsafe.Pointer) unsafe.Pointer
	offset   uintptr // in the record, if direct
	direct   bool    // no pointer lies on the way
	isString bool
}

// store fills in every field that it can, and gives the first error.
func (d *decoder) store(record string, valid bool, into unsafe.Pointer) (first error) {
	if d.row.malformed >= 0 || d.row.count != len(d.layout.names) {
		if err := d.checkShape(record); err != nil {
			return err
		}
	}
	cells, targets := d.row.cells, d.targets
	for i := range targets {
		t := &targets[i]
		found := cells[t.place]
		text := found.in(record)
		var err error
		if valid && t.direct && !found.encoded && text != "" {
			err = t.parse(text, unsafe.Add(into, t.offset))
		} else {
			text, err = d.storeUnusual(record, t, valid, into)
		}
		if err != nil && first == nil {
			first = d.cellError(t.place, text, err)
		}
	}
	return first
}

func (d *decoder) storeUnusual(record string, t *target, valid bool, into unsafe.Pointer) (text string, err error) {
	found := d.row.cells[t.place]
	if text = found.in(record); found.quoted {
		if text = unquote(text, strings.HasSuffix(record, "\r\n")); !t.isString {
			text = strings.TrimSpace(text)
		}
	}
	switch {
	case !valid && !utf8.ValidString(text):
		err = cell.ErrEncoding
	case t.isString && !t.direct && !found.quoted && text == cell.Null:
	case t.isString && (text != "" || found.quoted), t.direct && text != "", !t.isString && !isAbsent(text):
		err = t.parse(text, t.find(into))
	case !d.mayLack(record, t):
		err = errEmpty
	}
	return text, err
}

func (d *decoder) cellError(place int, text string, err error) error {
	return fmt.Errorf("column %q: %w", d.layout.names[place], cell.Error(text, err))
}

// isAbsent knows how spreadsheets, R and databases write that there is no value.
func isAbsent(text string) bool {
	switch text {
	case "", "NA", "N/A", "n/a", "#N/A", "NULL", "null", cell.Null:
		return true
	}
	return false
}

// mayLack reports whether a field can do without a value. One in an optional struct
// can if the struct's other cells are empty too.
func (d *decoder) mayLack(record string, t *target) bool {
	if t.isString || t.leaf.Nullable() || t.leaf.Kind == leaves.Bytes || t.leaf.Kind == leaves.Error {
		return true
	}
	if t.direct {
		return false
	}
	group := t.leaf.Field[:strings.LastIndexByte(t.leaf.Field, '.')+1]
	for _, other := range d.targets {
		if strings.HasPrefix(other.leaf.Field, group) && !isAbsent(d.row.cells[other.place].in(record)) {
			return false
		}
	}
	return true
}

func (d *decoder) checkShape(record string) error {
	r, names := &d.row, d.layout.names
	switch {
	case r.malformed >= 0 && r.malformed < min(len(names), len(r.cells)):
		return d.cellError(r.malformed, r.cells[r.malformed].in(record), errAfterQuote)
	case r.count < d.layout.fewest || r.count > len(names):
		return fmt.Errorf("the row %w", cell.Error(strings.TrimRight(record, "\r\n"),
			fmt.Errorf("has %d cells where there are %d columns", r.count, len(names))))
	}
	return nil
}
