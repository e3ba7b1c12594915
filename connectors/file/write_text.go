package file

import (
	"bytes"
	"io"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dfgen/dfgen/connectors/internal/jsonrules"
)

// WriteLines is a sink that writes each record and a line feed.
//
// This and the other sinks publish the file, synced, when the run completes. A
// run that fails leaves what was at path before. With checkpoints, [RollSize] or
// [RollEvery], they publish numbered parts instead. The path "-" is standard
// output. Text is compressed if the path ends in .gz or .zst.
func WriteLines(path string, options ...WriteOption) *Sink[string] {
	return newTextSink(path, options, nil, func(to []byte, line *string) ([]byte, error) { return append(to, *line...), nil }, nil)
}

// WriteJSONL is a sink that writes each record as a line of JSON, by the rules of
// encoding/json/v2. An error is written as its message, and a duration in
// nanoseconds. See [WriteLines] for the path.
func WriteJSONL[T any](path string, options ...WriteOption) *Sink[T] {
	var line bytes.Buffer
	// The names of a Go value's members cannot repeat, and looking for that is slow.
	rules := json.JoinOptions(jsonrules.For(reflect.TypeFor[T]()), jsontext.AllowDuplicateNames(true))
	tokens := jsontext.NewEncoder(&line, rules)
	return newTextSink(path, options, nil, func(to []byte, record *T) ([]byte, error) {
		line.Reset()
		if err := json.MarshalEncode(tokens, record); err != nil {
			tokens.Reset(&line, rules)
			return to, err
		}
		return append(to, bytes.TrimSuffix(line.Bytes(), []byte("\n"))...), nil
	}, nil)
}

// appendLine adds a record's text, without its line feed.
type appendLine[T any] func(to []byte, record *T) ([]byte, error)

func newTextSink[T any](path string, options []WriteOption, header []byte, line appendLine[T], invalid error) *Sink[T] {
	return newSink(path, options, func(to io.Writer) encoder[T] {
		return &textEncoder[T]{to: to, line: line, pending: bytes.Clone(header)}
	}, invalid)
}

// textBytes is how much text is gathered for one write.
const textBytes = 128 << 10

type textEncoder[T any] struct {
	to      io.Writer
	line    appendLine[T]
	pending []byte
	written int64
}

func (e *textEncoder[T]) Add(records []T, limit int64) (rest []T, full bool, err error) {
	for i := range records {
		text, err := e.line(e.pending, &records[i])
		if err != nil {
			return nil, false, err
		}
		text = append(text, '\n')
		if e.pending = text; e.written+int64(len(text)) >= limit {
			return records[i+1:], true, nil
		}
		if len(text) >= textBytes {
			if err := e.Flush(); err != nil {
				return nil, false, err
			}
		}
	}
	return nil, false, nil
}

func (e *textEncoder[T]) Flush() error {
	_, err := e.to.Write(e.pending)
	e.written, e.pending = e.written+int64(len(e.pending)), e.pending[:0]
	return err
}

func (e *textEncoder[T]) Finish() error { return e.Flush() }
