package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/dfgen/dfgen/connectors/file/internal/parquet"
	"github.com/dfgen/dfgen/connectors/internal/storage"
)

// Parquet is an input that gives a T for each row of the files that match glob.
// It reads row groups in parallel, and only the columns that T has fields for.
//
// A field's column has its name, or that in its `parquet:"name"` tag, whatever
// the case, spaces and underscores. It is an error if there is none, or if its
// type does not suit the field. A row goes to the input's .failed if a number does
// not fit its field, or if it has a null for a field that cannot be nil.
//
// Strings share the memory of their page. To keep a few out of very many, copy
// them with [strings.Clone].
func Parquet[T any](glob string, options ...ReadOption) ParquetInput[T] {
	return ParquetInput[T]{glob, options}
}

// ParquetInput is the input that [Parquet] gives.
type ParquetInput[T any] struct {
	glob    string
	options []ReadOption
}

// Splits gives a body for each row group.
func (in ParquetInput[T]) Splits(ctx context.Context) ([]*ParquetSplit[T], error) {
	config, err := configure(in.options)
	if err != nil {
		return nil, err
	}
	files, err := openEach(ctx, config.Choice, in.glob, describeLocalParquet[T], describeParquet[T])
	if err != nil {
		return nil, err
	}
	var splits []*ParquetSplit[T]
	spares := &readerShelf[T]{}
	for _, file := range files {
		var first int64
		for group, rows := range file.Groups {
			splits = append(splits, &ParquetSplit[T]{file: file, group: group, first: first, shelf: spares})
			first += rows.Rows
		}
	}
	return splits, nil
}

// parquetFile is a file as of the start of the run.
type parquetFile[T any] struct {
	*parquet.Layout[T]
	storage.File
}

func describeParquet[T any](file storage.File) (*parquetFile[T], error) {
	layout, err := parquet.ReadLayout[T](file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	return &parquetFile[T]{layout, file}, nil
}

func describeLocalParquet[T any](path string) (*parquetFile[T], error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a directory; name its files with a pattern that ends in /*.parquet", path)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is a pipe or a device, and Parquet is read from its end; save it to a file first", path)
	}
	file := unchanged{path, info}
	return describeParquet[T](storage.File{Path: path, Size: info.Size(), Open: func(start, end int64) storage.Stream {
		return section{io.NewSectionReader(file, start, end-start)}
	}})
}

// section is a stream that holds nothing between reads.
type section struct{ io.Reader }

func (section) Prefetch(bool)       {}
func (section) Rest() (bool, error) { return false, nil }
func (section) Close() error        { return nil }

// unchanged reads a local file for as long as it stays as it was.
type unchanged struct {
	path string
	info fs.FileInfo
}

// ReadAt opens the file for each page. That costs little beside decoding one, and
// any number of splits can then be under way.
func (f unchanged) ReadAt(into []byte, offset int64) (int, error) {
	file, err := os.Open(f.path)
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }() // it was only read
	count, err := file.ReadAt(into, offset)
	now, failed := file.Stat()
	if failed != nil {
		return 0, failed
	}
	if !os.SameFile(f.info, now) || now.Size() != f.info.Size() || !now.ModTime().Equal(f.info.ModTime()) {
		return 0, errors.New("it was changed or replaced during the run")
	}
	return count, err
}
