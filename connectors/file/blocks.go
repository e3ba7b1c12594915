package file

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"
	"unsafe"
)

// blockBytes is how much is read at once: enough to hide the system call, and
// little enough to be in the cache still when the lines are used.
const blockBytes = 64 << 10

// block is a run of whole lines, each ending in a line feed.
type block struct {
	text   string
	offset int64
	wait   time.Duration // if there is no text yet, when to ask again
}

// blockSource gives a split's blocks, and then io.EOF.
type blockSource interface {
	read() (block, error)
	close() error
}

// cutter cuts text into blocks.
type cutter struct {
	path    string
	text    io.Reader
	offset  int64 // of pending
	end     int64 // a line that starts here or later is another split's
	midLine bool  // what comes before the first line feed is another split's
	// pending is read and not yet given out. Blocks are views of the same array,
	// so it is only ever appended to.
	pending []byte
}

func (c *cutter) read() (block, error) {
	for c.offset < c.end {
		searched := len(c.pending)
		if err := c.fill(); err != nil {
			return block{}, err
		}
		first := bytes.IndexByte(c.pending[searched:], '\n')
		switch {
		case first < 0 && c.midLine:
			c.take(len(c.pending))
			continue
		case first < 0 && len(c.pending) > MaxLineBytes, first >= 0 && searched+first > MaxLineBytes:
			return block{}, fmt.Errorf("%s:%d: the line at this byte offset is longer than the limit of %d MiB",
				c.path, c.offset, MaxLineBytes>>20)
		case first < 0:
			continue
		case c.midLine:
			c.take(first + 1)
			c.midLine = false
		}
		if length := c.ownLines(); length > 0 {
			return c.take(length), nil
		}
	}
	return block{}, io.EOF
}

// fill adds to pending, and supplies the line feed that a last line may lack.
func (c *cutter) fill() error {
	kept := len(c.pending)
	if kept == cap(c.pending) {
		size := min(max(blockBytes, 2*kept), MaxLineBytes+blockBytes)
		c.pending = append(make([]byte, 0, size), c.pending...)
	}
	count, err := c.text.Read(c.pending[kept:cap(c.pending)])
	c.pending = c.pending[:kept+count]
	switch {
	case !errors.Is(err, io.EOF):
		return err
	case len(c.pending) == 0:
		return io.EOF
	case count == 0:
		c.pending = append(c.pending, '\n')
	}
	return nil
}

// ownLines measures the whole lines in pending that start before the end.
func (c *cutter) ownLines() int {
	length := bytes.LastIndexByte(c.pending, '\n') + 1
	switch room := c.end - c.offset; {
	case room <= 0:
		return 0
	case room < int64(length):
		return int(room) + bytes.IndexByte(c.pending[room-1:], '\n')
	}
	return length
}

func (c *cutter) take(length int) block {
	taken := block{text: unsafe.String(unsafe.SliceData(c.pending), length), offset: c.offset}
	c.pending, c.offset = c.pending[length:], c.offset+int64(length)
	return taken
}
