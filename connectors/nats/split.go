package nats

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/dfgen/dfgen/connectors/nats/internal/link"
	"github.com/dfgen/dfgen/runtime/flow"
)

// Split is the body that reads a stream.
type Split struct {
	cursor  cursor
	reading reading `df:"-"`
}

type reading struct {
	Input
	stream  string
	link    link.Link
	reader  *link.Reader // nil unless it is being read
	checked time.Time    // when checkEnd last asked
}

func (r *reading) work() string { return fmt.Sprintf("nats: reading stream %q", r.stream) }

// skipsPerCall bounds how far the saved cursor lags while messages are left out.
const skipsPerCall = 256

const checkEvery = time.Second

// Name identifies the split in a checkpoint.
func (s *Split) Name() string { return s.reading.stream }

// Next waits for the next message.
func (s *Split) Next(ctx context.Context, c *flow.Control) Message {
	r := &s.reading
	for skipped := 0; ; skipped++ {
		if r.reader == nil {
			if err := r.link.Do(ctx, r.work(), s.open); err != nil {
				c.Fail(explain(r.work(), err))
			} else {
				c.Idle(0) // so that the cursor is saved, even if no message comes
			}
			return Message{}
		}
		message, about, err := r.reader.Next(ctx)
		if errors.Is(err, link.ErrCaughtUp) {
			c.CaughtUp()
			return Message{}
		} else if err != nil && link.Transient(err) {
			s.disconnect()
			continue
		}
		if err == nil {
			err = s.cursor.pass(about, r.skipLost)
		}
		switch {
		case err != nil:
			c.Fail(explain(r.work(), err))
		case message == nil:
			c.Stop()
		case len(r.subjects) == 0 || matchesAny(r.subjects, message.Subject):
			return Message{message.Subject, message.Header, message.Data, about.Sequence.Stream, about.Timestamp}
		case about.NumPending == 0 && time.Since(r.checked) > checkEvery:
			s.checkEnd(ctx, c)
		case about.NumPending > 0 && skipped < skipsPerCall:
			continue
		default:
			c.Idle(0)
		}
		return Message{}
	}
}

// checkEnd is for a stream that has only other subjects' messages, and so no heartbeats. A failure shows in the next call.
func (s *Split) checkEnd(ctx context.Context, c *flow.Control) {
	s.reading.checked = time.Now()
	if ended, _ := s.reading.reader.AtEnd(ctx); ended {
		c.CaughtUp()
	} else {
		c.Idle(0)
	}
}

func (s *Split) open(ctx context.Context) error {
	r := &s.reading
	stream, err := r.link.Stream(ctx, r.stream)
	if err != nil {
		return err
	}
	info := stream.CachedInfo()
	if info.Config.Retention != jetstream.LimitsPolicy {
		return fmt.Errorf("its retention is %v, so what is read would be gone after a crash; read one whose retention is Limits", info.Config.Retention)
	}
	if s.cursor.Created == 0 {
		s.cursor = startOf(info)
	} else if err := s.cursor.check(ctx, stream); err != nil {
		return err
	}
	end := uint64(link.Forever)
	if r.ends {
		end = s.cursor.Backlog
	}
	if info.State.Msgs == 0 && !r.skipLost { // no later message may come to show the gap
		if err := s.cursor.skipTo(min(end, info.State.LastSeq), false); err != nil {
			return err
		}
	}
	r.reader, err = r.link.Read(ctx, stream, s.cursor.Sequence, end, false)
	return err
}

func (s *Split) disconnect() {
	if r := &s.reading; r.reader != nil {
		r.reader.Close()
		r.reader = nil
	}
	s.reading.link.Close()
}

// Close ends the connection, if there is one.
func (s *Split) Close() error {
	s.disconnect()
	return nil
}
