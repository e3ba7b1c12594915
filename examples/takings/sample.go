package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/dfgen/dfgen/connectors/kafka"
)

var shops = []string{"airport", "harbour", "market", "station", "university"}

// samplePayment gives the nth of a series that has one a second, up to five seconds out of order.
func samplePayment(n int) Payment {
	random := rand.New(rand.NewPCG(uint64(n), 0))
	return Payment{shops[random.IntN(len(shops))], time.Date(2027, 1, 1, 0, 0, n+random.IntN(6), 0, time.UTC), 100 + random.Int64N(5000)}
}

// The table has no key, so that nothing but the sink keeps a row from being there twice.
func makeTable(ctx context.Context, pool *pgxpool.Pool, name string) error {
	_, err := pool.Exec(ctx, "create table "+pgx.Identifier{name}.Sanitize()+" (shop text not null, minute timestamptz not null, cents bigint not null)")
	return err
}

func makeSample(ctx context.Context, brokers string, pool *pgxpool.Pool) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(strings.Split(brokers, ",")...), kgo.DisableClientMetrics(),
		kgo.MetadataMinAge(100*time.Millisecond), kgo.UnknownTopicRetries(100))
	if err != nil {
		return err
	}
	defer client.Close()
	if err := errors.Join(makeTopics(ctx, client, *from, *to), makeTable(ctx, pool, *to)); err != nil {
		return err
	}
	sent := kgo.AbortingFirstErrPromise(client)
	for n := range *samples {
		payment := samplePayment(n)
		message, err := kafka.ToJSON(payment.Shop, payment)
		if err != nil {
			return err
		}
		client.Produce(ctx, &kgo.Record{Topic: *from, Key: message.Key, Value: message.Value}, sent.Promise())
	}
	return sent.Err()
}

func makeTopics(ctx context.Context, client *kgo.Client, names ...string) error {
	request := kmsg.NewPtrCreateTopicsRequest()
	for _, name := range names {
		request.Topics = append(request.Topics, kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: 3, ReplicationFactor: -1})
	}
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return err
	}
	for _, topic := range response.Topics {
		if err := kerr.ErrorForCode(topic.ErrorCode); err != nil {
			return fmt.Errorf("making the topic %s: %w", topic.Topic, err)
		}
	}
	return nil
}
