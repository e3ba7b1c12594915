package kafka

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dfgen/dfgen/connectors/kafka/internal/broker"
	"github.com/dfgen/dfgen/connectors/kafka/internal/staging"
	"github.com/dfgen/dfgen/runtime/flow"
)

// Write is a sink that adds messages to a topic, which must exist.
//
// In a run with checkpoints, a read-committed consumer sees each exactly once, after the checkpoint
// that covers it. Until then they wait in the topic "dfgen-" + name, which the sink makes. No other
// sink on the cluster may have the name. In a run without checkpoints, they are sent as they come.
func Write(cluster Cluster, topic, name string) *Sink {
	return &Sink{cluster: cluster, topic: topic, name: name}
}

// Sink is what [Write] gives.
type Sink struct {
	cluster     Cluster
	topic, name string

	batchBytes int
	compacted  bool
	to         outlet // nil outside a run
}

// outlet is where a run's messages go.
type outlet interface {
	Add(context.Context, *kgo.Record) error
	Prepare(context.Context) (token []byte, err error)
	Commit(ctx context.Context, token []byte) error
	Close() error
}

// Open checks the topic.
func (s *Sink) Open(ctx context.Context) error {
	if s.name == "" {
		return s.explain(errors.New("the sink needs a name"))
	}
	client, options, err := s.cluster.connect()
	if err != nil {
		return err
	}
	defer client.Close()
	var topic broker.Topic
	var settings map[string]string
	if err := broker.Retry(ctx, "writing "+s.topic, func() (err error) {
		if topic, err = client.Describe(ctx, s.topic); err == nil {
			settings, err = client.Settings(ctx, s.topic)
		}
		return err
	}); err != nil {
		return err
	}
	options = client.Knowing(options, topic)
	s.batchBytes, s.compacted = int(broker.Setting[int32](client, kgo.ProducerBatchMaxBytes)), broker.Compacted(settings)
	if limit, err := strconv.Atoi(settings["max.message.bytes"]); err == nil {
		s.batchBytes = min(s.batchBytes, limit)
	}
	if !flow.Checkpointed(ctx) {
		return s.openDirect(ctx, options)
	}
	target := staging.Target{Topic: s.topic, Replicas: topic.Replicas, BatchBytes: s.batchBytes, Settings: settings}
	stage, err := staging.Open(ctx, options, "dfgen-"+s.name, target)
	if err == nil {
		s.to = stage
	}
	return err
}

// Write refuses a message that the topic would, since no commit could get past that.
func (s *Sink) Write(ctx context.Context, _ flow.Time, messages []Message) error {
	records := make([]kgo.Record, len(messages))
	for i := range messages {
		m, r := &messages[i], &records[i]
		if size := m.size(); size > s.batchBytes {
			return s.explain(fmt.Errorf("a message needs %d bytes, but the topic's max.message.bytes and the client's kgo.ProducerBatchMaxBytes allow %d", size, s.batchBytes))
		}
		if m.Key == nil && s.compacted {
			return s.explain(errors.New("a message has no key, but the topic is compacted"))
		}
		r.Topic, r.Partition, r.Key, r.Value, r.Headers, r.Timestamp = s.topic, m.Partition, m.Key, m.Value, m.Headers, m.Time
		if err := s.to.Add(ctx, r); err != nil {
			return s.explain(err)
		}
	}
	return nil
}

// size is at least that of a batch with only this message.
func (m *Message) size() int {
	const batchFraming, headerFraming = 128, 10
	size := batchFraming + len(m.Key) + len(m.Value)
	for _, header := range m.Headers {
		size += headerFraming + len(header.Key) + len(header.Value)
	}
	return size
}

// Prepare waits until the brokers have what was written.
func (s *Sink) Prepare(ctx context.Context, _ uint64) ([]byte, error) {
	token, err := s.to.Prepare(ctx)
	return token, s.explain(err)
}

// Commit publishes what was prepared, or the part of it that is not yet published.
func (s *Sink) Commit(ctx context.Context, token []byte) error { return s.to.Commit(ctx, token) }

// Abort has nothing to do: what no checkpoint names is never published, and the next commit removes it.
func (s *Sink) Abort(context.Context, uint64) error { return nil }

// Close ends the sink's connections. Another run may then use it.
func (s *Sink) Close() (err error) {
	if s.to != nil {
		err, s.to = s.to.Close(), nil
	}
	return s.explain(err)
}

func (s *Sink) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("kafka: writing %s: %w", s.topic, err)
}

// direct is the outlet of a run without checkpoints, which may never complete and so holds nothing back.
type direct struct {
	producer *broker.Producer
	ctx      context.Context // ends a while after the run's, so that what was written still gets there
	cancel   func()
}

const lastFlush = 5 * time.Second

func (s *Sink) openDirect(run context.Context, options []kgo.Opt) error {
	producer, err := broker.NewProducer(options, s.batchBytes)
	if err != nil {
		return s.explain(err)
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(run))
	context.AfterFunc(run, func() { time.AfterFunc(lastFlush, cancel) })
	s.to = &direct{producer, ctx, cancel}
	return nil
}

func (d *direct) Add(_ context.Context, r *kgo.Record) error { return d.producer.Send(d.ctx, r) }

func (d *direct) Prepare(ctx context.Context) ([]byte, error) { return nil, d.producer.Flush(ctx) }

func (d *direct) Commit(context.Context, []byte) error { return nil }

func (d *direct) Close() error {
	defer d.cancel()
	defer d.producer.Close()
	if err := d.producer.Flush(d.ctx); err != nil {
		return fmt.Errorf("the last messages may not have arrived: %w", err)
	}
	return nil
}
