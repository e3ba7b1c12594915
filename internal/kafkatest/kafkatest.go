//go:build integration

// Package kafkatest lets tests work on a topic with franz-go alone, and so check the connector from outside.
package kafkatest

import (
	"context"
	"crypto/rand"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// patience turns a wait that would never end into a failure.
const patience = 5 * time.Minute

// Topic is one that a test has to itself.
type Topic struct {
	Name, Address string
	Partitions    int

	t      testing.TB
	ctx    context.Context
	client *kgo.Client
}

// New makes a topic with a name of its own. The settings are names, each followed by its value.
func New(t testing.TB, address string, partitions int, settings ...string) *Topic {
	t.Helper()
	p := Named(t, address, rand.Text(), partitions)
	p.Create(settings...)
	return p
}

// Named stands for a topic that may not exist.
func Named(t testing.TB, address, name string, partitions int) *Topic {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	p := &Topic{Name: name, Address: address, Partitions: partitions, t: t, ctx: ctx}
	p.client = p.Client()
	return p
}

// Client gives one that produces to the partition that a record names. It is closed when the test ends.
func (p *Topic) Client(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(p.Address), kgo.DefaultProduceTopic(p.Name), kgo.DisableClientMetrics(),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.MetadataMinAge(50*time.Millisecond), kgo.UnknownTopicRetries(-1),
		kgo.RetryTimeout(patience), kgo.RequestTimeoutOverhead(time.Minute))...)
	p.Must(err)
	p.t.Cleanup(client.Close)
	return client
}

// Must ends the test at an error.
func (p *Topic) Must(err error) {
	if p.t.Helper(); err != nil {
		p.t.Fatal(err)
	}
}

// Await asks until a condition holds.
func (p *Topic) Await(what string, holds func() bool) {
	for p.t.Helper(); !holds(); time.Sleep(20 * time.Millisecond) {
		if p.ctx.Err() != nil {
			p.t.Fatal("gave up waiting for ", what)
		}
	}
}

// Create makes the topic, and waits until it can be read.
func (p *Topic) Create(settings ...string) {
	topic := kmsg.CreateTopicsRequestTopic{Topic: p.Name, NumPartitions: int32(p.Partitions), ReplicationFactor: 1}
	for i := 0; i < len(settings); i += 2 {
		topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: settings[i], Value: &settings[i+1]})
	}
	p.addPartitions(func() int16 {
		response, err := (&kmsg.CreateTopicsRequest{Topics: []kmsg.CreateTopicsRequestTopic{topic}, TimeoutMillis: 60_000}).RequestWith(p.ctx, p.client)
		p.Must(err)
		return response.Topics[0].ErrorCode
	})
}

func (p *Topic) addPartitions(ask func() (code int16)) {
	// On a busy machine, the controller may take the only broker for dead for a while.
	p.Await("a broker", func() bool {
		code := ask()
		if code != kerr.InvalidReplicationFactor.Code {
			p.Must(kerr.ErrorForCode(code))
		}
		return code == 0
	})
	p.Ends()
	p.client.Close()
	p.client = p.Client()
}

// Delete removes the topic.
func (p *Topic) Delete() {
	request := kmsg.DeleteTopicsRequest{Topics: []kmsg.DeleteTopicsRequestTopic{{Topic: &p.Name}}, TimeoutMillis: 60_000}
	response, err := request.RequestWith(p.ctx, p.client)
	p.Must(err)
	p.Must(kerr.ErrorForCode(response.Topics[0].ErrorCode))
	p.Await("the topic to go", func() bool {
		response, err := (&kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &p.Name}}}).RequestWith(p.ctx, p.client)
		return err == nil && response.Topics[0].ErrorCode != 0
	})
}

// Grow adds a partition.
func (p *Topic) Grow() {
	p.Partitions++
	request := kmsg.CreatePartitionsRequest{Topics: []kmsg.CreatePartitionsRequestTopic{{Topic: p.Name, Count: int32(p.Partitions)}}, TimeoutMillis: 60_000}
	p.addPartitions(func() int16 {
		response, err := request.RequestWith(p.ctx, p.client)
		p.Must(err)
		return response.Topics[0].ErrorCode
	})
}

// Trim does what retention would, to the records before an offset.
func (p *Topic) Trim(partition int32, before int64) {
	partitions := []kmsg.DeleteRecordsRequestTopicPartition{{Partition: partition, Offset: before}}
	request := kmsg.DeleteRecordsRequest{Topics: []kmsg.DeleteRecordsRequestTopic{{Topic: p.Name, Partitions: partitions}}, TimeoutMillis: 60_000}
	p.Await("the records to go", func() bool {
		response, err := request.RequestWith(p.ctx, p.client)
		return err == nil && response.Topics[0].Partitions[0].ErrorCode == 0
	})
}

// Produce adds records.
func (p *Topic) Produce(records ...*kgo.Record) {
	p.t.Helper()
	p.Must(p.client.ProduceSync(p.ctx, records...).FirstErr())
}

// Put adds values to a partition.
func (p *Topic) Put(partition int32, values ...string) {
	var records []*kgo.Record
	for _, value := range values {
		records = append(records, &kgo.Record{Partition: partition, Value: []byte(value)})
	}
	p.Produce(records...)
}

// Starts gives each partition's earliest offset, and Ends the offset after its last.
func (p *Topic) Starts() []int64 { return p.offsets(-2, 0) }

// Ends is as for Starts.
func (p *Topic) Ends() []int64 { return p.offsets(-1, 0) }

func (p *Topic) offsets(when int64, isolation int8) []int64 {
	asked := kmsg.ListOffsetsRequestTopic{Topic: p.Name}
	for i := range int32(p.Partitions) {
		asked.Partitions = append(asked.Partitions, kmsg.ListOffsetsRequestTopicPartition{Partition: i, CurrentLeaderEpoch: -1, Timestamp: when})
	}
	offsets := make([]int64, p.Partitions)
	p.Await("the topic's offsets", func() bool {
		request := kmsg.ListOffsetsRequest{ReplicaID: -1, IsolationLevel: isolation, Topics: []kmsg.ListOffsetsRequestTopic{asked}}
		response, err := request.RequestWith(p.ctx, p.client)
		if err != nil {
			return false
		}
		for _, topic := range response.Topics {
			for _, answer := range topic.Partitions {
				if offsets[answer.Partition] = answer.Offset; answer.ErrorCode != 0 {
					return false
				}
			}
		}
		return true
	})
	return offsets
}

// Records gives what a read-committed consumer sees of all that has been written so far, in
// order within each partition. It waits for any open transaction to end.
func (p *Topic) Records() (records []*kgo.Record) {
	p.t.Helper()
	ends, left := p.Ends(), 0
	for i, start := range p.Starts() {
		if start < ends[i] {
			left++
		}
	}
	consumer := p.Client(kgo.ConsumeTopics(p.Name), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(), kgo.FetchMaxWait(100*time.Millisecond))
	defer consumer.Close()
	for left > 0 {
		fetches := consumer.PollFetches(p.ctx)
		p.Must(fetches.Err())
		for _, record := range fetches.Records() {
			if !record.Attrs.IsControl() {
				records = append(records, record)
			}
			if end := &ends[record.Partition]; *end > 0 && record.Offset+1 >= *end {
				*end, left = 0, left-1
			}
		}
	}
	return records
}

// Values is Records, for the values alone.
func (p *Topic) Values() (values []string) {
	p.t.Helper()
	for _, record := range p.Records() {
		values = append(values, string(record.Value))
	}
	return values
}
