package text

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"time"
	"unsafe"
)

const (
	// blockBytes is how much is read at once: enough to hide the system call, and
	// little enough to be in the cache still when the lines are used.
	blockBytes = 64 << 10
	// firstBlockBytes is small because event time asks every split for one record,
	// and may then leave it waiting for most of the run.
	firstBlockBytes = 1 << 10
)

// block is a run of whole lines, each ending in a line feed.
type block struct {
	text   string
	offset int64
	line   int64         // how many of the part's lines come before it
	wait   time.Duration // if there is no text yet, when to ask again
	log    logBlock
}

// after gives what is left of a block without its first bytes.
func (b block) after(length int) block {
	b.line += int64(strings.Count(b.text[:length], "\n"))
	b.text, b.offset = b.text[length:], b.offset+int64(length)
	return b
}

// blockSource gives blocks, and then io.EOF.
type blockSource interface {
	read() (block, error)
	close() error
}

var errLongLine = errors.New("the line is too long")

// cutter cuts text into blocks.
type cutter struct {
	text         io.Reader
	offset, line int64 // of pending
	// skipBefore, if not zero, says that what comes before the first line feed is
	// another part's, and that no line of this one starts at or after that offset.
	skipBefore int64
	// pending is read and not yet given out. Blocks are views of the same array, so
	// it is only ever appended to, unless they are borrowed.
	pending []byte
	borrow  bool
	array   []byte
}

func (c *cutter) read() (block, error) {
	for c.skipBefore == 0 || c.offset < c.skipBefore {
		searched := len(c.pending)
		if err := c.fill(); err != nil {
			return block{}, err
		}
		first := bytes.IndexByte(c.pending[searched:], '\n')
		switch {
		case first < 0 && c.skipBefore > 0:
			c.drop(len(c.pending))
			continue
		case first < 0 && len(c.pending) > MaxLineBytes, first >= 0 && searched+first > MaxLineBytes:
			return block{line: c.line}, errLongLine
		case first < 0:
			continue
		case c.skipBefore > 0:
			if c.drop(first + 1); c.offset >= c.skipBefore {
				return block{}, io.EOF
			}
			c.skipBefore = 0
		}
		if length := bytes.LastIndexByte(c.pending, '\n') + 1; length > 0 {
			return c.take(length), nil
		}
	}
	return block{}, io.EOF
}

// fill adds to pending, and supplies the line feed that a last line may lack.
func (c *cutter) fill() error {
	kept := len(c.pending)
	if kept == cap(c.pending) {
		size := min(max(firstBlockBytes, min(4*len(c.array), blockBytes), 2*kept), MaxLineBytes+blockBytes)
		if !c.borrow || size != len(c.array) {
			c.array = make([]byte, size)
		}
		c.pending = c.array[:copy(c.array, c.pending)]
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

func (c *cutter) take(length int) block {
	taken := block{text: unsafe.String(unsafe.SliceData(c.pending), length), offset: c.offset, line: c.line}
	c.line += int64(strings.Count(taken.text, "\n"))
	c.drop(length)
	return taken
}

func (c *cutter) drop(length int) {
	c.pending, c.offset = c.pending[length:], c.offset+int64(length)
}
