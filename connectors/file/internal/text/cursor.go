package text

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
)

const cursorVersion = 1

type state uint8

const (
	unread state = iota // the offset need not be a line's start
	reading
	ended
)

// Cursor is a reader's position. It is saved field by field, in little-endian order.
type Cursor struct {
	Version uint8
	State   state
	Follow  bool
	// Size and Modified tell whether a file is still the same. In a bucket, Modified is its Version.
	Size, Modified int64
	// Previous is in the file that a followed log was before it was last renamed.
	Current, Previous place
}

// place is a position in a file's decoded text.
type place struct {
	Offset, Line int64
	// A log's file is known by its first bytes, and by the last before the offset.
	Head, Tail digest
	Inode      uint64
}

type digest struct{ Length, Sum uint32 }

func digestOf(text []byte) digest { return digest{uint32(len(text)), crc32.ChecksumIEEE(text)} }

// Cursor gives the position after the last record that was taken.
func (r *Reader) Cursor() Cursor {
	if r.Next == 0 || r.Holding() {
		return r.saved
	}
	return r.cursorAtNext()
}

func (r *Reader) cursorAtNext() Cursor {
	cursor := r.saved
	cursor.State, cursor.Current = reading, r.block.placeAt(r.Next)
	if log := r.block.log; cursor.Follow {
		if cursor.Previous = log.other; log.previous {
			cursor.Current, cursor.Previous = cursor.Previous, cursor.Current
		}
	}
	return cursor
}

func (b block) placeAt(length int) place {
	rest := b.after(length)
	at := place{Offset: rest.offset, Line: rest.line}
	if b.log.path != "" {
		own := min(int64(length), rest.offset-b.log.floor, markBytes)
		at.Head, at.Inode, at.Tail = b.log.head, b.log.inode, digestOf([]byte(b.text[length-int(own):length]))
	}
	return at
}

// Begun reports whether the reader is known to be at a record's start.
func (r *Reader) Begun() bool { return r.Cursor().State != unread }

// Seek moves a reader that has not been filled to another's cursor.
func (r *Reader) Seek(to Cursor) { r.saved = to }

// Save encodes the cursor.
func (r *Reader) Save() ([]byte, error) {
	if r.file.piped() {
		return nil, fmt.Errorf("%s is a pipe, a device or standard input, which cannot be read again after a crash; read a file, or run without checkpoints", r.file.Path)
	}
	return r.Cursor().Encode()
}

// Encode gives what [Reader.Restore] takes.
func (c Cursor) Encode() ([]byte, error) { return binary.Append(nil, binary.LittleEndian, c) }

// Restore moves a reader that has not been filled to a saved cursor, and gives what follows that in data.
func (r *Reader) Restore(data []byte) (rest []byte, err error) {
	var to Cursor
	length, err := binary.Decode(data, binary.LittleEndian, &to)
	switch now := r.saved; {
	case err != nil || to.Version != cursorVersion || to.State > ended:
		err = fmt.Errorf("the cursor saved for %s is damaged or of another version; run the program that saved it", r.file.Path)
	case to.Follow != now.Follow || r.file.piped():
		err = fmt.Errorf("%s was read in another way when its cursor was saved; set file.Follow as it was then", r.file.Path)
	case to.Follow:
		r.source, err = openLog(r.file, to)
	case to.Size != now.Size || to.Modified != now.Modified:
		err = fmt.Errorf("%s has changed, in size or in %s, since its cursor was saved; put back the file as it was", r.file.Path, r.file.stampName())
	}
	if err != nil {
		return nil, fmt.Errorf("%w, or remove the checkpoints to start afresh", err)
	}
	r.saved = to
	return data[length:], nil
}

func (f *File) stampName() string {
	if f.Remote() {
		return "ETag"
	}
	return "modification time"
}
