package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"
)

// markBytes is how much of a log's start, and of what was last read, identifies it.
const markBytes = 1 << 10

var (
	errCaughtUp  = errors.New("there is no more text yet")
	errTruncated = errors.New("the file no longer has the text that was read")
)

// logBlock is what a block of a followed log needs for a cursor.
type logBlock struct {
	path     string
	head     digest
	inode    uint64
	floor    int64 // text before this offset is from the file before
	previous bool  // it is from the previous file, and not the current
	other    place // how far the other of those two has been read
}

// logFile is one of the files that a log has been. It may still grow, or be emptied.
type logFile struct {
	path     string
	file     *os.File
	info     fs.FileInfo
	inode    uint64    // for a copy, of its original
	unpacked io.Reader // if it is compressed

	offset     int64 // of the next read
	head, tail []byte
	floor      int64 // where its text starts
	lines      cutter
	given      place // the end of the last block
}

func openLogFile(path string) (*logFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	l := &logFile{path: path, file: file}
	if l.info, err = file.Stat(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	if isPacked(l.fromStart()) {
		l.unpacked = strings.NewReader("")
	}
	l.head, l.inode = l.bytesAt(0, markBytes), inodeOf(l.info)
	l.lines.text = l
	l.seek(place{Head: digestOf(l.head), Inode: l.inode})
	return l, nil
}

func (l *logFile) fromStart() *bufio.Reader {
	return bufio.NewReader(io.NewSectionReader(l.file, 0, math.MaxInt64))
}

// bytesAt gives what can be read of a range, and leaves a compressed file just after it.
func (l *logFile) bytesAt(offset, length int64) []byte {
	var text io.Reader = io.NewSectionReader(l.file, offset, length)
	if l.unpacked != nil {
		var err error
		if text, err = unpack(l.path, l.fromStart()); err != nil {
			return nil
		}
		l.unpacked = text
		if _, err := io.CopyN(io.Discard, text, offset); err != nil {
			return nil
		}
	}
	found := make([]byte, length)
	count, _ := io.ReadFull(text, found) // what is short matches nothing
	return found[:count]
}

func (l *logFile) startsAs(head digest) bool {
	return head.Length > 0 && int(head.Length) <= len(l.head) && digestOf(l.head[:head.Length]) == head
}

// seek goes to a place, and reports whether the text before it is what was read there.
func (l *logFile) seek(to place) bool {
	length := min(int64(to.Tail.Length), markBytes)
	l.tail = l.bytesAt(to.Offset-length, length)
	l.offset, l.lines.offset, l.lines.line, l.given = to.Offset, to.Offset, to.Line, to
	return digestOf(l.tail) == to.Tail
}

// Read never gives io.EOF, so a half-written line waits for its end.
func (l *logFile) Read(into []byte) (count int, err error) {
	if l.unpacked != nil {
		count, err = l.unpacked.Read(into)
	} else if count, err = l.file.ReadAt(into, l.offset); (err == nil || errors.Is(err, io.EOF)) && !l.intact() {
		return 0, errTruncated
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return 0, err
	case count == 0:
		return 0, errCaughtUp
	}
	text := into[:count]
	if known := int64(len(l.head)) - l.offset; known >= 0 && known < int64(count) && len(l.head) < markBytes {
		l.head = append(l.head, text[known:min(int64(count), markBytes-l.offset)]...)
	}
	l.tail = append(l.tail, text[max(count-markBytes, 0):]...)
	l.tail = l.tail[max(len(l.tail)-markBytes, 0):]
	if l.offset == l.floor {
		// A writer that does not append leaves zeros where a truncated file's text was.
		text = bytes.TrimPrefix(bytes.TrimLeft(text, "\x00"), []byte(utf8Mark))
		l.floor += int64(count - len(text))
		l.lines.offset += int64(count - len(text))
		copy(into, text)
	}
	l.offset += int64(count)
	return len(text), nil
}

// intact goes by content, because a truncated file may have outgrown its old size since it was last read.
func (l *logFile) intact() bool {
	length := int64(len(l.tail))
	return bytes.Equal(l.bytesAt(l.offset-length, length), l.tail) && bytes.Equal(l.bytesAt(0, int64(len(l.head))), l.head)
}

func (l *logFile) read() (block, error) {
	next, err := l.lines.read()
	next.log = logBlock{path: l.path, head: digestOf(l.head), inode: l.inode, floor: l.floor}
	if err == nil {
		l.given = next.placeAt(len(next.text))
	}
	return next, err
}

// close can lose nothing, as nothing was written.
func (l *logFile) close() {
	if l != nil {
		_ = l.file.Close()
	}
}
