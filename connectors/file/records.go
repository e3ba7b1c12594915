package file

import (
	"context"
	"reflect"
	"unsafe"

	"github.com/dfgen/dfgen/connectors/file/internal/delimited"
	"github.com/dfgen/dfgen/connectors/file/internal/jsonline"
	"github.com/dfgen/dfgen/connectors/file/internal/paragraph"
	"github.com/dfgen/dfgen/connectors/file/internal/records"
	"github.com/dfgen/dfgen/connectors/file/internal/text"
	"github.com/dfgen/dfgen/runtime/flow"
)

// CSV is an input that gives a T for each row of the files that match glob, which
// are found, decoded and split as for [Lines].
//
// Each exported field needs a column: the one with the field's name, or the name in
// its `csv:"name"` tag, in any case and spacing. `csv:"-"` skips a field. The header
// is the first row that names them all, and shows the separator.
//
// A row that does not fit goes to the input's .failed, with its file, line, column
// and value. An empty cell fits only a string or a pointer, which is left nil.
func CSV[T any](glob string, options ...ReadOption) RecordInput[T] {
	return RecordInput[T]{glob, options, func(config readConfig) (openFormat, error) {
		format, err := delimited.NewFormat(reflect.TypeFor[T](), config.table)
		return format.Open, err
	}}
}

// JSONL is an input that gives a T for each line of the JSON Lines files that match
// glob, which are found, decoded and split as for [Lines].
//
// Keys match fields as columns do in [CSV], with `json:"name"` tags. A line that does
// not fit goes to the input's .failed. A key may be missing only if its field is a
// pointer, or is tagged omitempty or omitzero, and null only if its field can be nil.
func JSONL[T any](glob string, options ...ReadOption) RecordInput[T] {
	return RecordInput[T]{glob, options, func(readConfig) (openFormat, error) {
		newDecoder, err := jsonline.Format(reflect.TypeFor[T]())
		return func(*text.File) (records.NewDecoder, error) { return newDecoder, nil }, err
	}}
}

// Paragraphs is an input that gives each run of lines between blank ones, joined by
// line feeds, as in Debian's package index. Files are found, decoded and split as for [Lines].
func Paragraphs(glob string, options ...ReadOption) RecordInput[string] {
	return RecordInput[string]{glob, options, func(readConfig) (openFormat, error) {
		return func(*text.File) (records.NewDecoder, error) { return paragraph.NewDecoder, nil }, nil
	}}
}

// RecordInput is the input that [CSV], [JSONL] and [Paragraphs] give.
type RecordInput[T any] struct {
	glob    string
	options []ReadOption
	format  func(readConfig) (openFormat, error)
}

type openFormat func(*text.File) (records.NewDecoder, error)

// Splits divides the files among bodies. Each record belongs to the split that
// has its first byte.
func (in RecordInput[T]) Splits(ctx context.Context) ([]*RecordSplit[T], error) {
	config, err := configure(in.options)
	if err != nil {
		return nil, err
	}
	open, err := in.format(config)
	if err != nil {
		return nil, err
	}
	config.text.Borrow = true
	files, err := openText(ctx, in.glob, config, func(file *text.File) (_ *records.File, err error) {
		shared := &records.File{Text: file, Cells: config.cells, Context: ctx, NewRecord: func() unsafe.Pointer { return unsafe.Pointer(new(T)) }}
		shared.NewDecoder, err = open(file)
		return shared, err
	})
	if err != nil {
		return nil, err
	}
	var splits []*RecordSplit[T]
	for _, file := range files {
		for part := range file.Text.Parts() {
			splits = append(splits, &RecordSplit[T]{reader: file.Part(part)})
		}
	}
	return splits, nil
}

// RecordSplit is the body that reads one part of a file.
type RecordSplit[T any] struct {
	reader *records.Reader
	record T        // here, so that it is not allocated for each call
	_      [64]byte // keeps the next split, which another worker writes, off its cache line
}

// Next gives the split's next record. One that it rejects has the fields that could be read.
func (s *RecordSplit[T]) Next(c *flow.Control) T {
	var zero T
	s.record = zero
	switch result, err := s.reader.Next(unsafe.Pointer(&s.record)); result {
	case records.Found:
	case records.None:
		pause(c, s.reader.Wait, s.reader.Lines.Remote())
	case records.Rejected:
		c.Reject(err)
	case records.Failed:
		c.Fail(err)
	case records.Ended:
		c.Stop()
	}
	return s.record
}

// Prefetch starts to download a split of a file in a bucket.
func (s *RecordSplit[T]) Prefetch(all bool) { s.reader.Prefetch(all) }

// Name identifies the split in a checkpoint, by its file and where it starts.
func (s *RecordSplit[T]) Name() string { return s.reader.Lines.Name() }

// Size gives the number of bytes in the split, or zero if that is not known.
func (s *RecordSplit[T]) Size() int64 { return s.reader.Lines.Size() }

// Consumed gives how many of those have been read.
func (s *RecordSplit[T]) Consumed() int64 { return s.reader.Lines.Consumed() }

// MarshalBinary gives the cursor: the position after the last record. A pipe has none.
func (s *RecordSplit[T]) MarshalBinary() ([]byte, error) { return s.reader.Save() }

// UnmarshalBinary moves a new split to a cursor, unless the file has changed under it.
func (s *RecordSplit[T]) UnmarshalBinary(cursor []byte) error { return s.reader.Restore(cursor) }

// Close closes the file, if it is open.
func (s *RecordSplit[T]) Close() error { return s.reader.Close() }
