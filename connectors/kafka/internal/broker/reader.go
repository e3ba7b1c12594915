package broker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Position is a place in a partition.
type Position struct {
	TopicID [16]byte
	Offset  int64 // of the next record
	// Epoch is the leader's for the record before, or -1. By it a broker can tell that
	// the partition was cut short before this place, even if it has grown past it again.
	Epoch int32
}

// Reader reads the committed records of one partition. It makes its own requests, because the client's
// consumer does not say how far it has got, or that a partition has nothing more, unless it has a record.
type Reader struct {
	Client    Client
	Topic     string
	Partition int32
	Position

	leader *Leader // nil when it must be looked up
}

// Batch is what one request gave.
type Batch struct {
	Records []*kgo.Record
	Next    Position // which may be well past the last of those
	End     int64    // the partition's, with the records of open transactions

	slab *slab
}

// ErrLost is wrapped by the errors which say that a position is no longer in its partition.
var ErrLost = errors.New("records have been lost")

// Lost gives such an error.
func Lost(format string, args ...any) error {
	return Final(fmt.Errorf("%w: %s", ErrLost, fmt.Sprintf(format, args...)))
}

// Describe is the client's, for the topic that the position is in.
func (r *Reader) Describe(ctx context.Context) (Topic, error) {
	topic, err := r.Client.Describe(ctx, r.Topic)
	switch {
	case errors.Is(err, ErrNoTopic):
		err = Lost("the topic has been deleted")
	case err == nil && topic.ID != r.TopicID:
		err = Lost("the topic has been deleted and made again, or this is another cluster")
	case err == nil && int(r.Partition) >= len(topic.Leaders):
		err = errors.New("a broker has yet to hear of the partition")
	}
	return topic, err
}

// Seek moves to the first record at or after a time, as [Client.Offsets] takes it, or else to the end.
func (r *Reader) Seek(ctx context.Context, when int64) error {
	if err := r.findLeader(ctx); err != nil {
		return err
	}
	offset := int64(-1)
	asks := []int64{Latest, when} // the end comes first, so that no record can slip in between the two
	if when == Earliest {
		asks = asks[1:]
	}
	for _, at := range asks {
		found, err := r.Client.Offsets(ctx, r.Topic, r.Partition, 1, at)
		if err != nil {
			r.leader = nil
			return err
		}
		if found[0] >= 0 {
			offset = found[0]
		}
	}
	if offset < 0 {
		return errIncomplete
	}
	r.Offset, r.Epoch = offset, -1
	return nil
}

func (r *Reader) findLeader(ctx context.Context) error {
	if r.leader != nil {
		return nil
	}
	topic, err := r.Describe(ctx)
	if err != nil {
		return err
	}
	return r.Follow(topic)
}

// Follow has the next request go to the leader that a description names, if that will do.
func (r *Reader) Follow(topic Topic) error {
	if topic.ID != r.TopicID || int(r.Partition) >= len(topic.Leaders) {
		return kerr.LeaderNotAvailable
	}
	// One that has been replaced, and does not know it, would say that the position is past its end.
	leader := &topic.Leaders[r.Partition]
	if leader.Broker < 0 || leader.Epoch < r.Epoch {
		return kerr.LeaderNotAvailable
	}
	r.leader = leader
	return nil
}

