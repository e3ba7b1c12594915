// Package staging makes a Kafka sink exactly-once.
//
// A transaction cannot hold output through a crash: the broker aborts it after its timeout. So
// output first goes to a topic of the sink's own, which keeps it for ever, and a checkpoint's
// token says where. A commit copies it to the target in short transactions. Each also adds a
// mark to the ledger, which is that topic's other partition, so whoever comes next knows how far
// the copying got. Consumer groups' offsets and transactional ids expire, and could not say that.
//
// Two processes may be at it at once, if one was thought dead. Each reads the ledger only after
// taking the transactional id, and so has any transaction refused once the other has taken that.
package staging

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dfgen/dfgen/connectors/kafka/internal/broker"
)

// The partitions of a sink's topic.
const (
	chunksPartition = iota
	ledgerPartition
)

// Target is the topic that output is for.
type Target struct {
	Topic      string
	Replicas   int
	BatchBytes int
	Settings   map[string]string // nil if they may not be seen
}

// Stage is one run's use of a sink's topic.
type Stage struct {
	options []kgo.Opt
	name    string // of that topic, and the transactional id
	id      [16]byte
	target  Target

	producer    *broker.Producer
	filling     batch
	chunk       []byte
	first, last *kgo.Record // of the chunks that have been sent for it
	token       []byte      // of the last batch

	publisher *broker.Producer // nil until it has taken the transactional id and read the ledger
	mark      mark
}

// batch is the output between two checkpoints. As JSON, it is their token.
type batch struct {
	TopicID  [16]byte
	Tag      string // tells its chunks from those of another process among them
	From, To int64  // offsets. From also puts batches in order, whichever runs made them.
	Messages int64
	Chunks   int
}

// Open makes the topic unless it is there. It disturbs no other process that is using that.
func Open(ctx context.Context, options []kgo.Opt, name string, target Target) (*Stage, error) {
	producer, err := broker.NewProducer(options, 2*chunkBytes, kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0))
	if err != nil {
		return nil, fmt.Errorf("kafka: %w", err)
	}
	s := &Stage{options: options, name: name, target: target, producer: producer}
	if err := broker.Retry(ctx, "opening "+name, func() error { return s.findTopic(ctx) }); err != nil {
		producer.Close()
		return nil, err
	}
	return s, nil
}

func (s *Stage) findTopic(ctx context.Context) error {
	// A disk is freed a segment at a time.
	wanted := map[string]string{"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1", "segment.bytes": "67108864", "max.message.bytes": "1048576"}
	// Output must be as safe here as in the target, whatever the brokers' defaults.
	wanted["unclean.leader.election.enable"] = "false"
	if least, known := s.target.Settings["min.insync.replicas"]; known {
		wanted["min.insync.replicas"] = least
	}
	refusal := s.producer.Create(ctx, s.name, 2, s.target.Replicas, wanted)
	if errors.Is(refusal, kerr.InvalidReplicationFactor) {
		return broker.Transient(refusal) // the target has that many, so a broker is down
	}
	// Someone else may have made it for a client that is not allowed to.
	forbidden := errors.Is(refusal, kerr.TopicAuthorizationFailed) || errors.Is(refusal, kerr.ClusterAuthorizationFailed)
	if refusal != nil && !forbidden && !errors.Is(refusal, kerr.TopicAlreadyExists) {
		return refusal
	}
	topic, err := s.producer.Describe(ctx, s.name)
	switch {
	case errors.Is(err, broker.ErrNoTopic) && forbidden:
		return refusal
	case errors.Is(err, broker.ErrNoTopic):
		return broker.Transient(err)
	case err != nil:
		return err
	}
	settings, err := s.producer.Settings(ctx, s.name)
	if err != nil {
		return err
	}
	fits := len(topic.Leaders) == 2
	for _, name := range []string{"cleanup.policy", "retention.ms", "retention.bytes"} {
		fits = fits && (settings == nil || settings[name] == wanted[name])
	}
	if s.id = topic.ID; !fits {
		return broker.Final(errors.New("the topic must have 2 partitions, cleanup.policy=delete, retention.ms=-1 and retention.bytes=-1; " +
			"if it is not this sink's, give the sink another name"))
	}
	return nil
}

// Add puts a record in the next batch. It waits while the brokers are behind.
func (s *Stage) Add(ctx context.Context, record *kgo.Record) error {
	s.chunk = appendRecord(s.chunk, record)
	for s.filling.Messages++; len(s.chunk) >= chunkBytes; {
		if err := s.send(ctx, chunkBytes); err != nil {
			return err
		}
	}
	return nil
}

// send passes the start of what is waiting to the producer.
func (s *Stage) send(ctx context.Context, size int) error {
	if s.filling.Chunks == 0 {
		s.filling.Tag = rand.Text()
	}
	s.last = &kgo.Record{Topic: s.name, Partition: chunksPartition, Key: s.filling.key(s.filling.Chunks), Value: s.chunk[:size:size]}
	if s.filling.Chunks++; s.first == nil {
		s.first = s.last
	}
	s.chunk = s.chunk[size:]
	return s.producer.Send(ctx, s.last)
}

// Prepare ends a batch, and gives its token once the brokers have it. With nothing new, that is the last one's.
func (s *Stage) Prepare(ctx context.Context) (token []byte, err error) {
	if s.filling.Messages == 0 {
		return s.token, nil
	}
	if len(s.chunk) > 0 {
		err = s.send(ctx, len(s.chunk))
	}
	if err == nil {
		err = s.producer.Flush(ctx)
	}
	if err != nil {
		return nil, err
	}
	b := s.filling
	if b.TopicID, b.From, b.To = s.id, s.first.Offset, s.last.Offset+1; b.From < 0 || b.To <= b.From {
		return nil, errors.New("the broker did not say where it put the output")
	}
	s.filling, s.first, s.last = batch{}, nil, nil
	s.token, err = json.Marshal(b)
	return s.token, err
}

// Close leaves any open transaction for the next run, or the broker, to abort.
func (s *Stage) Close() error {
	s.resign()
	s.producer.Close()
	return nil
}
