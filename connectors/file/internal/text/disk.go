package text

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// disk reads a regular file, which never keeps a worker waiting for long.
type disk struct {
	raw   snapshot
	lines cutter
	used  bool
}

// openDisk reads from a cursor. If that is not yet at a line's start, it reads the lines that start before end.
func openDisk(f *File, from Cursor, end int64) (*disk, error) {
	at := from.Current
	d := &disk{raw: snapshot{File: f}, lines: cutter{offset: at.Offset, line: at.Line, borrow: f.options.Borrow}}
	if !f.whole {
		if from.State == unread && at.Offset > 0 {
			d.lines.offset, d.lines.skipBefore = at.Offset-1, end // a line starts at the offset if this byte ends one
		}
		d.raw.offset, d.lines.text = d.lines.offset, &d.raw
		return d, nil
	}
	var err error
	if d.lines.text, err = f.decode(&d.raw); err != nil {
		return d, err
	}
	if _, err = io.CopyN(io.Discard, d.lines.text, at.Offset); errors.Is(err, io.EOF) {
		err = nil // the cursor is after a line feed that the last line lacked
	}
	return d, err
}

func (d *disk) read() (block, error) {
	next, err := d.lines.read()
	if next.offset == 0 && !d.raw.whole && strings.HasPrefix(next.text, utf8Mark) {
		if next = next.after(len(utf8Mark)); d.raw.info.Size() == int64(len(utf8Mark)) {
			return block{}, io.EOF
		}
	}
	if !d.used && err == nil && d.raw.sized() {
		d.used, err = true, d.raw.Close() // see firstBlockBytes
	}
	return next, err
}

func (d *disk) close() error { return d.raw.Close() }

// snapshot reads a file up to the size that it had when the run began. A read
// opens the file if it is closed.
type snapshot struct {
	*File
	offset int64
	open   *os.File
}

func (s *snapshot) Read(into []byte) (int, error) {
	size := s.info.Size()
	if s.sized() && s.offset >= size {
		return 0, io.EOF
	}
	if s.open == nil {
		if err := s.reopen(); err != nil {
			return 0, err
		}
	}
	if !s.sized() {
		return s.open.Read(into)
	}
	count, err := s.open.ReadAt(into[:min(int64(len(into)), size-s.offset)], s.offset)
	s.offset += int64(count)
	if errors.Is(err, io.EOF) {
		err = fmt.Errorf("%s shrank from %d bytes during the run: %w", s.Path, size, io.ErrUnexpectedEOF)
	}
	return count, err
}

func (s *snapshot) reopen() error {
	file, err := os.Open(s.Path)
	if err != nil {
		return err
	}
	now, err := file.Stat()
	if err == nil && s.sized() && !os.SameFile(s.info, now) {
		err = fmt.Errorf("%s was replaced by another file during the run", s.Path)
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
