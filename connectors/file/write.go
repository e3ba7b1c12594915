package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"
	"time"

	"github.com/dfgen/dfgen/connectors/internal/storage"
	"github.com/dfgen/dfgen/runtime/flow"
)

// WriteOption changes how a sink writes.
type WriteOption func(*writeConfig) error

type writeConfig struct {
	storage.Choice
	partBytes int64
	partAge   time.Duration // zero for no limit
	rolls     bool
}

// RollSize makes a sink write numbered parts, and end each with the record that
// brings it to the given size before compression.
func RollSize(bytes int64) WriteOption {
	return func(c *writeConfig) error {
		if bytes <= 0 {
			return fmt.Errorf("RollSize(%d): the size must be positive", bytes)
		}
		c.partBytes, c.rolls = bytes, true
		return nil
	}
}

// RollEvery makes a sink write numbered parts, and end each when its first record
// is d old by the clock, whether or not more records come.
func RollEvery(d time.Duration) WriteOption {
	return func(c *writeConfig) error {
		if d <= 0 {
			return fmt.Errorf("RollEvery(%v): the duration must be positive", d)
		}
		c.partAge, c.rolls = d, true
		return nil
	}
}

// encoder writes one file's contents.
type encoder[T any] interface {
	// Add takes records until the file has limit bytes or more, and gives the rest.
	Add(records []T, limit int64) (rest []T, full bool, err error)
	// Flush passes on as much as the format allows before the end.
	Flush() error
	Finish() error
}

// Sink writes records to a file, or to numbered parts of one. Each appears whole
// or not at all. The runtime calls its methods.
type Sink[T any] struct {
	path       string
	config     writeConfig
	newEncoder func(io.Writer) encoder[T]
	invalid    error // what is wrong with the record's type or the options

	mu      sync.Mutex      // keeps the timer out of the runtime's calls
	ctx     context.Context // of the last call, for the timer and Close
	target  target          // nil outside a run
	failed  error           // once there is one, nothing more is published
	encoder encoder[T]      // nil between files
	packer  compressor
	// With checkpoints, nothing else tells a stream that the run is over.
	endsAtClose bool
	timer       *time.Timer
}

func newSink[T any](path string, options []WriteOption, newEncoder func(io.Writer) encoder[T], invalid error) *Sink[T] {
	s := &Sink[T]{path: path, config: writeConfig{partBytes: math.MaxInt64}, newEncoder: newEncoder, invalid: invalid}
	for _, option := range options {
		s.invalid = errors.Join(s.invalid, option(&s.config))
	}
	return s
}

// Open reports a bad path, option or type before the run has done its work.
func (s *Sink[T]) Open(ctx context.Context) error {
	return s.step(ctx, flow.Checkpointed(ctx), func() error { return nil })
}

// Write adds records to the current file.
func (s *Sink[T]) Write(ctx context.Context, _ flow.Time, records []T) error {
	return s.step(ctx, false, func() (err error) {
		for len(records) > 0 {
			if err := s.beginFile(); err != nil {
				return err
			}
			var full bool
			if records, full, err = s.encoder.Add(records, min(s.config.partBytes, s.target.largest())); err == nil && full {
				err = s.endFile()
			}
			if err != nil {
				return err
			}
		}
		if s.encoder != nil && s.target.live() {
			return s.encoder.Flush()
		}
		return nil
	})
}

// Prepare makes what was written durable, for checkpoint id, or for the end of a
// run without checkpoints if that is 0.
func (s *Sink[T]) Prepare(ctx context.Context, id uint64) (token []byte, err error) {
	err = s.step(ctx, false, func() (err error) {
		if id == 0 && s.target.empty() {
			if err := s.beginFile(); err != nil {
				return err
			}
		}
		if id == 0 || !s.target.live() {
			if err := s.endFile(); err != nil {
				return err
			}
		}
		token, err = s.target.prepare(id)
		return err
	})
	return token, err
}

// Commit publishes what was prepared. It may be repeated.
func (s *Sink[T]) Commit(ctx context.Context, token []byte) error {
	// Only a run with checkpoints can begin with this call.
	return s.step(ctx, true, func() error { return s.target.commit(ctx, token) })
}

// Abort begins a run with checkpoints, which goes on from the one given.
// It refuses if later output was published, since the run would repeat that.
func (s *Sink[T]) Abort(ctx context.Context, after uint64) error {
	return s.step(ctx, true, func() error { return s.target.abort(ctx, after) })
}

// Close removes whatever is neither published nor prepared for a checkpoint.
func (s *Sink[T]) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopTimer()
	var err error
	if s.target != nil {
		if s.endsAtClose && s.failed == nil {
			err = s.endFile()
		}
		err = errors.Join(err, s.target.close(s.ctx))
	}
	s.target, s.failed, s.encoder = nil, nil, nil
	return s.named(err)
}

// step does a call's work. A run's first call opens the target.
func (s *Sink[T]) step(ctx context.Context, checkpoints bool, work func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx = ctx; s.target == nil && s.failed == nil {
		if s.failed = s.invalid; s.failed == nil {
			s.target, s.failed = openTarget(ctx, s.path, s.config, checkpoints)
			s.endsAtClose = s.failed == nil && checkpoints && s.target.live()
		}
	}
	if s.failed == nil {
		s.failed = work()
	}
	return s.named(s.failed)
}

func (s *Sink[T]) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("writing %q: %w", s.path, err)
}

func (s *Sink[T]) beginFile() error {
	if s.encoder != nil {
		return nil
	}
	to, err := s.target.begin()
	if err != nil {
		return err
	}
	if s.packer == nil {
		if s.packer, err = compressorFor(s.path); err != nil {
			return err
		}
	}
	s.packer.Reset(to)
	current := s.newEncoder(s.packer)
	s.encoder = current
	if s.config.partAge > 0 {
		s.timer = time.AfterFunc(s.config.partAge, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.encoder == current && s.failed == nil {
				s.failed = s.endFile() // the next call reports it
			}
		})
	}
	return nil
}

func (s *Sink[T]) endFile() error {
	current := s.encoder
	if current == nil {
		return nil
	}
	s.encoder = nil
	s.stopTimer()
	if err := current.Finish(); err != nil {
		return err
	}
	if err := s.packer.Close(); err != nil {
		return err
	}
	return s.target.end(s.ctx)
}

func (s *Sink[T]) stopTimer() {
	if s.timer != nil {
		s.timer.Stop()
	}
}
