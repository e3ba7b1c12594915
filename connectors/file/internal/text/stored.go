package text

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/dfgen/dfgen/connectors/internal/storage"
)

// stored reads a regular file, on disk or in a bucket.
type stored struct {
	file   *File
	raw    storage.Stream
	offset int64         // of raw
	skip   int64         // how much decoded text comes before the cursor
	buffer *bufio.Reader // of raw, if the file is read whole
	lines  cutter
	used   bool
}

// openStored reads from a cursor. If that is not yet at a line's start, it reads the lines that start before end.
func openStored(f *File, from Cursor, end int64) *stored {
	at := from.Current
	s := &stored{file: f, lines: cutter{offset: at.Offset, line: at.Line, borrow: f.options.Borrow}}
	if f.whole {
		s.skip = at.Offset
	} else {
		if from.State == unread && at.Offset > 0 {
			s.lines.offset, s.lines.skipBefore = at.Offset-1, end // a line starts at the offset if this byte ends one
		}
		s.offset, s.lines.text = s.lines.offset, s
	}
	s.raw = f.Open(s.offset, end)
	return s
}

func (s *stored) Read(into []byte) (int, error) {
	count, err := s.raw.Read(into)
	s.offset += int64(count)
	return count, err
}

func (s *stored) startDecoding() (err error) {
	s.buffer = bufio.NewReaderSize(s, blockBytes)
	if s.lines.text, err = s.file.decode(s.buffer); err != nil {
		return err
	}
	if _, err = io.CopyN(io.Discard, s.lines.text, s.skip); errors.Is(err, io.EOF) {
		err = nil // the cursor is after a line feed that the last line lacked
	}
	return err
}

func (s *stored) read() (block, error) {
	if s.lines.text == nil {
		if err := s.startDecoding(); err != nil {
			return block{}, err
		}
	}
	next, err := s.lines.read()
	if next.offset == 0 && !s.file.whole && strings.HasPrefix(next.text, utf8Mark) {
		if next = next.after(len(utf8Mark)); s.file.Size == int64(len(utf8Mark)) {
			return block{}, io.EOF
		}
	}
	if !s.used && err == nil && s.file.sized() {
		s.used, err = true, s.rest() // see firstBlockBytes
	}
	return next, err
}

// rest gives up the buffer too, if the text turned out to need no decoding.
func (s *stored) rest() error {
	kept, err := s.raw.Rest()
	if !kept && s.lines.text == s.buffer {
		s.offset -= int64(s.buffer.Buffered())
		s.raw, s.buffer, s.lines.text = s.file.Open(s.offset, s.file.Size), nil, s
	}
	return err
}

func (s *stored) close() error { return s.raw.Close() }

// snapshot reads a local file up to the size that it had when the run began. A
// read opens the file if it is closed.
type snapshot struct {
	file   *File
	offset int64
	open   *os.File
}

func (s *snapshot) Prefetch(bool)       {}
func (s *snapshot) Rest() (bool, error) { return false, s.Close() }

func (s *snapshot) Read(into []byte) (int, error) {
	size := s.file.Size
	if s.file.sized() && s.offset >= size {
		return 0, io.EOF
	}
	if s.open == nil {
		if err := s.reopen(); err != nil {
			return 0, err
		}
	}
	if !s.file.sized() {
		return s.open.Read(into)
	}
	count, err := s.open.ReadAt(into[:min(int64(len(into)), size-s.offset)], s.offset)
	s.offset += int64(count)
	if errors.Is(err, io.EOF) {
		err = fmt.Errorf("%s shrank from %d bytes during the run: %w", s.file.Path, size, io.ErrUnexpectedEOF)
	}
	return count, err
}

func (s *snapshot) reopen() error {
	file, err := os.Open(s.file.Path)
	if err != nil {
		return err
	}
	now, err := file.Stat()
	if err == nil && s.file.sized() && !os.SameFile(s.file.info, now) {
		err = fmt.Errorf("%s was replaced by another file during the run", s.file.Path)
	}
	if err != nil {
		return errors.Join(err, file.Close())
	}
	s.open = file
	return nil
}

func (s *snapshot) Close() error {
	file := s.open
	if s.open = nil; file == nil {
		return nil
	}
	return file.Close()
}
