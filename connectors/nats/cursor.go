package nats

import (
	"context"
	"errors"
	"fmt"

	client "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// cursor is a place in a stream, with what shows that the stream is the same and whole. Its fields are saved.
type cursor struct {
	Sequence uint64 // of the last message read
	Stored   int64  // when that was stored, in Unix nanoseconds; zero before the first
	Created  int64  // when the stream was; zero until it is first opened
	// Backlog is the last sequence of that time, and Holes how many of those between
	// Sequence and it had already been removed. They were never the input's to read.
	Backlog, Holes uint64
}

func startOf(info *jetstream.StreamInfo) cursor {
	state := info.State
	c := cursor{Sequence: state.LastSeq, Created: info.Created.UnixNano(), Backlog: state.LastSeq}
	if state.Msgs > 0 {
		c.Sequence, c.Holes = state.FirstSeq-1, state.LastSeq-state.FirstSeq+1-state.Msgs
	}
	return c
}

// pass moves to a message or, given nil, to the end of the backlog.
func (c *cursor) pass(about *client.MsgMetadata, skipLost bool) error {
	if about == nil {
		return c.skipTo(c.Backlog, skipLost)
	}
	// A stream at its limit drops its oldest message all the time, so the input starts with the first that it gets.
	if c.Stored == 0 && c.Sequence < c.Backlog && about.Sequence.Stream <= c.Backlog {
		c.Sequence = about.Sequence.Stream - 1
	}
	if err := c.skipTo(about.Sequence.Stream-1, skipLost); err != nil {
		return err
	}
	c.Sequence, c.Stored = about.Sequence.Stream, about.Timestamp.UnixNano()
	return nil
}

// skipTo moves past sequences that the stream does not have.
func (c *cursor) skipTo(last uint64, skipLost bool) error {
	if last <= c.Sequence {
		return nil
	}
	missing := last - c.Sequence
	if !skipLost && (last > c.Backlog || missing > c.Holes) {
		return fmt.Errorf("messages were removed before they were read, from among sequences %d to %d; "+
			"raise the stream's limits, and add SkipLost() to go on without them", c.Sequence+1, last)
	}
	c.Sequence, c.Holes = last, c.Holes-min(c.Holes, missing)
	return nil
}

var errRemade = errors.New("it has been made anew, or has lost its latest messages, so its sequences are not those that were read; start with an empty directory")

// check makes sure that the cursor can resume in a stream.
func (c *cursor) check(ctx context.Context, stream jetstream.Stream) error {
	info := stream.CachedInfo()
	same := info.Created.UnixNano() == c.Created
	if c.Stored != 0 {
		// The message itself is better evidence, while it is there: it outlasts a restore from a backup.
		if last, err := stream.GetMsg(ctx, c.Sequence); err == nil {
			same = last.Time.UnixNano() == c.Stored
		} else if !errors.Is(err, jetstream.ErrMsgNotFound) {
			return err
		}
	}
	if !same || info.State.LastSeq < c.Sequence {
		return errRemade
	}
	c.Created = info.Created.UnixNano()
	return nil
}
