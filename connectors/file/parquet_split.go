package file

import (
	"encoding/binary"
	"fmt"

	"github.com/dfgen/dfgen/connectors/file/internal/parquet"
	"github.com/dfgen/dfgen/connectors/internal/storage"
	"github.com/dfgen/dfgen/runtime/flow"
)

// parquetBatch is how many records are decoded at once, so that they stay in the cache.
const parquetBatch = 256

// ParquetSplit is the body that reads one row group.
type ParquetSplit[T any] struct {
	records []T // up to the next bad one
	next    int
	decoded []T // of which records is the start
	failed  map[int]error
	before  int64 // rows of the group before decoded; with next, the split's cursor

	file   *parquetFile[T]
	group  int
	first  int64 // rows of the file before the group
	reader *parquet.Reader[T]
	shelf  *readerShelf[T]
	errand *parquetErrand[T]
}

// parquetRows is a batch, with the reader that is now after it.
type parquetRows[T any] struct {
	reader  *parquet.Reader[T]
	decoded []T
	failed  map[int]error
	err     error
}

// parquetErrand decodes a file in a bucket. While it is pending, the split's reader is its own.
type parquetErrand[T any] struct {
	storage.Errand
	got parquetRows[T]
}

// Next gives the group's next row.
func (s *ParquetSplit[T]) Next(c *flow.Control) T {
	if next := s.next; next < len(s.records) {
		s.next++
		return s.records[next]
	}
	return s.slowly(c)
}

// slowly gives a bad row, or a batch's first.
func (s *ParquetSplit[T]) slowly(c *flow.Control) (record T) {
	if s.next == len(s.decoded) && !s.refill(c) {
		return record
	}
	if err := s.failed[s.next]; err != nil {
		c.Reject(fmt.Errorf("%s: row %d: %w", s.file.Path, s.first+s.row()+1, err))
	}
	record = s.decoded[s.next]
	s.next++
	end := len(s.decoded)
	if s.failed != nil {
		for end = s.next; end < len(s.decoded) && s.failed[end] == nil; {
			end++
		}
	}
	s.records = s.decoded[:end]
	if s.row() == 1 {
		// With event time, every split gives one record and then waits for its turn.
		s.shelf.put(shelved[T]{s.file, s, s.reader})
		s.seek(1)
		s.reader = nil
	}
	return record
}

// refill decodes the next batch, or tells the control why not.
func (s *ParquetSplit[T]) refill(c *flow.Control) bool {
	if s.seek(s.row()); s.before == s.file.Groups[s.group].Rows {
		c.Stop()
		return false
	}
	got, ready := s.fetch()
	if !ready {
		pause(c, storage.Recheck, true)
		return false
	}
	if s.reader, s.decoded, s.failed = got.reader, got.decoded, got.failed; got.err != nil {
		c.Fail(fmt.Errorf("%s: row group %d: %w", s.file.Path, s.group+1, got.err))
	}
	return got.err == nil
}

func (s *ParquetSplit[T]) fetch() (got parquetRows[T], ready bool) {
	if !s.file.Remote() {
		return s.decode(s.reader, s.before), true
	}
	if s.errand == nil {
		s.errand = new(parquetErrand[T])
	}
	e, reader, before := s.errand, s.reader, s.before
	if ready = e.Do(s.file.Backlog, func() { e.got = s.decode(reader, before) }); ready {
		got, e.got = e.got, got
	}
	return got, ready
}

func (s *ParquetSplit[T]) downloading() bool { return s.errand != nil && s.errand.Pending() }

func (s *ParquetSplit[T]) row() int64 { return s.before + int64(s.next) }

func (s *ParquetSplit[T]) seek(row int64) {
	s.before, s.next, s.records, s.decoded, s.failed = row, 0, nil, nil, nil
}

// decode changes nothing in the split, which may be closed and used again meanwhile. The reader may be nil.
func (s *ParquetSplit[T]) decode(reader *parquet.Reader[T], before int64) (got parquetRows[T]) {
	if got.reader = reader; reader == nil {
		if got.reader, got.err = s.open(before); got.err != nil {
			return got
		}
	}
	count := min(parquetBatch, s.file.Groups[s.group].Rows-before)
	if before == 0 {
		count = 1
	}
	got.decoded, got.failed, got.err = got.reader.Read(int(count))
	return got
}

func (s *ParquetSplit[T]) open(before int64) (*parquet.Reader[T], error) {
	reader, inPlace := s.shelf.take(s)
	if inPlace {
		return reader, nil
	}
	err := reader.Start(s.group)
	for skip := before; skip > 0 && err == nil; skip -= parquetBatch {
		_, _, err = reader.Read(int(min(skip, parquetBatch)))
	}
	return reader, err
}

// Prefetch starts to download a row group of a file in a bucket.
func (s *ParquetSplit[T]) Prefetch(all bool) {
	if !s.file.Remote() || s.downloading() || s.reader != nil || s.row() > 0 {
		return
	}
	var err error
	if s.reader, err = s.open(0); err != nil {
		_ = s.Close() // Next meets the error again
	} else if all {
		s.reader.Prefetch()
	}
}

// Size gives the number of bytes that the split reads.
func (s *ParquetSplit[T]) Size() int64 { return s.file.Groups[s.group].Bytes }

// Consumed gives the share of those that belongs to the rows that have been read.
func (s *ParquetSplit[T]) Consumed() int64 {
	return int64(float64(s.Size()) * float64(s.row()) / float64(max(s.file.Groups[s.group].Rows, 1)))
}

// Close lets another split have this one's buffers.
func (s *ParquetSplit[T]) Close() error {
	if e := s.errand; s.downloading() {
		e.Then(func() {
			if e.got.reader != nil {
				e.got.reader.Stop()
			}
		})
	} else if s.reader != nil {
		s.reader.Stop()
		s.shelf.put(shelved[T]{s.file, nil, s.reader})
	}
	s.shelf.disown(s)
	s.seek(s.row())
	s.reader, s.errand = nil, nil
	return nil
}

// Name tells the split from the input's others, in every run.
func (s *ParquetSplit[T]) Name() string {
	return fmt.Sprintf("%s, row group %d", s.file.Path, s.group+1)
}

type parquetCursor struct {
	Version     uint8
	Fingerprint uint64
	Row         int64
}

const parquetCursorVersion = 1

// MarshalBinary saves how many rows the split has given.
func (s *ParquetSplit[T]) MarshalBinary() ([]byte, error) {
	return binary.Append(nil, binary.BigEndian, parquetCursor{parquetCursorVersion, s.file.Fingerprint, s.row()})
}

// UnmarshalBinary moves a split that has given no row to a saved place.
func (s *ParquetSplit[T]) UnmarshalBinary(saved []byte) error {
	var at parquetCursor
	if size, err := binary.Decode(saved, binary.BigEndian, &at); err != nil || size != len(saved) || at.Version != parquetCursorVersion {
		return fmt.Errorf("%s: the checkpoint was saved by another kind of input, or by a newer dfgen", s.file.Path)
	}
	if at.Row < 0 || at.Row > s.file.Groups[s.group].Rows || at.Row > 0 && at.Fingerprint != s.file.Fingerprint {
		return fmt.Errorf("%s has changed since the checkpoint; put the earlier file back, or start again without the checkpoints", s.file.Path)
	}
	s.seek(at.Row)
	return nil
}
