package text

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

// turnBlocks is how many blocks a live file gives before others have their turn.
const turnBlocks = 16

// Reader reads the records that start in one part of a file.
type Reader struct {
	// Text is whole lines, each with its line feed. The caller moves Next past each record that it takes.
	Text string
	Next int

	block      block // Text, and any lines after it that are another part's
	file       *File
	part       int
	split      bool   // a worker calls it
	first      func() // see [Reader.First]
	start, end int64
	source     blockSource
	blocks     int
	saved      Cursor // where the reader was before Text, or before held

	held     []byte // the lines so far of a record that goes on past a block
	heldLine int64
}

// Line takes the next line of Text, without its line feed, if there is one.
func (r *Reader) Line() (line string, found bool) {
	rest := r.Text[r.Next:]
	length := strings.IndexByte(rest, '\n')
	r.Next += length + 1
	return rest[:max(length, 0)], length >= 0
}

// Fill replaces Text, which must have been taken or held. If that leaves it empty,
// Fill says when to ask again, or gives an error: io.EOF at the end.
func (r *Reader) Fill() (wait time.Duration, err error) {
	r.saved = r.Cursor()
	r.block, r.Text, r.Next = r.block.after(len(r.Text)), "", 0
	if r.saved.State == ended {
		return 0, io.EOF
	}
	if r.block.text == "" && (r.Holding() || r.saved.Current.Offset < r.end) {
		if r.block, err = r.read(); r.block.wait > 0 {
			return r.block.wait, nil
		}
	}
	switch {
	case errors.Is(err, errLongLine):
		return 0, r.errorAt(r.block.line, fmt.Errorf("the line is longer than the limit of %d MiB", MaxLineBytes>>20))
	case err != nil && !errors.Is(err, io.EOF):
		return 0, err
	}
	if r.Text = r.block.text; !r.Holding() {
		r.dropOthersLines()
	}
	if r.Text == "" {
		r.saved.State = ended
		return 0, io.EOF
	}
	return 0, nil
}

// Prefetch has a reader of a file in a bucket, which has not been filled, start to download.
func (r *Reader) Prefetch(all bool) {
	if r.file.Remote() && r.source == nil && r.saved.State != ended {
		var inner *stored
		inner, r.source = r.open()
		inner.raw.Prefetch(all)
	}
}

func (r *Reader) read() (_ block, err error) {
	switch {
	case r.source != nil:
	case r.file.piped():
		r.source = startStream(r.file)
	case r.file.options.Follow:
		r.source, err = openLog(r.file, r.saved)
	default:
		_, r.source = r.open()
	}
	if err != nil {
		return block{}, err
	}
	// The runtime stays with a split that has a size until it rests, and a live one might never.
	if r.blocks++; r.file.Live() && r.blocks%turnBlocks == 0 {
		return block{wait: time.Nanosecond}, nil
	}
	return r.source.read()
}

func (r *Reader) dropOthersLines() {
	switch room := r.end - max(r.block.offset, 0); {
	case room <= int64(r.Next):
		r.Text = r.Text[:r.Next]
	case room < int64(len(r.Text)):
		r.Text = r.Text[:int(room)+strings.IndexByte(r.Text[room-1:], '\n')]
	}
}

// Hold sets aside the rest of Text, as part of a record that goes on. Until Release,
// the cursor stays before that record, and Fill reads past the part's end.
func (r *Reader) Hold(hintIfTooLong string) error {
	if !r.Holding() {
		r.saved, r.heldLine = r.Cursor(), r.block.after(r.Next).line
	}
	r.held, r.Next = append(r.held, r.Text[r.Next:]...), len(r.Text)
	if len(r.held) > MaxLineBytes {
		return r.HeldError(fmt.Errorf("the record is longer than the limit of %d MiB; %s", MaxLineBytes>>20, hintIfTooLong))
	}
	return nil
}

// Holding reports whether a record has been begun with Hold.
func (r *Reader) Holding() bool { return r.held != nil }

// Release gives the held record, which ends so far into Text.
func (r *Reader) Release(length int) string {
	record := string(append(r.held, r.Text[:length]...))
	if r.held, r.Next = nil, length; r.Text != "" {
		r.saved = r.cursorAtNext()
	}
	r.dropOthersLines()
	return record
}

// Error puts FILE:LINE before an error in the record that starts so far into Text.
func (r *Reader) Error(start int, err error) error { return r.errorAt(r.block.after(start).line, err) }

// HeldError is Error for the record that was last held.
func (r *Reader) HeldError(err error) error { return r.errorAt(r.heldLine, err) }

func (r *Reader) errorAt(line int64, err error) error {
	before, countErr := r.file.linesBefore(r.part)
	if countErr != nil {
		return fmt.Errorf("%s: %w (its line cannot be told: %w)", r.file.Path, err, countErr)
	}
	path := r.file.Path
	if r.block.log.path != "" {
		path = r.block.log.path
	}
	return fmt.Errorf("%s:%d: %w", path, before+line+1, err)
}

// StartsLog reports whether Text is the start of one of a followed log's files.
func (r *Reader) StartsLog() bool { return r.file.options.Follow && r.block.line == 0 }

// Name identifies the part among those of an input.
func (r *Reader) Name() string { return fmt.Sprintf("%s@%d", r.file.Path, r.start) }

// Size gives the part's length on disk, or zero if that is not known.
func (r *Reader) Size() int64 {
	if r.file.Live() {
		return 0
	}
	return min(r.end, r.file.Size) - r.start
}

// Consumed gives how much of Size has been read. In a compressed file that is a buffer ahead.
func (r *Reader) Consumed() int64 {
	cursor := r.Cursor()
	if cursor.State == ended {
		return r.Size()
	}
	if !r.file.whole {
		return min(cursor.Current.Offset-r.start, r.Size())
	}
	switch s := r.source.(type) {
	case *stored:
		return s.offset
	case *remote:
		return s.offset
	}
	return 0
}

// Close closes what is open, and keeps the cursor.
func (r *Reader) Close() error {
	source := r.source
	r.saved = r.Cursor()
	r.Text, r.Next, r.block, r.source, r.held = "", 0, block{}, nil, nil
	if source == nil {
		return nil
	}
	return source.close()
}
