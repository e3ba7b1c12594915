package delimited

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/dfgen/dfgen/connectors/file/internal/cell"
	"github.com/dfgen/dfgen/connectors/file/internal/leaves"
	"github.com/dfgen/dfgen/connectors/file/internal/records"
	"github.com/dfgen/dfgen/connectors/file/internal/text"
	"github.com/dfgen/dfgen/connectors/internal/columns"
)

// Options say what a file's first lines otherwise would.
type Options struct {
	Separator string   // one byte
	Names     []string // of the columns, if there is no header
}

// Format reads rows into one type of record.
type Format struct {
	options Options
	leaves  []leaves.Leaf
	fields  []columns.Field // one for each leaf
	given   *layout         // by the options
}

// NewFormat checks that a type can be read from columns.
func NewFormat(record reflect.Type, options Options) (*Format, error) {
	all, err := leaves.Of(record, "csv")
	if err != nil {
		return nil, err
	}
	f := &Format{options: options, leaves: all}
	for _, leaf := range all {
		if new(cell.Parser).For(leaf.Type) == nil {
			return nil, fmt.Errorf("the field %s is a %v, which has MarshalText but no UnmarshalText", leaf.Field, leaf.Type)
		}
		f.fields = append(f.fields, columns.Field{Column: leaf.Column, Name: leaf.Field})
	}
	if options.Names != nil {
		if f.given, err = newLayout(f.fields, cmp.Or(options.Separator, ",")[0], options.Names); err != nil {
			return nil, fmt.Errorf("file.Columns: %w", err)
		}
	}
	return f, nil
}

// Open reads a file's header, unless the file is live, so that every part has it.
func (f *Format) Open(file *text.File) (records.NewDecoder, error) {
	if file.Live() {
		return func(_ int, lines *text.Reader, cells *cell.Parser) records.Decoder {
			return f.newDecoder(file, f.given, lines, cells)
		}, nil
	}
	lines := file.All()
	top := f.newDecoder(file, f.given, lines, new(cell.Parser))
	var err error
	for top.layout == nil && err == nil {
		if _, err = lines.Fill(); errors.Is(err, io.EOF) {
			_, err = top.End(nil)
		} else if err == nil {
			err = top.findHeader()
		}
	}
	if err := errors.Join(err, lines.Close()); err != nil {
		return nil, err
	}
	found, firstRow := top.layout, lines.Cursor()
	quoted := quotedStarts(file, firstRow.Current.Offset, found.separator)
	return func(part int, lines *text.Reader, cells *cell.Parser) records.Decoder {
		d := f.newDecoder(file, found, lines, cells)
		switch {
		case lines.Begun():
		case part == 0:
			lines.Seek(firstRow)
		default:
			d.startsQuoted = quoted[part]
			lines.First(func() { _, _ = quoted[part]() }) // which keeps its answer
		}
		return d
	}, nil
}
