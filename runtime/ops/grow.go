package ops

import (
	"errors"
	"sync"
	"time"
)

// An input gains splits from its own bodies. A new split starts on the worker of the body that
// found it, under that one's capability, so the workers need not agree on anything.

// Growing is a body that finds further splits while it is read.
type Growing[B any] interface{ NewSplits() []B }

// AddGrowing adds a split for such a body with add, and later for each that it finds.
func AddGrowing[T any, B Growing[B]](s *Source[T], body B, add func(*Source[T], B)) {
	if s.latecomers == nil {
		s.latecomers = new(latecomers)
		s.run.OnEnd(s.site, s.latecomers.close)
	}
	add(s, body)
	s.splits[len(s.splits)-1].grow = func(own *Source[T]) {
		for _, found := range body.NewSplits() {
			AddGrowing(own, found, add)
		}
	}
}

// latecomers closes the bodies that came after the setup.
type latecomers struct {
	mutex   sync.Mutex
	closers []func() error
}

func (l *latecomers) close(error) (err error) {
	for _, closeBody := range l.closers {
		err = errors.Join(err, closeBody())
	}
	return err
}

// closerFor has a body closed once, however the run ends, and gives what does so sooner, or nil.
func closerFor[T, B any](s *Source[T], body B) func() error {
	if !s.running {
		return adoptBody(s.run, s.site, body).close
	}
	closeBody := closeOnce(body)
	if l := s.latecomers; closeBody != nil {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.closers = append(l.closers, closeBody)
	}
	return closeBody
}

// grow starts the splits that one has found, at its time.
func (in *Input[T]) grow(parent *split[T]) {
	source := in.source
	known := len(source.splits)
	parent.grow(source)
	for _, s := range source.splits[known:] {
		s.at = parent.at
		s.clock.lateness, s.clock.watermark, s.clock.heard = source.lateness, s.at.Epoch(), time.Since(source.started)
		if s.clock.shown.Store(s.clock.watermark); in.joining != nil {
			in.joining(s)
		}
		in.take(s)
	}
}
