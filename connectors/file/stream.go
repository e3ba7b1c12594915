package file

import (
	"context"
	"io/fs"
	"os"
	"syscall"
	"time"
)

const (
	// readAhead is how many blocks of a stream may wait for a worker.
	readAhead = 32
	// A silent stream is asked again ever less often, between these bounds.
	shortestWait, longestWait = 50 * time.Microsecond, 20 * time.Millisecond
	// closeWait bounds the wait for a read that the system cannot interrupt.
	closeWait = time.Second
)

// stream reads a pipe or a device. Opening or reading one may take for ever, so
// a goroutine does both.
type stream struct {
	part
	blocks chan block
	err    error // why blocks was closed
	cancel context.CancelFunc
	wait   time.Duration
}

func startStream(p part) *stream {
	ctx, cancel := context.WithCancel(context.Background())
	s := &stream{part: p, blocks: make(chan block, readAhead), cancel: cancel}
	go func() {
		defer close(s.blocks)
		s.err = s.pump(ctx)
	}()
	return s
}

func (s *stream) pump(ctx context.Context) error {
	f, err := os.Open(s.path)
	if err != nil {
		return err
	}
	// Closing interrupts a read, and can lose nothing.
	hangUp := func() { _ = f.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	for lines := s.decode(f); ctx.Err() == nil; {
		next, err := lines.read()
		if err != nil {
			return err
		}
		s.blocks <- next
	}
	return ctx.Err()
}

func (s *stream) read() (block, error) {
	select {
	case next, open := <-s.blocks:
		if !open {
			return block{}, s.err
		}
		s.wait = 0
		return next, nil
	default:
		s.wait = min(max(2*s.wait, shortestWait), longestWait)
		return block{wait: s.wait}, nil
	}
}

func (s *stream) close() error {
	s.cancel()
	for giveUp := time.After(closeWait); ; {
		select {
		case _, open := <-s.blocks:
			if !open {
				return nil
			}
		case <-time.After(longestWait):
			s.interruptOpen()
		case <-giveUp:
			return nil
		}
	}
}

// interruptOpen ends the wait for a named pipe's first writer, by being one.
func (s *stream) interruptOpen() {
	if s.info.Mode()&fs.ModeNamedPipe == 0 {
		return
	}
	if writer, err := os.OpenFile(s.path, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
		_ = writer.Close() // nothing was written
	}
}
