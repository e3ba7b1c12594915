// Package text reads files, pipes and growing logs as blocks of whole lines, in
// parts that can be read in parallel and resumed.
package text

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"sync"

	"golang.org/x/text/encoding"

	"github.com/dfgen/dfgen/connectors/internal/storage"
)

const (
	// MaxLineBytes bounds a line, and a record of several lines.
	MaxLineBytes = 64 << 20
	// Stdin is the path that stands for standard input.
	Stdin = "-"

	// Parts in a bucket are larger, since each begins with a wait, and with requests for its neighbours' edges.
	partBytes, remotePartBytes = 4 << 20, 32 << 20
)

// Options say how to read a file.
type Options struct {
	Encoding encoding.Encoding // nil for UTF-8
	Follow   bool
	// Borrow lets a reader reuse its memory: text is good only until the next Fill.
	Borrow bool
}

// File is a file as it was when the run began.
type File struct {
	storage.File

	options Options
	info    fs.FileInfo // nil in a bucket
	whole   bool        // it can only be read from its start
	head    digest      // of a followed log

	counting sync.Mutex
	counted  []int64 // the lines that start in each part or an earlier one
}

// Open looks at a file, and leaves nothing open.
func Open(path string, options Options) (_ *File, err error) {
	f := &File{options: options, whole: true}
	if path == Stdin {
		f.info, err = os.Stdin.Stat()
	} else {
		f.info, err = os.Stat(path)
	}
	if err != nil {
		return nil, err
	}
	f.File = storage.File{Path: path, Size: f.info.Size(), Open: func(start, _ int64) storage.Stream { return &snapshot{file: f, offset: start} }}
	switch {
	case f.info.IsDir():
		return nil, fmt.Errorf("%s is a directory; name its files with a pattern that ends in /*", path)
	case f.piped():
		f.options.Follow = false // it is read until it ends in any case
	case options.Follow:
		err = f.inspectLog()
	case f.sized() && options.Encoding == nil:
		err = f.inspect()
	}
	return f, err
}

// InBucket is Open for a file in a bucket.
func InBucket(file storage.File, options Options) (_ *File, err error) {
	f := &File{File: file, options: options, whole: true}
	switch {
	case options.Follow:
		err = errors.New("file.Follow is for logs on local disk, since an object in a bucket does not grow")
	case f.Size > remotePartBytes && options.Encoding == nil: // one part is not worth a request
		err = f.inspect()
	}
	return f, err
}

// inspect finds out whether the file can be cut at any byte that looks like a line feed.
func (f *File) inspect() error {
	head := f.Open(0, blockBytes)
	var failed error
	raw := bufio.NewReaderSize(readerFunc(func(into []byte) (int, error) {
		count, err := head.Read(into)
		if err != nil && !errors.Is(err, io.EOF) {
			failed = err
		}
		return count, err
	}), int(min(f.Size+1, blockBytes)))
	f.whole = isPacked(raw) || startsWith(raw, utf16Marks...) || endsLinesWithCR(raw)
	return errors.Join(failed, head.Close())
}

func (f *File) piped() bool { return !f.Remote() && (f.Path == Stdin || !f.info.Mode().IsRegular()) }

// sized reports whether the length is known beforehand. Files in /proc claim to be empty and are not.
func (f *File) sized() bool { return !f.Live() && f.Size > 0 }

// Live reports whether the text arrives over time, so that it cannot be read ahead or twice.
func (f *File) Live() bool { return f.piped() || f.options.Follow }

// Parts gives the number of parts, which depends on the file alone.
func (f *File) Parts() int {
	if f.whole {
		return 1
	}
	return int((f.Size + f.partBytes() - 1) / f.partBytes())
}

func (f *File) partBytes() int64 {
	if f.Remote() {
		return remotePartBytes
	}
	return partBytes
}

// Bounds gives the offsets between which a part's lines start.
func (f *File) Bounds(part int) (start, end int64) {
	if f.whole {
		return 0, math.MaxInt64
	}
	start = int64(part) * f.partBytes()
	return start, min(start+f.partBytes(), f.Size)
}

// Part gives a reader of one part. It opens nothing until it is filled.
func (f *File) Part(part int) *Reader {
	r := f.Range(f.Bounds(part))
	r.part, r.split = part, true
	return r
}

// All gives a reader of all the parts.
func (f *File) All() *Reader { return f.Range(0, math.MaxInt64) }

// Range gives a reader of the lines that start between two offsets. It numbers them from 1.
func (f *File) Range(start, end int64) *Reader {
	first := Cursor{Version: cursorVersion, Follow: f.options.Follow, Size: f.Size, Modified: int64(f.Version), Current: place{Offset: start, Head: f.head}}
	if !f.Remote() {
		first.Modified, first.Current.Inode = f.info.ModTime().UnixNano(), inodeOf(f.info)
	}
	return &Reader{file: f, start: start, end: end, saved: first}
}

// linesBefore counts the lines of the earlier parts. Only a message needs that.
func (f *File) linesBefore(part int) (int64, error) {
	if part == 0 {
		return 0, nil
	}
	f.counting.Lock()
	defer f.counting.Unlock()
	for len(f.counted) < part {
		// A line starts after each line feed, and at the start of the file.
		start, end := f.Bounds(len(f.counted))
		lines := lineCounter(1)
		if start > 0 {
			lines = lineCounter(f.counted[len(f.counted)-1])
		}
		start = max(start-1, 0)
		raw := f.Open(start, end)
		_, err := io.CopyN(&lines, raw, end-1-start)
		if err := errors.Join(err, raw.Close()); err != nil {
			return 0, err
		}
		f.counted = append(f.counted, int64(lines))
	}
	return f.counted[part-1], nil
}

type lineCounter int64

func (c *lineCounter) Write(text []byte) (int, error) {
	*c += lineCounter(bytes.Count(text, []byte{'\n'}))
	return len(text), nil
}
