package main

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// topic has values of random bytes, uncompressed, so that neither side's time goes on what they must share.
// Messages are dealt to the partitions in turn, a thousand for each second of their own times.
type topic struct{ partitions, messages, bytes int }

func connect(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append(options, kgo.SeedBrokers(*broker), kgo.DisableClientMetrics())...)
}

// fill makes such a topic.
func (t topic) fill(ctx context.Context) (name string, remove func() error, err error) {
	name = "dfgen-bench-" + rand.Text()
	client, err := connect(kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerBatchCompression(kgo.NoCompression()),
		kgo.MetadataMinAge(100*time.Millisecond), kgo.UnknownTopicRetries(100))
	if err != nil {
		return "", nil, err
	}
	remove = func() error {
		defer client.Close()
		request := kmsg.NewPtrDeleteTopicsRequest()
		request.TopicNames, request.Topics = []string{name}, []kmsg.DeleteTopicsRequestTopic{{Topic: &name}}
		_, err := request.RequestWith(ctx, client)
		return err
	}
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: name, NumPartitions: int32(t.partitions), ReplicationFactor: 1}}
	response, err := request.RequestWith(ctx, client)
	if err == nil {
		err = kerr.ErrorForCode(response.Topics[0].ErrorCode)
	}
	if err == nil {
		err = t.produce(ctx, client, name)
	}
	if err != nil {
		return "", nil, errors.Join(err, remove())
	}
	return name, remove, nil
}

func (t topic) produce(ctx context.Context, client *kgo.Client, name string) error {
	began, sent := time.Now().Add(-24*time.Hour), kgo.AbortingFirstErrPromise(client)
	for i := range t.messages {
		record := &kgo.Record{Topic: name, Partition: int32(i % t.partitions), Value: make([]byte, t.bytes), Timestamp: began.Add(time.Duration(i) * time.Millisecond)}
		_, _ = rand.Read(record.Value) // it never fails
		client.Produce(ctx, record, sent.Promise())
	}
	return sent.Err()
}
