// Package kafka connects dataflows to Apache Kafka, through franz-go. [Read] is an input
// and [Write] a sink, and in a run with checkpoints each message counts exactly once.
package kafka

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dfgen/dfgen/connectors/internal/jsonrules"
	"github.com/dfgen/dfgen/connectors/kafka/internal/broker"
)

// Cluster says how to reach the brokers. It holds no connection.
type Cluster struct {
	options func() ([]kgo.Opt, error) // a function, so that no way of printing a Cluster shows a secret
}

// Brokers gives the cluster that has brokers at some addresses, as in "a:9092,b:9092".
// The options are the client's own, such as kgo.DialTLSConfig and kgo.SASL.
func Brokers(addresses string, options ...kgo.Opt) Cluster {
	seeds := strings.Fields(strings.ReplaceAll(addresses, ",", " "))
	options = slices.Concat([]kgo.Opt{kgo.SeedBrokers(seeds...)}, options)
	return Cluster{func() ([]kgo.Opt, error) {
		if len(seeds) == 0 || strings.ContainsAny(addresses, "@/") {
			return nil, errors.New(`the brokers must be given as "host:port,host:port", with any password in kgo.SASL`)
		}
		return options, nil
	}}
}

// connect gives a client, and the options for more.
func (c Cluster) connect() (client broker.Client, options []kgo.Opt, err error) {
	if c.options == nil {
		return client, nil, errors.New("kafka: the Cluster is not from kafka.Brokers")
	}
	if options, err = c.options(); err == nil {
		client, err = broker.New(options)
	}
	if err == nil {
		if err = client.Check(); err != nil {
			client.Close()
		}
	}
	if err != nil {
		err = fmt.Errorf("kafka: %w", err)
	}
	return client, options, err
}

// Message is a record of a topic. One that was read shares its bytes with those that
// were fetched with it, so copy what is kept for long.
type Message struct {
	Key, Value []byte // nil is Kafka's null, which is not the same as empty
	Headers    []kgo.RecordHeader
	Time       time.Time // a sink gives a zero one the time at which it is published

	// These say where it was read. A sink ignores them, except for Partition with kgo.ManualPartitioner.
	Topic     string
	Partition int32
	Offset    int64
}

// JSON decodes a message's value, for an input's decode:. Keys match fields in any case.
func JSON[T any](m Message) (record T, err error) {
	if err = json.Unmarshal(m.Value, &record, decoding); err != nil {
		err = fmt.Errorf("%s, offset %d: %w", partitionName(m.Topic, m.Partition), m.Offset, err)
	}
	return record, err
}

var decoding = json.JoinOptions(json.MatchCaseInsensitiveNames(true), jsonv1.FormatDurationAsNano(true))

// ToJSON gives a message whose value is a record as JSON. With an empty key it has none.
func ToJSON[T any](key string, record T) (m Message, err error) {
	if key != "" {
		m.Key = []byte(key)
	}
	m.Value, err = json.Marshal(&record, jsonrules.For(reflect.TypeFor[T]()))
	return m, err
}

func partitionName(topic string, partition int32) string {
	return fmt.Sprintf("%s/%d", topic, partition)
}
