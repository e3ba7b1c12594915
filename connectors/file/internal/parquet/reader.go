package parquet

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"unsafe"

	"github.com/dfgen/dfgen/connectors/file/internal/leaves"
	"github.com/dfgen/dfgen/connectors/internal/columns"
	"github.com/dfgen/dfgen/connectors/internal/storage"
)

// tagKey is the struct tag that names columns.
const tagKey = "parquet"

// Layout says where a file has the fields of T.
type Layout[T any] struct {
	Groups []RowGroup
	// Fingerprint is a hash of the file's start and footer, and of its version in a bucket.
	Fingerprint uint64

	file     storage.File
	bindings []*binding
}

// RowGroup is a run of rows that can be read alone.
type RowGroup struct {
	Rows   int64
	Bytes  int64 // of the columns that are needed
	chunks []chunk
}

// ReadLayout reads a file's footer, and checks that each field has a column that suits it.
func ReadLayout[T any](file storage.File) (*Layout[T], error) {
	fields, err := leaves.Of(reflect.TypeFor[T](), tagKey)
	if err != nil {
		return nil, err
	}
	footer, err := readFooter(file)
	if err != nil {
		return nil, err
	}
	all, chunks, err := columnsOf(footer.Schema)
	if err != nil {
		return nil, err
	}
	places, err := match(fields, all)
	if err != nil {
		return nil, err
	}
	l := &Layout[T]{Fingerprint: footer.fingerprint ^ file.Version, file: file, bindings: make([]*binding, len(fields))}
	for i, place := range places {
		c := all[place]
		if l.bindings[i], err = bind(&c, &fields[i], footer.CreatedBy == createdBy); err != nil {
			return nil, err
		}
	}
	rows := footer.NumRows
	for _, stated := range footer.RowGroups {
		if len(stated.Columns) != chunks || stated.NumRows < 0 {
			return nil, damaged("a row group does not match the schema")
		}
		group := RowGroup{Rows: stated.NumRows}
		for _, in := range l.bindings {
			if stated.Columns[in.column.index].FilePath != "" {
				return nil, errors.New("it only describes other files; name those instead")
			}
			meta := &stated.Columns[in.column.index].MetaData
			at := chunk{offset: meta.DataPageOffset, size: meta.TotalCompressedSize, values: meta.NumValues, codec: meta.Codec}
			if dictionary := meta.DictionaryPageOffset; dictionary > 0 && dictionary < at.offset {
				at.offset = dictionary
			}
			if at.offset < 0 || at.size < 0 || at.size > file.Size-at.offset || !in.column.isList() && at.values != group.Rows {
				return nil, damaged("the column %q does not match its row group", in.column.name)
			}
			group.chunks, group.Bytes = append(group.chunks, at), group.Bytes+at.size
		}
		l.Groups, rows = append(l.Groups, group), rows-group.Rows
	}
	if rows != 0 {
		return nil, damaged("its row groups do not add up to its %d rows", footer.NumRows)
	}
	return l, nil
}

// match finds each field's column, by its full name if the file has that.
func match(fields []leaves.Leaf, all []column) ([]int, error) {
	names := make([]string, len(all))
	for i := range all {
		names[i] = all[i].name
	}
	wanted := make([]columns.Field, len(fields))
	for i, field := range fields {
		wanted[i] = columns.Field{Name: field.Field, Column: field.FullColumn}
		if field.Column != field.FullColumn && len(columns.Candidates(wanted[i], names)) == 0 {
			wanted[i].Column = field.Column
		}
	}
	return columns.Match(wanted, names, tagKey)
}

// Reader reads one row group after another, with the same buffers.
type Reader[T any] struct {
	layout  *Layout[T]
	fillers []filler
	streams []storage.Stream // one for each filler, while it is in a group
	records []T
}

// NewReader gives a reader that is at no row group yet.
func (l *Layout[T]) NewReader() *Reader[T] {
	r := &Reader[T]{layout: l}
	for _, in := range l.bindings {
		r.fillers = append(r.fillers, in.newFiller())
	}
	return r
}

// Start moves to the first row of a group.
func (r *Reader[T]) Start(group int) error {
	r.Stop()
	for i, f := range r.fillers {
		at := r.layout.Groups[group].chunks[i]
		stream := r.layout.file.Open(at.offset, at.offset+at.size)
		stream.Prefetch(false) // so that the columns' waits overlap
		r.streams = append(r.streams, stream)
		if err := f.open(io.LimitReader(stream, at.size), at); err != nil {
			return r.inColumn(i, err)
		}
	}
	return nil
}

// Prefetch says that all of the group will soon be read.
func (r *Reader[T]) Prefetch() {
	for _, stream := range r.streams {
		stream.Prefetch(true)
	}
}

// Stop leaves the group, and ends its downloads.
func (r *Reader[T]) Stop() {
	for _, stream := range r.streams {
		_ = stream.Close() // it was only read
	}
	r.streams = r.streams[:0]
}

// Read gives the next count rows, which are valid until the next call. Those with
// a bad value are in failed too, by their place.
func (r *Reader[T]) Read(count int) (records []T, failed map[int]error, err error) {
	r.records = slices.Grow(r.records[:0], count)[:count]
	clear(r.records)
	b := batch{first: unsafe.Pointer(unsafe.SliceData(r.records)), stride: reflect.TypeFor[T]().Size(), count: count}
	for i, f := range r.fillers {
		if err := f.fill(&b); err != nil {
			return nil, nil, r.inColumn(i, err)
		}
	}
	for _, a := range b.absent {
		if a.leaf.Find(b.record(a.row)) != nil {
			b.fail(a.row, a.binding, a.nullError())
		}
	}
	return r.records, b.failed, nil
}

func (r *Reader[T]) inColumn(i int, err error) error {
	return fmt.Errorf("column %q: %w", r.layout.bindings[i].column.name, err)
}
