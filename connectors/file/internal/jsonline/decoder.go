// Package jsonline reads JSON Lines. Unlike encoding/json, it leaves no field zero
// for want of a value, and reads keys, numbers and times as a table's are read.
package jsonline

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/dfgen/dfgen/connectors/file/internal/cell"
	"github.com/dfgen/dfgen/connectors/file/internal/records"
	"github.com/dfgen/dfgen/connectors/file/internal/text"
)

// Format checks that a type can be read, and gives what makes its decoders.
func Format(record reflect.Type) (records.NewDecoder, error) {
	if _, err := newDecoder(record, nil, new(cell.Parser)); err != nil {
		return nil, err
	}
	return func(_ int, lines *text.Reader, cells *cell.Parser) records.Decoder {
		d, _ := newDecoder(record, lines, cells) // the type has been checked
		return d
	}, nil
}

type decoder struct {
	records.NoHeader
	scan   scanner
	lines  *text.Reader
	read   readFunc
	valid  bool // the block is all UTF-8
	isList bool
}

func newDecoder(record reflect.Type, lines *text.Reader, cells *cell.Parser) (*decoder, error) {
	d := &decoder{lines: lines, isList: record.Kind() == reflect.Slice || record.Kind() == reflect.Array}
	cells.PointAssumed = true
	c := compiler{scan: &d.scan, cells: cells, within: map[reflect.Type]*readFunc{}}
	d.read = c.compile(record)
	return d, c.invalid
}

func (d *decoder) Begin(unsafe.Pointer) (records.Result, error) {
	d.scan.text, d.valid = d.lines.Text, utf8.ValidString(d.lines.Text)
	return records.None, nil
}

func (d *decoder) Next(into unsafe.Pointer) (records.Result, error) {
	for s, lines := &d.scan, d.lines; lines.Next < len(lines.Text); {
		start := lines.Next
		if s.next, s.depth, s.want = start, 0, ""; s.take('\n') {
			lines.Next = s.next
			continue
		}
		err := d.read(into)
		if s.peek() != '\n' {
			s.fail("the end of the line")
		}
		if lines.Next = s.next + 1; err != nil || s.want != "" || !d.valid {
			if err = d.explain(start, err); err != nil {
				return records.Rejected, lines.Error(start, err)
			}
		}
		return records.Found, nil
	}
	return records.None, nil
}

// explain gives the most basic thing that is wrong with the line just read, if anything is.
func (d *decoder) explain(start int, err error) error {
	const context = 30
	s := &d.scan
	line := strings.TrimSpace(s.text[start:s.next])
	if !utf8.ValidString(line) {
		bad := 0
		for r, size := utf8.DecodeRuneInString(line); r != utf8.RuneError || size > 1; r, size = utf8.DecodeRuneInString(line[bad:]) {
			bad += size
		}
		return fmt.Errorf("the text %w", cell.Error(line[max(bad-context, 0):min(bad+context, len(line))], cell.ErrEncoding))
	}
	_, inside := errors.AsType[*keyError](err)
	switch {
	case err == nil && s.want == "":
		return nil
	case line == "[", line == "{", strings.HasPrefix(line, "[") && !d.isList:
		return fmt.Errorf("the line %w", cell.Error(line,
			errors.New("is not one record; JSON Lines has an object on each line, and jq -c '.[]' makes that of a JSON array")))
	case s.want != "":
		return fmt.Errorf("invalid JSON at byte %d of the line: %w", s.wrong-start+1,
			cell.Error(strings.TrimSpace(s.text[s.wrong:s.next]), errors.New("is where there should be "+s.want)))
	case !inside:
		return fmt.Errorf("the record %w", err)
	}
	return err
}

func (*decoder) End(unsafe.Pointer) (records.Result, error) { return records.None, nil }
