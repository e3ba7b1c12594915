package nats

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/dfgen/dfgen/connectors/internal/outbox"
	"github.com/dfgen/dfgen/connectors/nats/internal/link"
)

// The sinks of an account keep their books in one stream. Under the prefix, the subject SINK
// has a sink's entry, and SINK.NUMBER.ID.PART a part of a batch that is stashed.
const (
	ledgerStream = "DFGEN_SINKS"
	ledgerPrefix = "dfgen.sinks."
	partSize     = 512 << 10
)

type entry struct {
	Published outbox.Mark
	// Begun says that the next batch may be in its stream, in part or whole, above the sequence After.
	Begun bool
	After uint64
}

// ledger is a sink's entry, as it was read for the sake of one batch.
type ledger struct {
	entry
	link     *link.Link
	stream   jetstream.Stream
	batch    *batch
	sequence uint64 // of the entry
}

func createLedger(ctx context.Context, l *link.Link, replicas int) error {
	_, err := l.Stream(ctx, ledgerStream)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		_, err = l.CreateStream(ctx, jetstream.StreamConfig{
			Name: ledgerStream, Description: "What dfgen's sinks have published", Subjects: []string{ledgerPrefix + ">"},
			MaxMsgsPerSubject: 1, Discard: jetstream.DiscardNew, Replicas: replicas,
		})
	}
	if err != nil && !errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		return fmt.Errorf("making the stream %s, which records what has been published: %w", ledgerStream, err)
	}
	return nil
}

func openLedger(ctx context.Context, l *link.Link, b *batch) (*ledger, error) {
	stream, err := l.Stream(ctx, ledgerStream)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", ledgerStream, err)
	}
	book := &ledger{link: l, stream: stream, batch: b}
	saved, err := stream.GetLastMsgForSubject(ctx, ledgerPrefix+b.Sink)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return book, nil
	} else if err != nil {
		return nil, err
	}
	book.sequence = saved.Sequence
	return book, json.Unmarshal(saved.Data, &book.entry)
}

// write fails, to be tried afresh, if another run has changed the entry since it was read.
func (l *ledger) write(ctx context.Context, next entry) error {
	data, err := json.Marshal(next)
	if err != nil {
		return err
	}
	ack, err := l.link.Publish(ctx, ledgerPrefix+l.batch.Sink, data, jetstream.WithExpectLastSequencePerSubject(l.sequence))
	if err == nil {
		l.entry, l.sequence = next, ack.Sequence
	}
	return err
}

// begin starts the batch's delivery from where its stream was before any run began that.
func (l *ledger) begin(ctx context.Context, d *delivery) error {
	if !l.Begun {
		stream, err := l.link.Stream(ctx, d.stream)
		if err != nil {
			return err
		}
		if err := l.write(ctx, entry{l.Published, true, stream.CachedInfo().State.LastSeq}); err != nil {
			return err
		}
	}
	err := l.batch.Fetch(func(part int) ([]byte, error) {
		saved, err := l.stream.GetLastMsgForSubject(ctx, partSubject(l.batch, part))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil, l.write(ctx, l.entry) // which fails if another run has published the batch and cleared it
		} else if err != nil {
			return nil, err
		}
		return saved.Data, nil
	})
	if err == nil {
		d.resume(l.batch.Reader(), l.After)
	}
	return err
}

// clear removes the batch's stash, with those that other runs made for the same number.
func (l *ledger) clear(ctx context.Context) error {
	return l.stream.Purge(ctx, jetstream.WithPurgeSubject(fmt.Sprintf("%s%s.%d.>", ledgerPrefix, l.batch.Sink, l.batch.Number)))
}

func stash(ctx context.Context, l *link.Link, b *batch) error {
	return b.Stash(min(partSize, int(l.Conn().MaxPayload())), func(part int, data []byte) error {
		_, err := l.Publish(ctx, partSubject(b, part), data)
		return err
	})
}

func partSubject(b *batch, part int) string {
	return fmt.Sprintf("%s%s.%d.%s.%d", ledgerPrefix, b.Sink, b.Number, b.ID, part)
}
