package file

import (
	"io"

	"github.com/dfgen/dfgen/connectors/file/internal/parquet"
)

// WriteParquet is a sink that writes a Parquet file, whose columns are named as
// for [WriteCSV] but by the tag "parquet". A pointer is a column that can be null.
// See [WriteLines] for the path. Pages are compressed with Snappy, or with gzip or
// Zstandard if the path ends in .gz or .zst.
func WriteParquet[T any](path string, options ...WriteOption) *Sink[T] {
	codec := parquet.Snappy()
	switch compressionExt(path) {
	case gzipExt:
		codec = parquet.Gzip()
	case zstdExt:
		codec = parquet.Zstd()
	}
	writer, invalid := parquet.NewWriter[T](codec)
	sink := newSink(path, options, func(to io.Writer) encoder[T] {
		writer.Start(to)
		return &parquetEncoder[T]{writer}
	}, invalid)
	sink.packer = &uncompressed{}
	return sink
}

type parquetEncoder[T any] struct{ writer *parquet.Writer[T] }

func (e *parquetEncoder[T]) Add(records []T, limit int64) (rest []T, full bool, err error) {
	for i := range records {
		if size, err := e.writer.Add(&records[i]); err != nil || size >= limit {
			return records[i+1:], err == nil, err
		}
	}
	return nil, false, nil
}

func (e *parquetEncoder[T]) Flush() error  { return nil }
func (e *parquetEncoder[T]) Finish() error { return e.writer.Finish() }
