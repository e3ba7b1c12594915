package broker

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Topic is what the cluster says of one.
type Topic struct {
	ID       [16]byte // a topic that is deleted and made again has another
	Leaders  []Leader // by partition
	Replicas int
	Brokers  []string // the addresses of all the cluster's
}

// Leader is the broker that serves a partition. It is -1 while there is none.
type Leader struct{ Broker, Epoch int32 }

// spreading is how long the news of a new topic may take to reach every broker.
const spreading = 3 * time.Second

// ErrNoTopic says that a topic does not exist.
var ErrNoTopic = errors.New("the topic does not exist")

// Describe asks a broker, and never a cache. It creates no topic.
func (c Client) Describe(ctx context.Context, name string) (Topic, error) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &name}}
	for began := time.Now(); ; {
		asked := time.Now()
		response, err := request.RequestWith(ctx, c)
		if err != nil {
			return Topic{}, err
		}
		if len(response.Topics) != 1 {
			return Topic{}, errIncomplete
		}
		if err := kerr.ErrorForCode(response.Topics[0].ErrorCode); !errors.Is(err, kerr.UnknownTopicOrPartition) {
			return topicOf(response, err)
		}
		if asked.Sub(began) > spreading {
			return Topic{}, Final(ErrNoTopic)
		}
		select {
		case <-time.After(spreading / 30):
		case <-ctx.Done():
			return Topic{}, ctx.Err()
		}
	}
}

var errIncomplete = errors.New("the broker's answer leaves out what was asked for")

func topicOf(response *kmsg.MetadataResponse, err error) (Topic, error) {
	if err != nil {
		return Topic{}, err
	}
	answer := &response.Topics[0]
	topic := Topic{ID: answer.TopicID, Leaders: make([]Leader, len(answer.Partitions))}
	for _, b := range response.Brokers {
		topic.Brokers = append(topic.Brokers, net.JoinHostPort(b.Host, strconv.Itoa(int(b.Port))))
	}
	for _, p := range answer.Partitions {
		if p.Partition < 0 || int(p.Partition) >= len(topic.Leaders) {
			return Topic{}, errIncomplete
		}
		topic.Leaders[p.Partition], topic.Replicas = Leader{p.Leader, p.LeaderEpoch}, len(p.Replicas)
	}
	if len(topic.Leaders) == 0 {
		return Topic{}, errIncomplete
	}
	return topic, nil
}

// What [Client.Offsets] takes in place of a time.
const (
	Earliest = -2
	Latest   = -1 // after the last record, even if its transaction is open
)

// Offsets gives, for count partitions from first on, that of the first record at or after
// a time in Unix milliseconds. It is -1 if there is none.
func (c Client) Offsets(ctx context.Context, topic string, first int32, count int, when int64) ([]int64, error) {
	asked := kmsg.ListOffsetsRequestTopic{Topic: topic}
	for i := range int32(count) {
		asked.Partitions = append(asked.Partitions, kmsg.ListOffsetsRequestTopicPartition{Partition: first + i, CurrentLeaderEpoch: -1, Timestamp: when, MaxNumOffsets: 1})
	}
	request := kmsg.NewPtrListOffsetsRequest()
	request.Topics = append(request.Topics, asked)
	response, err := request.RequestWith(ctx, c)
	if err != nil {
		return nil, err
	}
	offsets := make([]int64, count)
	for _, answer := range response.Topics {
		for _, p := range answer.Partitions {
			if err := kerr.ErrorForCode(p.ErrorCode); err != nil {
				return nil, fmt.Errorf("partition %d: %w", p.Partition, err)
			}
			if i := int(p.Partition - first); i >= 0 && i < len(offsets) {
				offsets[i] = p.Offset
				count--
			}
		}
	}
	if count != 0 {
		return nil, errIncomplete
	}
	return offsets, nil
}

// Settings gives a topic's configuration, or nil if the client is not allowed to see that.
func (c Client) Settings(ctx context.Context, topic string) (map[string]string, error) {
	request := kmsg.NewPtrDescribeConfigsRequest()
	request.Resources = []kmsg.DescribeConfigsRequestResource{{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic}}
	response, err := request.RequestWith(ctx, c)
	if err != nil {
		return nil, err
	}
	var settings map[string]string
	for _, resource := range response.Resources {
		if err := kerr.ErrorForCode(resource.ErrorCode); errors.Is(err, kerr.TopicAuthorizationFailed) {
			continue
		} else if err != nil {
			return nil, err
		}
		settings = map[string]string{}
		for _, setting := range resource.Configs {
			if setting.Value != nil {
				settings[setting.Name] = *setting.Value
			}
		}
	}
	return settings, nil
}

// Compacted reports whether a topic's settings say that it is.
func Compacted(settings map[string]string) bool {
	return strings.Contains(settings["cleanup.policy"], "compact")
}

// Create makes a topic. It gives kerr.TopicAlreadyExists if there is one.
func (c Client) Create(ctx context.Context, name string, partitions, replicas int, settings map[string]string) error {
	topic := kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: int32(partitions), ReplicationFactor: int16(replicas)}
	for name, value := range settings {
		topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: name, Value: &value})
	}
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = append(request.Topics, topic)
	response, err := request.RequestWith(ctx, c)
	if err != nil {
		return err
	}
	if len(response.Topics) != 1 {
		return errIncomplete
	}
	return kerr.ErrorForCode(response.Topics[0].ErrorCode)
}

// Trim removes the records before an offset from each of a topic's first partitions.
func (c Client) Trim(ctx context.Context, topic string, before ...int64) error {
	asked := kmsg.DeleteRecordsRequestTopic{Topic: topic}
	for partition, offset := range before {
		asked.Partitions = append(asked.Partitions, kmsg.DeleteRecordsRequestTopicPartition{Partition: int32(partition), Offset: offset})
	}
	request := kmsg.NewPtrDeleteRecordsRequest()
	request.Topics = append(request.Topics, asked)
	response, err := request.RequestWith(ctx, c)
	if err != nil {
		return err
	}
	for _, answer := range response.Topics {
		for _, p := range answer.Partitions {
			refusal := kerr.ErrorForCode(p.ErrorCode)
			if errors.Is(refusal, kerr.OffsetOutOfRange) {
				refusal = Transient(refusal) // a new leader has yet to learn how much is replicated
			}
			err = errors.Join(err, refusal)
		}
	}
	return err
}
