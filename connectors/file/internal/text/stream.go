package text

import (
	"context"
	"io/fs"
	"os"
	"runtime"
	"syscall"
	"time"
)

const (
	// readAhead is how many blocks of a stream may wait for a worker.
	readAhead = 32
	// A silent source is asked again ever less often, between these bounds.
	shortestWait, longestWait = 50 * time.Microsecond, 20 * time.Millisecond
	// closeWait bounds the wait for a read that the system cannot interrupt.
	closeWait = time.Second
)

// stream reads a pipe or a device. Opening or reading one may take for ever, so
// a goroutine does both.
type stream struct {
	*File
	blocks chan block
	last   block // what came with err
	err    error // why blocks was closed
	cancel context.CancelFunc
	wait   backoff
}

// backoff is how long a silent source was last left alone.
type backoff time.Duration

func (b *backoff) longer() block {
	*b = backoff(min(max(2*time.Duration(*b), shortestWait), longestWait))
	return block{wait: time.Duration(*b)}
}

func startStream(f *File) *stream {
	ctx, cancel := context.WithCancel(context.Background())
	s := &stream{File: f, blocks: make(chan block, readAhead), cancel: cancel}
	go func() {
		defer close(s.blocks)
		s.err = s.pump(ctx)
	}()
	return s
}

func (s *stream) pump(ctx context.Context) error {
	raw, err := s.open()
	if err != nil {
		return err
	}
	if raw != os.Stdin {
		// Closing interrupts a read, and can lose nothing.
		hangUp := func() { _ = raw.Close() }
		defer hangUp()
		defer context.AfterFunc(ctx, hangUp)()
	}
	text, err := s.decode(raw)
	if err != nil {
		return err
	}
	for lines := (cutter{text: text}); ctx.Err() == nil; {
		next, err := lines.read()
		if err != nil {
			s.last = next
			return err
		}
		s.blocks <- next
	}
	return ctx.Err()
}

// open opens standard input anew where that is possible, because a read of
// os.Stdin cannot be interrupted.
func (s *stream) open() (*os.File, error) {
	if s.Path != Stdin {
		return os.Open(s.Path)
	}
	const device = "/dev/stdin"
	if info, err := os.Stat(device); err == nil && runtime.GOOS == "linux" && !info.Mode().IsRegular() && os.SameFile(info, s.info) {
		if raw, err := os.OpenFile(device, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
			return raw, nil
		}
	}
	return os.Stdin, nil
}

func (s *stream) read() (block, error) {
	select {
	case next, open := <-s.blocks:
		if !open {
			return s.last, s.err
		}
		s.wait = 0
		return next, nil
	default:
		return s.wait.longer(), nil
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
	if s.Path == Stdin || s.info.Mode()&fs.ModeNamedPipe == 0 {
		return
	}
	if writer, err := os.OpenFile(s.Path, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
		_ = writer.Close() // nothing was written
	}
}
