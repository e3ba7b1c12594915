package delimited

import (
	"errors"
	"fmt"
	"unicode/utf8"
	"unsafe"

	"github.com/dfgen/dfgen/connectors/file/internal/cell"
	"github.com/dfgen/dfgen/connectors/file/internal/leaves"
	"github.com/dfgen/dfgen/connectors/file/internal/records"
	"github.com/dfgen/dfgen/connectors/file/internal/text"
)

const hintIfTooLong = "is a closing quote missing?"

var errUnclosed = errors.New("a quote opens in this row and is not closed by the end of the file")

// decoder reads the rows of one split.
type decoder struct {
	row     row
	targets []target
	valid   bool // the block is all UTF-8
	lines   *text.Reader
	layout  *layout // nil until the header is found

	format *Format
	path   string
	cells  *cell.Parser
	search *headerSearch
	// A part that starts inside quotes skips the rest of that record, which is another's.
	startsQuoted func() (bool, error)
	skipping     bool
}

func (f *Format) newDecoder(file *text.File, known *layout, lines *text.Reader, cells *cell.Parser) *decoder {
	d := &decoder{format: f, path: file.Path, lines: lines, cells: cells}
	for i := range f.leaves {
		leaf := &f.leaves[i]
		d.targets = append(d.targets, target{
			leaf: leaf, parse: cells.For(leaf.Type), find: leaf.Maker(),
			offset: leaf.Direct(), direct: !leaf.Optional(), isString: leaf.Kind == leaves.String,
		})
	}
	d.adopt(known)
	return d
}

func (d *decoder) adopt(l *layout) {
	if d.layout = l; l == nil {
		d.search = &headerSearch{Format: d.format}
		return
	}
	d.search, d.row.separator, d.cells.PointAssumed = nil, l.separator, l.separator == ','
	for i := range d.targets {
		d.targets[i].place = l.places[i]
	}
}

func (d *decoder) findHeader() error {
	for d.layout == nil {
		line, found := d.lines.Line()
		if !found {
			break
		}
		if header := d.search.add(line); header != nil {
			d.adopt(header)
		} else if d.search.exhausted() {
			return d.search.failure(d.path)
		}
	}
	return nil
}

func (d *decoder) Begin(into unsafe.Pointer) (records.Result, error) {
	lines := d.lines
	d.valid = utf8.ValidString(lines.Text)
	if lines.StartsLog() && d.layout != nil && d.format.given == nil {
		// A rotated log may start with a header again, or go straight on.
		line, _ := lines.Line()
		if header := (&headerSearch{Format: d.format}).add(line); header != nil {
			d.adopt(header)
		} else {
			lines.Next = 0
		}
	}
	err := d.findHeader()
	if d.startsQuoted != nil {
		d.skipping, err = d.startsQuoted()
		d.startsQuoted = nil
	}
	if err != nil || !d.skipping && !lines.Holding() {
		return records.NoneOrFailed(err)
	}
	switch length := closeAt(lines.Text[lines.Next:], d.row.separator); {
	case length == 0 && d.skipping:
		lines.Next = len(lines.Text)
	case length == 0:
		return records.NoneOrFailed(lines.Hold(hintIfTooLong))
	case d.skipping:
		lines.Next, d.skipping = length, false
	default:
		record := lines.Release(lines.Next + length)
		d.row.cut(record)
		if err := d.store(record, false, into); err != nil {
			return records.Rejected, lines.HeldError(err)
		}
		return records.Found, nil
	}
	return records.None, nil
}

func (d *decoder) Next(into unsafe.Pointer) (records.Result, error) {
	for lines := d.lines; lines.Next < len(lines.Text); {
		start := lines.Next
		length := d.row.cut(lines.Text[start:])
		if length == 0 {
			return records.NoneOrFailed(lines.Hold(hintIfTooLong))
		}
		if lines.Next += length; d.row.blank() {
			continue
		}
		if err := d.store(lines.Text[start:lines.Next], d.valid, into); err != nil {
			return records.Rejected, lines.Error(start, err)
		}
		return records.Found, nil
	}
	return records.None, nil
}

func (d *decoder) End(unsafe.Pointer) (records.Result, error) {
	switch {
	case d.layout == nil:
		return records.Failed, d.search.failure(d.path)
	case d.lines.Holding():
		d.lines.Release(0)
		return records.Rejected, d.lines.HeldError(errUnclosed)
	}
	return records.None, nil
}

// Header gives the separator and then the names, for a followed log's cursor.
func (d *decoder) Header() []string {
	if d.layout == nil {
		return nil
	}
	return append([]string{string(d.layout.separator)}, d.layout.names...)
}

// SetHeader undoes Header.
func (d *decoder) SetHeader(header []string) error {
	if len(header) == 0 || len(header[0]) != 1 {
		// The cursor is above the header, if any.
		return nil
	}
	found, err := newLayout(d.format.fields, header[0][0], header[1:])
	if err != nil {
		return fmt.Errorf("%s: %w", d.path, err)
	}
	d.adopt(found)
	return nil
}
