package text

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	utf8Mark = "\uFEFF"
	gzipMark = "\x1f\x8b"
	// maxWindowBytes is what the zstd command decodes without being told to.
	maxWindowBytes = 128 << 20
)

var (
	utf16Marks = []string{"\xff\xfe", "\xfe\xff"}
	// The second is a skippable frame, with which pzstd starts.
	zstdMarks = []string{"\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"}
)

// startsWith asks for a byte at a time, so that a pipe's short first line is not
// kept waiting. A failed read is met again by whoever reads next.
func startsWith(raw *bufio.Reader, marks ...string) bool {
	return slices.ContainsFunc(marks, func(mark string) bool {
		for i := range len(mark) {
			if head, _ := raw.Peek(i + 1); len(head) <= i || head[i] != mark[i] {
				return false
			}
		}
		return true
	})
}

func isPacked(raw *bufio.Reader) bool {
	return startsWith(raw, gzipMark) || startsWith(raw, zstdMarks...)
}

// unpack undoes compression, if there is any. It starts no goroutine, so there is nothing to close.
func unpack(path string, raw *bufio.Reader) (_ io.Reader, err error) {
	var text io.Reader
	switch {
	case startsWith(raw, gzipMark):
		text, err = gzip.NewReader(raw)
	case startsWith(raw, zstdMarks...):
		text, err = zstd.NewReader(raw, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowBytes))
	default:
		return raw, nil
	}
	if err != nil {
		return nil, damaged(path, err)
	}
	return readerFunc(func(into []byte) (int, error) {
		count, err := text.Read(into)
		if err != nil && !errors.Is(err, io.EOF) {
			err = damaged(path, err)
		}
		return count, err
	}), nil
}

func damaged(path string, err error) error {
	return fmt.Errorf("%s cannot be decompressed to its end: %w", path, err)
}

// decode turns all of a file's bytes into UTF-8 with line feeds.
func (f *File) decode(source io.Reader) (io.Reader, error) {
	unpacked, err := unpack(f.Path, bufio.NewReaderSize(source, blockBytes))
	if err != nil {
		return nil, err
	}
	text := bufio.NewReaderSize(unpacked, blockBytes)
	if f.options.Encoding != nil || startsWith(text, utf8Mark) || startsWith(text, utf16Marks...) {
		unmarked := transform.Transformer(transform.Nop)
		if f.options.Encoding != nil {
			unmarked = f.options.Encoding.NewDecoder()
		}
		text = bufio.NewReaderSize(transform.NewReader(text, unicode.BOMOverride(unmarked)), blockBytes)
	}
	if !endsLinesWithCR(text) {
		return text, nil
	}
	return readerFunc(func(into []byte) (int, error) {
		count, err := text.Read(into)
		copy(into, bytes.ReplaceAll(into[:count], []byte{'\r'}, []byte{'\n'}))
		return count, err
	}), nil
}

// endsLinesWithCR reports whether a buffer's worth of text has a carriage return and no line feed.
func endsLinesWithCR(text *bufio.Reader) bool {
	for searched := 0; ; {
		head, err := text.Peek(max(searched+1, text.Buffered()))
		if bytes.IndexByte(head[searched:], '\n') >= 0 {
			return false
		}
		if searched = len(head); err != nil {
			return bytes.IndexByte(head[:max(searched-1, 0)], '\r') >= 0
		}
	}
}

type readerFunc func([]byte) (int, error)

func (read readerFunc) Read(into []byte) (int, error) { return read(into) }