// Fetch makes one attempt, and moves past what it gives. The broker waits a while if it has nothing.
func (r *Reader) Fetch(ctx context.Context) (Batch, error) {
	answer, err := r.ask(ctx)
	if err != nil {
		r.leader = nil
		return Batch{}, err
	}
	room, _ := slabs.Get().(*slab)
	options := kgo.ProcessFetchPartitionOpts{
		Topic: r.Topic, Partition: r.Partition, Offset: r.Offset, IsolationLevel: kgo.ReadCommitted(), KeepControlRecords: true,
		Pools: []kgo.Pool{room},
	}
	fetched, next := kgo.ProcessFetchPartition(options, answer, Setting[kgo.Decompressor](r.Client, kgo.WithDecompressor), nil)
	if fetched.Err != nil {
		return Batch{}, Final(fmt.Errorf("the batch at offset %d cannot be read: %w", next, fetched.Err))
	}
	// The marker that ends a transaction is kept this far for its epoch.
	if last := len(fetched.Records) - 1; last >= 0 && fetched.Records[last].Offset+1 == next {
		r.Epoch = fetched.Records[last].LeaderEpoch
	} else if next != r.Offset {
		r.Epoch = -1
	}
	r.Offset = next
	records := slices.DeleteFunc(fetched.Records, func(record *kgo.Record) bool { return record.Attrs.IsControl() })
	return Batch{records, r.Position, answer.HighWatermark, room}, nil
}

func (r *Reader) ask(ctx context.Context) (*kmsg.FetchResponseTopicPartition, error) {
	if err := r.findLeader(ctx); err != nil {
		return nil, err
	}
	response, err := r.request().RequestWith(ctx, r.Client.Broker(int(r.leader.Broker)))
	if err == nil {
		err = kerr.ErrorForCode(response.ErrorCode)
	}
	if err != nil {
		return nil, err
	}
	if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return nil, errIncomplete
	}
	answer := &response.Topics[0].Partitions[0]
	switch err = kerr.ErrorForCode(answer.ErrorCode); {
	case errors.Is(err, kerr.OffsetOutOfRange):
		err = r.explainRange(ctx)
	case errors.Is(err, kerr.CorruptMessage):
		err = Final(err)
	case err == nil && answer.DivergingEpoch.EndOffset >= 0:
		err = r.explainDivergence(ctx, answer.DivergingEpoch.EndOffset)
	}
	return answer, err
}

func (r *Reader) request() *kmsg.FetchRequest {
	partition := kmsg.NewFetchRequestTopicPartition()
	partition.Partition, partition.FetchOffset = r.Partition, r.Offset
	partition.CurrentLeaderEpoch, partition.LastFetchedEpoch = r.leader.Epoch, r.Epoch
	partition.PartitionMaxBytes = Setting[int32](r.Client, kgo.FetchMaxPartitionBytes)
	request := kmsg.NewPtrFetchRequest()
	request.IsolationLevel, request.MinBytes = 1, Setting[int32](r.Client, kgo.FetchMinBytes) // 1 is read-committed
	request.MaxWaitMillis = int32(r.Wait().Milliseconds())
	request.Topics = []kmsg.FetchRequestTopic{{Topic: r.Topic, TopicID: r.TopicID, Partitions: []kmsg.FetchRequestTopicPartition{partition}}}
	return request
}

// Wait gives how long a broker waits for records.
func (r *Reader) Wait() time.Duration { return Setting[time.Duration](r.Client, kgo.FetchMaxWait) }

func (r *Reader) explainRange(ctx context.Context) error {
	start, err := r.Client.Offsets(ctx, r.Topic, r.Partition, 1, Earliest)
	switch {
	case err != nil:
		return err
	case start[0] > r.Offset:
		return Lost("offsets %d to %d were removed before they were read, by retention or on request", r.Offset, start[0]-1)
	}
	return Lost("the partition was cut back after it had been read up to offset %d", r.Offset)
}

// explainDivergence is for a leader whose epoch at the position is not the reader's, and ends at an offset.
func (r *Reader) explainDivergence(ctx context.Context, end int64) error {
	if end < r.Offset {
		return Lost("the partition was cut back to offset %d after it had been read up to %d", end, r.Offset)
	}
	// A replica learns epochs from the batches that it copies, so it lacks one that had been compacted away.
	settings, err := r.Client.Settings(ctx, r.Topic)
	if err != nil {
		return err
	} else if !Compacted(settings) {
		return Lost("the partition was cut back, and has other messages in place of those that were read before offset %d", r.Offset)
	}
	r.Epoch = -1
	return Transient(errors.New("the leader has none of the messages of the epoch that was last read"))
}
