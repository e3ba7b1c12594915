package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/dfgen/dfgen/runtime/flow"
)

// MaxLineBytes is the length of the longest line that [Lines] reads, without
// its line feed.
const MaxLineBytes = 64 << 20

// splitBytes is the length of a large file's splits.
const splitBytes = 4 << 20

// Lines is an input that gives each line of the files that match glob, without
// its LF or CRLF. The pattern is that of [path/filepath.Match], unless a file
// has exactly that name. Pipes and devices, such as /dev/stdin, are read until
// they end.
//
// A byte order mark is dropped, and a file that it marks as UTF-16 becomes
// UTF-8. All other bytes, a lone CR too, are passed on as they are.
//
// Files, and each 4 MiB of a large one, are read in parallel, so lines keep
// their order only within such a part. A file is read as far as it reached when
// the run began. It is an error if nothing matches, if a match cannot be read,
// shrinks or is replaced, or if a line is longer than [MaxLineBytes].
//
// Neighbouring lines share 64 KiB of memory. To keep a few out of very many,
// copy them with [strings.Clone].
func Lines(glob string) LineInput { return LineInput{glob} }

// LineInput is the input that [Lines] gives.
type LineInput struct{ glob string }

// Splits divides the files among bodies. Each line belongs to the split that
// has its first byte.
func (in LineInput) Splits(ctx context.Context) ([]*LineSplit, error) {
	paths, err := match(in.glob)
	if err != nil {
		return nil, err
	}
	var splits []*LineSplit
	for _, path := range paths {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		parts, err := divide(path)
		if err != nil {
			return nil, err
		}
		for _, part := range parts {
			splits = append(splits, &LineSplit{part: part, offset: part.start})
		}
	}
	return splits, nil
}

// part is a range of a file's bytes.
type part struct {
	path       string
	info       fs.FileInfo // as of the start of the run
	start, end int64
	whole      bool // it is all of a file that can only be read from its start
}

func divide(path string) ([]part, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s is a directory; name its files with a pattern that ends in /*", path)
	}
	whole := !sized(info)
	if !whole {
		if whole, err = isUTF16(path); err != nil {
			return nil, err
		}
	}
	if whole {
		return []part{{path: path, info: info, end: info.Size(), whole: true}}, nil
	}
	var parts []part
	for start := int64(0); start < info.Size(); start += splitBytes {
		parts = append(parts, part{path: path, info: info, start: start, end: min(start+splitBytes, info.Size())})
	}
	return parts, nil
}

// LineSplit is the body that reads one part of a file. It opens the file when
// it is first asked for a line.
type LineSplit struct {
	text   string // whole lines, each with its line feed
	next   int    // where in text the next line starts
	offset int64  // where in the file text starts; with next, the split's cursor

	part   part
	blocks blockSource
}

// Next gives the split's next line.
func (s *LineSplit) Next(c *flow.Control) string {
	rest := s.text[s.next:]
	length := strings.IndexByte(rest, '\n')
	if length < 0 {
		return s.refill(c)
	}
	s.next += length + 1
	if length > 0 && rest[length-1] == '\r' {
		length--
	}
	return rest[:length]
}

func (s *LineSplit) refill(c *flow.Control) string {
	s.offset, s.text, s.next = s.offset+int64(s.next), "", 0
	if s.blocks == nil {
		s.blocks = s.part.blocksFrom(s.offset)
	}
	block, err := s.blocks.read()
	switch {
	case errors.Is(err, io.EOF):
		c.Stop()
	case err != nil:
		c.Fail(err)
	case block.text == "":
		c.Idle(block.wait)
	default:
		s.text, s.offset = block.text, block.offset
		return s.Next(c)
	}
	return ""
}

// Size gives the number of bytes in the split, or zero if that is not known.
func (s *LineSplit) Size() int64 { return s.part.end - s.part.start }

// Close closes the file, if it is open.
func (s *LineSplit) Close() error {
	blocks := s.blocks
	s.offset, s.text, s.next, s.blocks = s.offset+int64(s.next), "", 0, nil
	if blocks == nil {
		return nil
	}
	return blocks.close()
}
