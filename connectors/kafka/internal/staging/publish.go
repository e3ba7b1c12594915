package staging

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dfgen/dfgen/connectors/kafka/internal/broker"
	"github.com/dfgen/dfgen/runtime/checkpoint"
)

// mark is an entry of the ledger: so many messages of the batch at an offset are published.
type mark struct{ From, Messages int64 }

// transactionChunks is how many chunks a transaction copies, unless it is getting near its timeout.
const transactionChunks = 64

// Commit publishes the batch that a token names, or as much as has not been.
func (s *Stage) Commit(ctx context.Context, token []byte) error {
	if len(token) == 0 {
		return nil
	}
	s.token = token
	return broker.Retry(ctx, "writing "+s.target.Topic, func() error {
		var b batch
		if json.Unmarshal(token, &b) != nil || b.Tag == "" {
			return broker.Final(errors.New("the checkpoint has output that another kind of sink prepared"))
		}
		if b.TopicID != s.id {
			return broker.Final(fmt.Errorf("%s is not the topic that the checkpoint's output went through, so nothing says whether that was published: "+
				"the topic has been deleted, or the sink has another name or cluster", s.name))
		}
		err := s.publish(ctx, &b)
		if err != nil {
			s.resign() // a commit may have happened all the same, and only the ledger can tell
		}
		if slices.ContainsFunc(interruptions, func(e error) bool { return errors.Is(err, e) }) {
			return broker.Transient(err)
		}
		return err
	})
}

// interruptions end a transaction, but not the next: it timed out, a broker
// forgot the producer, or another process took the transactional id.
var interruptions = []error{
	kerr.ProducerFenced, kerr.InvalidProducerEpoch, kerr.InvalidTxnState, kerr.TransactionAbortable, kerr.OperationNotAttempted,
	kerr.InvalidProducerIDMapping, kerr.UnknownProducerID, kerr.OutOfOrderSequenceNumber, kerr.ConcurrentTransactions,
	kerr.TransactionCoordinatorFenced, kerr.UnknownServerError,
}

func (s *Stage) publish(ctx context.Context, b *batch) error {
	if s.publisher == nil {
		if err := s.takeOver(ctx); err != nil {
			return err
		}
	}
	switch {
	case s.mark.From > b.From:
		return broker.Final(fmt.Errorf("%w and published later output through %s: this one has been replaced, "+
			"has resumed from an old copy of its checkpoints, or shares its sink's name with another", checkpoint.ErrTakenOver, s.name))
	case s.mark == mark{b.From, b.Messages}:
		return nil
	}
	err := s.copyOut(ctx, b)
	if !errors.Is(err, broker.ErrLost) {
		return err
	}
	// Another process may have published the batch meanwhile, and removed it.
	before := s.mark
	if err := s.takeOver(ctx); err != nil {
		return err
	}
	if s.mark != before {
		return s.publish(ctx, b)
	}
	return err
}

// takeOver ends any other producer's transaction, refuses its later ones, and then reads the ledger.
func (s *Stage) takeOver(ctx context.Context) error {
	s.resign()
	plain, err := broker.New(s.options)
	if err != nil {
		return broker.Final(err)
	}
	defer plain.Close()
	if _, err := plain.Describe(ctx, s.target.Topic); err != nil {
		return err
	}
	partitioner := withLedger{broker.Setting[kgo.Partitioner](plain, kgo.RecordPartitioner), s.name}
	if s.publisher, err = broker.NewProducer(s.options, s.target.BatchBytes, kgo.TransactionalID(s.name), kgo.RecordPartitioner(partitioner)); err != nil {
		return broker.Final(err)
	}
	if _, _, err := s.publisher.ProducerID(ctx); err != nil {
		return err
	}
	return s.readLedger(ctx)
}

func (s *Stage) resign() {
	if s.publisher != nil {
		s.publisher.Close()
		s.publisher = nil
	}
}

func (s *Stage) readLedger(ctx context.Context) error {
	reader := s.reader(ledgerPartition, 0)
	if err := reader.Seek(ctx, broker.Earliest); err != nil {
		return err
	}
	// Unlike a fetch, this is refused by a new leader that has yet to learn where the end is.
	end, err := reader.Client.Offsets(ctx, s.name, ledgerPartition, 1, broker.Latest)
	if err != nil {
		return err
	}
	for s.mark = (mark{From: -1}); reader.Offset < end[0]; {
		fetched, err := reader.Fetch(ctx)
		if errors.Is(err, broker.ErrLost) {
			return broker.Transient(errors.New("another process is trimming the ledger"))
		} else if err != nil {
			return err
		}
		if last := len(fetched.Records) - 1; last >= 0 {
			if err := json.Unmarshal(fetched.Records[last].Value, &s.mark); err != nil {
				return broker.Final(fmt.Errorf("%s has a message that is not the sink's: %w", s.name, err))
			}
		}
	}
	return nil
}

// copyOut sends the messages of a batch that come after the mark.
func (s *Stage) copyOut(ctx context.Context, b *batch) error {
	var published, seen int64
	if s.mark.From == b.From {
		published = s.mark.Messages
	}
	longest := broker.Setting[time.Duration](s.publisher.Client, kgo.TransactionTimeout) / 4
	chunks, began := 0, time.Now()
	return s.readBack(ctx, b, func(records []kgo.Record) error {
		first := seen
		if seen += int64(len(records)); seen <= published || len(records) == 0 {
			return nil
		}
		if chunks++; chunks == 1 {
			if err := s.publisher.BeginTransaction(); err != nil {
				return err
			}
			began = time.Now()
		}
		for i := max(published-first, 0); i < int64(len(records)); i++ {
			if err := s.publisher.Send(ctx, &records[i]); err != nil {
				return err
			}
		}
		if seen < b.Messages && chunks < transactionChunks && time.Since(began) < longest {
			return nil
		}
		chunks = 0
		return s.endTransaction(ctx, b, mark{b.From, seen})
	})
}

func (s *Stage) endTransaction(ctx context.Context, b *batch, reached mark) error {
	value, err := json.Marshal(reached)
	entry := &kgo.Record{Topic: s.name, Partition: ledgerPartition, Value: value}
	if err == nil {
		err = s.publisher.Send(ctx, entry)
	}
	if err == nil {
		err = s.publisher.Flush(ctx)
	}
	if err == nil {
		err = s.publisher.EndTransaction(ctx, kgo.TryCommit)
	}
	if err != nil {
		return err
	}
	if s.mark = reached; reached.Messages < b.Messages {
		return nil
	}
	// Before the batch's end there is only output that was published, or that no checkpoint has.
	if err := s.producer.Trim(ctx, s.name, b.To, max(entry.Offset, 0)); err != nil {
		return fmt.Errorf("removing what has been published from %s: %w", s.name, err)
	}
	return nil
}

// withLedger leaves every topic but the sink's own to the user's partitioner.
type withLedger struct {
	kgo.Partitioner
	topic string
}

func (p withLedger) ForTopic(topic string) kgo.TopicPartitioner {
	if topic == p.topic {
		return kgo.ManualPartitioner().ForTopic(topic)
	}
	return p.Partitioner.ForTopic(topic)
}
