package file

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const utf8Mark = "\uFEFF"

// sized reports whether a file's length is known before it is read. Files in
// /proc claim to be empty and are not.
func sized(info fs.FileInfo) bool { return info.Mode().IsRegular() && info.Size() > 0 }

// head gives as much of a file as a byte order mark could take.
func head(f *os.File) (string, error) {
	var first [len(utf8Mark)]byte
	count, err := f.ReadAt(first[:], 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return string(first[:count]), err
}

// isUTF16 finds the files that cannot be cut at a byte that looks like a line feed.
func isUTF16(path string) (bool, error) {
	f, err := os.Open(path)
	if err != nil {
		return false, err
	}
	first, err := head(f)
	mark := first[:min(2, len(first))]
	return mark == "\xff\xfe" || mark == "\xfe\xff", errors.Join(err, f.Close())
}

// blocksFrom gives the part's lines that start at or after an offset.
func (p part) blocksFrom(offset int64) blockSource {
	if !p.info.Mode().IsRegular() {
		return startStream(p)
	}
	return &diskBlocks{part: p, from: offset}
}

// decode cuts all of a file, read from its start, into blocks.
func (p part) decode(raw io.Reader) *cutter {
	return &cutter{path: p.path, text: transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), end: math.MaxInt64}
}

// diskBlocks reads a regular file, which never keeps a worker waiting for long.
type diskBlocks struct {
	part
	from   int64
	file   *os.File
	cutter *cutter
}

func (d *diskBlocks) read() (block, error) {
	if d.cutter == nil {
		if err := d.open(); err != nil {
			return block{}, err
		}
	}
	return d.cutter.read()
}

func (d *diskBlocks) open() (err error) {
	if d.file, err = os.Open(d.path); err != nil {
		return err
	}
	if !sized(d.info) {
		d.cutter = d.decode(d.file)
		return nil
	}
	now, err := d.file.Stat()
	if err != nil {
		return err
	}
	if !os.SameFile(d.info, now) {
		return fmt.Errorf("%s was replaced by another file during the run", d.path)
	}
	text := &snapshot{file: d.file, size: d.info.Size()}
	switch {
	case d.whole:
		d.cutter = d.decode(text)
		return nil
	case d.from > 0:
		text.offset = d.from - 1 // a line starts at from if this byte ends one
	default:
		first, err := head(d.file)
		if err != nil {
			return err
		}
		if first == utf8Mark {
			text.offset = int64(len(utf8Mark))
		}
	}
	d.cutter = &cutter{path: d.path, text: text, offset: text.offset, end: d.end, midLine: d.from > 0}
	return nil
}

func (d *diskBlocks) close() error {
	if d.file == nil {
		return nil
	}
	return d.file.Close()
}

// snapshot reads a file up to the size that it had when the run began.
type snapshot struct {
	file         *os.File
	offset, size int64
}

func (s *snapshot) Read(into []byte) (int, error) {
	if s.offset >= s.size {
		return 0, io.EOF
	}
	count, err := s.file.ReadAt(into[:min(int64(len(into)), s.size-s.offset)], s.offset)
	s.offset += int64(count)
	if errors.Is(err, io.EOF) {
		err = fmt.Errorf("%s shrank from %d bytes during the run: %w", s.file.Name(), s.size, io.ErrUnexpectedEOF)
	}
	return count, err
}
