package files

import (
	"context"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/dfgen/dfgen/connectors/blob/internal/remote"
	"github.com/dfgen/dfgen/connectors/internal/storage"
)

const (
	// A stream can always have one small chunk. Once it has given half as much, it is taken
	// to be read to its end, and keeps a window of large chunks on their way. Those
	// are aligned, since servers keep an object in pieces and may read all of each one touched.
	smallChunk, largeChunk = 256 << 10, 8 << 20
	window                 = 3 * largeChunk
	// slack after the expected end is for the rest of the last line.
	slack = 8 << 10

	// An input's chunks take at most this much memory, but for each stream's one.
	budgetPerCore, mostBudget = 2 * window, 512 << 20
	// mostResting streams keep their chunks.
	mostResting = 64
)

// downloads is what the streams of one input share in one run.
type downloads struct {
	ctx     context.Context
	remote  remote.Bucket
	budget  int64
	held    atomic.Int64 // bytes in chunks
	resting atomic.Int64
}

func newDownloads(ctx context.Context, bucket remote.Bucket) *downloads {
	return &downloads{ctx: ctx, remote: bucket, budget: min(budgetPerCore*int64(runtime.GOMAXPROCS(0)), mostBudget)}
}

// chunk is the bytes of one request.
type chunk struct {
	buffer []byte
	unread []byte
	cancel context.CancelFunc
	done   chan struct{}
	err    error
}

var largeBuffers = sync.Pool{New: func() any { return new([largeChunk + 2*slack]byte) }}

// stream reads an object in chunks, several of which may be on their way.
type stream struct {
	*object
	offset   int64 // of the next Read
	asked    int64 // where the last chunk ends
	expected int64 // where reading is likely to end
	given    int64
	chunks   []*chunk
	rests    bool
	err      error
}

func (o *object) open(start, end int64) storage.Stream {
	return &stream{object: o, offset: start, asked: start, expected: min(min(end, o.size)+slack, o.size)}
}

// ask starts the next chunk, unless that would take the input's memory past a limit.
func (s *stream) ask(size, limit int64) bool {
	if size == largeChunk {
		size += slack - (s.asked+slack)%largeChunk
	}
	if left := s.expected - s.asked; left <= size+slack {
		size = left
	}
	if size <= 0 {
		return false
	}
	if s.held.Add(size) > limit {
		s.held.Add(-size)
		return false
	}
	ctx, cancel := context.WithCancel(s.ctx)
	c, offset := &chunk{cancel: cancel, done: make(chan struct{})}, s.asked
	if size > largeChunk/2 {
		c.buffer = largeBuffers.Get().(*[largeChunk + 2*slack]byte)[:size]
	} else {
		c.buffer = make([]byte, size)
	}
	c.unread, s.chunks, s.asked = c.buffer, append(s.chunks, c), s.asked+size
	go func() {
		defer close(c.done)
		c.err = s.readAt(ctx, c.buffer, offset)
	}()
	return true
}

// Prefetch leaves half the budget to the streams that are being read.
func (s *stream) Prefetch(all bool) {
	if all && s.asked-s.offset <= smallChunk {
		s.ask(largeChunk, s.budget/2)
	} else if len(s.chunks) == 0 {
		s.ask(smallChunk, s.budget/2)
	}
}

func (s *stream) Read(into []byte) (int, error) {
	if s.wake(); s.err != nil {
		return 0, s.err
	} else if s.offset >= s.size {
		return 0, io.EOF
	}
	if s.offset >= s.expected { // a long last line
		s.expected = min(s.offset+4*smallChunk, s.size)
	}
	for s.given >= smallChunk/2 && s.asked-s.offset <= window-largeChunk+slack && s.ask(largeChunk, s.budget) {
	}
	if len(s.chunks) == 0 {
		s.ask(smallChunk, 1<<62)
	}
	c := s.chunks[0]
	if <-c.done; c.err != nil {
		s.err = c.err
		return 0, s.err
	}
	count := copy(into, c.unread)
	s.offset, s.given = s.offset+int64(count), s.given+int64(count)
	if c.unread = c.unread[count:]; len(c.unread) == 0 {
		s.free(c)
		s.chunks[0], s.chunks = nil, s.chunks[1:]
	}
	return count, nil
}

func (s *stream) free(c *chunk) {
	c.cancel()
	<-c.done
	s.held.Add(-int64(len(c.buffer)))
	if len(c.buffer) > largeChunk/2 {
		largeBuffers.Put((*[largeChunk + 2*slack]byte)(c.buffer[:cap(c.buffer)]))
	}
}

// Rest lets a few streams keep what they have, since most are read again at once.
func (s *stream) Rest() (kept bool, err error) {
	s.wake()
	if s.rests = true; s.resting.Add(1) > mostResting {
		return false, s.Close()
	}
	return true, nil
}

func (s *stream) wake() {
	if s.rests {
		s.rests = false
		s.resting.Add(-1)
	}
}

// Close ends the downloads. A Read would start them again.
func (s *stream) Close() error {
	s.wake()
	for _, c := range s.chunks {
		s.free(c)
	}
	s.chunks, s.asked = nil, s.offset
	return nil
}
