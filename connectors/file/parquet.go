package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/dfgen/dfgen/connectors/file/internal/parquet"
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
func Parquet[T any](glob string) ParquetInput[T] { return ParquetInput[T]{glob} }

// ParquetInput is the input that [Parquet] gives.
type ParquetInput[T any] struct{ glob string }

// Splits gives a body for each row group.
func (in ParquetInput[T]) Splits(ctx context.Context) ([]*ParquetSplit[T], error) {
	paths, err := match(in.glob)
	if err != nil {
		return nil, err
	}
	var splits []*ParquetSplit[T]
	spares := &readerShelf[T]{}
	for _, path := range paths {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		file, err := describeParquet[T](path)
		if err != nil {
			return nil, err
		}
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
	path string
	info fs.FileInfo
}

func describeParquet[T any](path string) (*parquetFile[T], error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a directory; name its files with a pattern that ends in /*.parquet", path)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is a pipe or a device, and Parquet is read from its end; save it to a file first", path)
	}
	file := &parquetFile[T]{path: path, info: info}
	if file.Layout, err = parquet.ReadLayout[T](file, info.Size()); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// ReadAt opens the file for each page. That costs little beside decoding one, and
// any number of splits can then be under way.
func (f *parquetFile[T]) ReadAt(into []byte, offset int64) (int, error) {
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
