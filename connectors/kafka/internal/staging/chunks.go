package staging

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/dfgen/dfgen/connectors/kafka/internal/broker"
)

// A batch is a stream of bytes, cut into chunks of this size wherever its messages begin
// and end. Each message is in Kafka's own encoding of a record, after its length.
const (
	chunkBytes  = 256 << 10
	lengthBytes = 4
	noTime      = math.MinInt64
)

func (b *batch) key(chunk int) []byte { return fmt.Appendf(nil, "%s %d", b.Tag, chunk) }

func appendRecord(to []byte, r *kgo.Record) []byte {
	encoded := kmsg.Record{Key: r.Key, Value: r.Value, OffsetDelta: r.Partition, TimestampDelta64: noTime}
	if !r.Timestamp.IsZero() {
		encoded.TimestampDelta64 = r.Timestamp.UnixMilli()
	}
	for _, header := range r.Headers {
		encoded.Headers = append(encoded.Headers, kmsg.Header{Key: header.Key, Value: header.Value})
	}
	start := len(to)
	to = encoded.AppendTo(binary.BigEndian.AppendUint32(to, 0))
	binary.BigEndian.PutUint32(to[start:], uint32(len(to)-start-lengthBytes))
	return to
}

// cutRecords gives the whole records at the front of a stream, and the rest of it.
func cutRecords(stream []byte, topic string) (records []kgo.Record, rest []byte, err error) {
	for len(stream) >= lengthBytes {
		end := lengthBytes + int(binary.BigEndian.Uint32(stream))
		if len(stream) < end {
			break
		}
		var encoded kmsg.Record
		if err := encoded.ReadFrom(stream[lengthBytes:end]); err != nil {
			return nil, nil, broker.Final(fmt.Errorf("the output that was waiting is damaged: %w", err))
		}
		r := kgo.Record{Topic: topic, Partition: encoded.OffsetDelta, Key: encoded.Key, Value: encoded.Value}
		if encoded.TimestampDelta64 != noTime {
			r.Timestamp = time.UnixMilli(encoded.TimestampDelta64)
		}
		for _, header := range encoded.Headers {
			r.Headers = append(r.Headers, kgo.RecordHeader{Key: header.Key, Value: header.Value})
		}
		records, stream = append(records, r), stream[end:]
	}
	return records, stream, nil
}

func (s *Stage) reader(partition int32, offset int64) *broker.Reader {
	return &broker.Reader{Client: s.producer.Client, Topic: s.name, Partition: partition, Position: broker.Position{TopicID: s.id, Offset: offset, Epoch: -1}}
}

// readBack passes a batch's records to use, a chunk's worth at a time.
func (s *Stage) readBack(ctx context.Context, b *batch, use func([]kgo.Record) error) error {
	var stream []byte
	chunks := 0
	for reader := s.reader(chunksPartition, b.From); reader.Offset < b.To; {
		fetched, err := reader.Fetch(ctx)
		if err != nil {
			return err
		}
		if fetched.End < b.To {
			return fmt.Errorf("%s ends at offset %d, but had output up to %d", s.name, fetched.End, b.To) // a new leader may be behind
		}
		for _, chunk := range fetched.Records {
			if !bytes.Equal(chunk.Key, b.key(chunks)) {
				continue
			}
			chunks++
			var records []kgo.Record
			if records, stream, err = cutRecords(append(slices.Clip(stream), chunk.Value...), s.target.Topic); err != nil {
				return err
			}
			if err := use(records); err != nil {
				return err
			}
		}
	}
	if chunks != b.Chunks {
		return broker.Lost("%s has only %d of the %d parts of the output that was waiting there", s.name, chunks, b.Chunks)
	}
	return nil
}
