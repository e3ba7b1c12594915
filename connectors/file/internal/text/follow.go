package text

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	// lastLineWait is how long a renamed file's unfinished line may take to be finished.
	lastLineWait = time.Second
	// stragglerWait is how long a renamed file is watched after its last write: some
	// of a server's processes may go on writing to it.
	stragglerWait = 10 * time.Minute
	// searchWait spaces the searches of the folder while a log has no next file.
	searchWait = 100 * time.Millisecond
)

var errGone = errors.New("neither the file nor a rotated one beside it has the text that was being read; put that file back")

// follower reads a log for ever, through its rotations.
type follower struct {
	path              string
	current, previous *logFile
	modified          time.Time // the log's files from before this are older than current
	truncated         bool      // current was emptied, and its copy is yet to be found
	copied            bool      // current is such a copy, so its last line ends in the next file
	heard, searched   time.Time // when previous last grew, and the folder was last searched
	wait              backoff
}

func (f *File) inspectLog() error {
	log, err := openLogFile(f.Path)
	if err != nil {
		return err
	}
	defer log.close()
	if log.unpacked != nil || f.options.Encoding != nil || slices.Contains(utf16Marks, string(log.head[:min(2, len(log.head))])) {
		return fmt.Errorf("%s is compressed or is not UTF-8, so it cannot be followed; read it without file.Follow", f.Path)
	}
	f.info, f.Size, f.head = log.info, log.info.Size(), digestOf(log.head)
	return nil
}

// openLog finds the files that a cursor is in, under whatever names they have now.
func openLog(file *File, from Cursor) (*follower, error) {
	f := &follower{path: file.Path, modified: time.Unix(0, from.Modified), heard: time.Now()}
	for attempts := 100; ; attempts-- {
		err := f.resume(from)
		if !errors.Is(err, errRotating) || attempts == 0 {
			return f, err
		}
		_ = f.close() // it cannot fail
		time.Sleep(time.Millisecond)
	}
}

func (f *follower) resume(from Cursor) error {
	live, err := openLogFile(f.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	at := from.Current
	f.copied = live != nil && at.Inode != 0 && at.Inode == live.inode
	fits := live != nil && live.startsAs(at.Head) && live.seek(at)
	// A new file that fits may have only its header in common with the old.
	if !fits || !f.copied {
		err = f.resumeRotated(at)
	}
	if fits && (f.copied || errors.Is(err, errGone)) {
		f.current, f.copied, live, err = live, false, nil, nil
	}
	if live.close(); err != nil {
		return err
	}
	if from.Previous.Head.Length == 0 {
		return nil
	}
	found, err := trace(f.path, from.Previous.Head, f.modified)
	if found.same != nil && found.same.seek(from.Previous) {
		f.previous, found.same = found.same, nil
	}
	found.close()
	return err
}

func (f *follower) resumeRotated(at place) error {
	found, err := trace(f.path, at.Head, f.modified)
	switch {
	case err != nil:
		return err
	case at.Head.Length == 0: // the log was empty
		f.current, f.copied = found.next, false
		return nil
	case found.same == nil || !found.same.seek(at):
		found.close()
		return fmt.Errorf("%s: %w", f.path, errGone)
	}
	found.next.close()
	if f.current = found.same; f.copied {
		f.current.inode = at.Inode
	}
	return nil
}

func (f *follower) read() (block, error) {
	next, err := f.readPrevious()
	if errors.Is(err, errCaughtUp) && (f.previous == nil || len(f.previous.lines.pending) == 0) {
		next, err = f.readCurrent()
	}
	if errors.Is(err, errCaughtUp) || errors.Is(err, errRotating) {
		return f.wait.longer(), nil
	}
	f.wait = 0
	return next, err
}

func (f *follower) readPrevious() (block, error) {
	old := f.previous
	if old == nil {
		return block{}, errCaughtUp
	}
	before := old.offset
	next, err := old.read()
	if old.offset > before {
		f.heard = time.Now()
	}
	quiet, unfinished := time.Since(f.heard), len(old.lines.pending) > 0
	if errors.Is(err, errTruncated) || errors.Is(err, errCaughtUp) && (quiet > stragglerWait || unfinished && quiet > lastLineWait) {
		if err = errCaughtUp; unfinished {
			old.lines.text = strings.NewReader("") // at its end, the line gets its line feed
			next, err = old.read()
		}
		old.close()
		f.previous = nil
	}
	next.log.previous, next.log.other = true, f.current.given
	return next, err
}

func (f *follower) readCurrent() (next block, err error) {
	if f.current != nil && !f.truncated {
		if next, err = f.current.read(); f.previous != nil {
			next.log.other = f.previous.given
		}
		if f.truncated = errors.Is(err, errTruncated); !f.truncated && (!errors.Is(err, errCaughtUp) || f.isLive()) {
			return next, err
		}
	}
	if time.Since(f.searched) < searchWait {
		return block{}, errCaughtUp
	}
	if err := f.rotate(); err != nil {
		f.searched = time.Now()
		return block{}, err
	}
	return f.read()
}

// isLive reports whether the current file still has the log's name.
func (f *follower) isLive() bool {
	info, err := os.Stat(f.path)
	return err == nil && os.SameFile(info, f.current.info)
}

// rotate moves on from a file that was renamed and has been read, or that was truncated.
func (f *follower) rotate() error {
	old := f.current
	var head digest
	if old != nil {
		head = digestOf(old.head)
		// Copying or compressing may have made it look newer than it is.
		if written := old.info.ModTime(); !f.copied && old.unpacked == nil && written.After(f.modified) {
			f.modified = written
		}
	}
	found, err := trace(f.path, head, f.modified)
	defer func() { found.close() }()
	switch {
	case err != nil:
		return err
	case f.truncated && found.same != nil && found.same.seek(place{Offset: old.offset, Tail: digestOf(old.tail)}):
		// What was not read before the truncation is in the copy.
		f.current, found.same = found.same, old
		f.current.lines, f.current.given, f.current.floor, f.current.inode = old.lines, old.given, old.floor, old.inode
		f.current.lines.text = f.current
		f.truncated, f.copied = false, true
		return nil
	case found.next == nil:
		return errCaughtUp
	case f.truncated || f.copied:
		found.next.lines.pending = slices.Clone(old.lines.pending)
		found.next.lines.offset = -int64(len(old.lines.pending))
		old.close()
		old = nil
	}
	f.previous.close()
	f.current, found.next, f.previous = found.next, nil, old
	f.truncated, f.copied, f.heard = false, false, time.Now()
	return nil
}

func (f *follower) close() error {
	f.current.close()
	f.previous.close()
	f.current, f.previous = nil, nil
	return nil
}
