package file

import (
	"runtime"
	"slices"
	"sync"

	"github.com/dfgen/dfgen/connectors/file/internal/parquet"
)

// readerShelf holds the few readers that were last put down. Splits that wait
// therefore hold no pages, however many they are, and those that start reuse buffers.
type readerShelf[T any] struct {
	mu      sync.Mutex
	readers []shelved[T] // oldest first
}

type shelved[T any] struct {
	file   *parquetFile[T]
	owner  *ParquetSplit[T] // whose place the reader is at, if anyone's
	reader *parquet.Reader[T]
}

func (h *readerShelf[T]) put(spare shelved[T]) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.readers = append(h.readers, spare); len(h.readers) > runtime.GOMAXPROCS(0)+1 {
		h.readers[0].reader.Stop()
		h.readers = slices.Delete(h.readers, 0, 1)
	}
}

// disown stops the reader that a split put down, if it is still here.
func (h *readerShelf[T]) disown(s *ParquetSplit[T]) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for i := range h.readers {
		if spare := &h.readers[i]; spare.owner == s {
			spare.owner = nil
			spare.reader.Stop()
		}
	}
}

// take gives a split its own reader back, or else any for its file.
func (h *readerShelf[T]) take(s *ParquetSplit[T]) (_ *parquet.Reader[T], own bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	place := slices.IndexFunc(h.readers, func(r shelved[T]) bool { return r.owner == s })
	if own = place >= 0; !own {
		crowded := len(h.readers) > runtime.GOMAXPROCS(0)
		place = slices.IndexFunc(h.readers, func(r shelved[T]) bool { return r.file == s.file && (r.owner == nil || crowded) })
	}
	if place < 0 {
		return s.file.NewReader(), false
	}
	reader := h.readers[place].reader
	h.readers = slices.Delete(h.readers, place, place+1)
	return reader, own
}
