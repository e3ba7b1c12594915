package nats

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/dfgen/dfgen/connectors/internal/outbox"
	"github.com/dfgen/dfgen/connectors/nats/internal/link"
	"github.com/dfgen/dfgen/runtime/flow"
)

// Sink publishes each message to a stream exactly once: after the checkpoint that covers it or,
// in a run without checkpoints, as it comes. It gives each a Nats-Msg-Id. The runtime calls its methods.
type Sink struct {
	stream      string
	trustWindow bool
	link        link.Link

	limits  *limits // nil outside a run
	durable bool    // the run takes checkpoints
	encoded []byte
	outbox  outbox.Outbox[target]
}

// target says where a batch goes. It is saved with it, since the program that publishes it may have changed.
type target struct{ Stream string }

type batch = outbox.Batch[target]

// Publish is a sink for messages whose subjects belong to a stream. Each message names the one that
// it must follow, so none is repeated even after the stream's duplicate window has passed.
func Publish(server Server, stream string) *Sink {
	return &Sink{stream: stream, link: link.Link{Settings: link.Settings(server)}}
}

// TrustDuplicateWindow has the sink rely on message ids alone. That suits a work queue, or a stream
// that others keep busy, but repeats messages if publishing is cut short for longer than the window.
func (s *Sink) TrustDuplicateWindow() *Sink {
	s.trustWindow = true
	return s
}

func (s *Sink) work() string { return fmt.Sprintf("nats: writing stream %q", s.stream) }

// Open finds the stream and, in a run with checkpoints, makes the sinks' ledger if it is missing.
func (s *Sink) Open(ctx context.Context) error {
	s.durable = flow.Checkpointed(ctx)
	return explain(s.work(), s.link.Do(ctx, s.work(), func(ctx context.Context) error {
		stream, err := s.link.Stream(ctx, s.stream)
		if err != nil {
			return err
		}
		config := stream.CachedInfo().Config
		switch {
		case config.Sealed:
			return errors.New("it is sealed, so it takes no more messages")
		case config.NoAck:
			return errors.New("it does not acknowledge messages, so they could be lost unnoticed")
		case config.Retention != jetstream.LimitsPolicy && !s.trustWindow:
			return fmt.Errorf("its retention is %v, so it cannot show what was published before a crash; add TrustDuplicateWindow()", config.Retention)
		}
		if s.limits = limitsOf(config, s.link.Conn().MaxPayload()); s.durable {
			return createLedger(ctx, &s.link, config.Replicas)
		}
		return nil
	}))
}

// Write refuses a message that the stream would, so that no checkpoint promises to publish it.
func (s *Sink) Write(ctx context.Context, _ flow.Time, messages []Message) error {
	if s.limits == nil {
		return explain(s.work(), errors.New("the sink is not open"))
	}
	s.encoded = s.encoded[:0]
	for i := range messages {
		if err := s.limits.check(&messages[i]); err != nil {
			return explain(s.work(), err)
		}
		s.encoded = appendMessage(s.encoded, &messages[i])
	}
	if s.durable {
		return explain(s.work(), s.outbox.Write(s.encoded))
	}
	d := s.newDelivery(s.stream, rand.Text())
	d.start(bytes.NewReader(s.encoded))
	return explain(s.work(), s.link.Do(ctx, s.work(), d.finish))
}

// Prepare puts what was written in the token or, if it is large, in the ledger's stream.
func (s *Sink) Prepare(ctx context.Context, _ uint64) (token []byte, err error) {
	if b := s.outbox.Seal(target{s.stream}); b != nil && b.Large() {
		err = s.link.Do(ctx, s.work(), func(ctx context.Context) error { return stash(ctx, &s.link, b) })
	}
	if err == nil {
		token, err = s.outbox.Token()
	}
	return token, explain(s.work(), err)
}

// Commit publishes those of the prepared messages that the stream lacks. It may be repeated.
func (s *Sink) Commit(ctx context.Context, token []byte) error {
	return explain(s.work(), s.outbox.Commit(token, func(b *batch) error {
		d := s.newDelivery(b.Plan.Stream, b.ID)
		return s.link.Do(ctx, s.work(), func(ctx context.Context) error { return s.commit(ctx, b, d) })
	}))
}

func (s *Sink) commit(ctx context.Context, b *batch, d *delivery) error {
	book, err := openLedger(ctx, &s.link, b)
	if err != nil {
		return err
	}
	published, err := b.Reached(book.Published)
	if err == nil && !published {
		if !d.started() {
			err = book.begin(ctx, d)
		}
		if err == nil {
			err = d.finish(ctx)
		}
		if err == nil {
			err = book.write(ctx, entry{Published: b.Mark})
		}
	}
	if err != nil {
		return err
	}
	return book.clear(ctx)
}

// Abort has nothing to clear: what no checkpoint names is never published, and the next Commit removes it.
func (s *Sink) Abort(context.Context, uint64) error { return nil }

// Close drops whatever is neither published nor prepared for a checkpoint.
func (s *Sink) Close() error {
	s.link.Close()
	s.limits = nil
	return explain(s.work(), s.outbox.Close())
}
