//go:build integration

package kafka_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/dfgen/dfgen/connectors/kafka"
	"github.com/dfgen/dfgen/connectors/kafka/internal/broker"
	"github.com/dfgen/dfgen/internal/kafkatest"
	"github.com/dfgen/dfgen/internal/services"
)

const password = "not-for-logs"

func withPassword(t *testing.T, server *services.Server, password string) kafka.Cluster {
	address, err := os.ReadFile(filepath.Join(server.Dir, "sasl"))
	if err != nil {
		t.Fatal(err)
	}
	return kafka.Brokers(string(address), kgo.SASL(plain.Auth{User: "dfgen", Pass: password}.AsMechanism()))
}

// readFromAMissingEpoch resumes after a message of the epoch before the leader's. That was the restart, so it has none.
func readFromAMissingEpoch(t *testing.T, topic *kafkatest.Topic) error {
	ctx, client := t.Context(), broker.Client{Client: topic.Client()}
	var described broker.Topic
	topic.Await("a leader", func() bool {
		topic.Ends()
		described, _ = client.Describe(ctx, topic.Name)
		return len(described.Leaders) > 0 && described.Leaders[0].Broker >= 0
	})
	reader := broker.Reader{Client: client, Topic: topic.Name, Position: broker.Position{TopicID: described.ID, Offset: 1, Epoch: described.Leaders[0].Epoch - 1}}
	return broker.Retry(ctx, "reading", func() error {
		batch, err := reader.Fetch(ctx)
		if err == nil {
			equal(t, string(batch.Records[0].Value), "1")
		}
		return err
	})
}

// A broker takes seconds to start, so all that needs one of its own shares a restart.
func TestABrokerThatIsKilled(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = log.Close() }()
	usual := slog.Default()
	slog.SetDefault(slog.New(slog.NewTextHandler(log, nil)))
	defer slog.SetDefault(usual)
	t.Parallel()
	server := services.Start(t, "kafka")
	cluster := withPassword(t, server, password)
	another := func() *job { return newJob(t, kafkatest.New(t, server.Address, 1)).with(cluster) }

	refused := another().with(withPassword(t, server, "wrong-"+password))
	refusal := refused.run(t.Context())
	failsWith(t, refusal, "SASL_AUTHENTICATION_FAILED")

	durable, direct, emptied, cutBack, refilled := another(), another(), another(), another(), another()
	direct.state = ""
	for _, j := range []*job{emptied, cutBack, refilled} {
		j.from.Put(0, "0", "1")
		j.runUntil("0", "1")
	}
	emptied.from.Trim(0, 2)
	stopDurable, stopDirect := start(t, durable.run), start(t, direct.run)
	for _, j := range []*job{durable, direct} {
		j.from.Put(0, "0")
		j.awaitOutput("0")
	}
	for _, j := range []*job{durable, direct} {
		j.from.Put(0, numbers(1, 20_000)...)
	}
	whole, compacted := kafkatest.New(t, server.Address, 1), kafkatest.New(t, server.Address, 1, "cleanup.policy", "compact")
	for _, topic := range []*kafkatest.Topic{whole, compacted} {
		topic.Produce(kgo.KeyStringRecord("a", "0"), kgo.KeyStringRecord("b", "1"))
	}

	server.Kill()
	for _, j := range []*job{cutBack, refilled} { // as if the machine had lost power
		j.from.Must(os.Truncate(filepath.Join(server.Dir, "data", j.from.Name+"-0", "00000000000000000000.log"), 0))
	}
	server.Start()

	for _, j := range []*job{durable, direct} {
		j.from.Put(0, "20000")
		j.awaitOutput(numbers(0, 20_001)...)
	}
	stopDurable()
	stopDirect()
	emptied.from.Put(0, "2")
	emptied.runUntil("0", "1", "2")
	failsWith(t, cutBack.run(t.Context()), "the partition was cut back")
	refilled.from.Put(0, "a", "b", "c")
	failsWith(t, refilled.run(t.Context()), "the partition was cut back to offset 0 after it had been read up to 2")
	failsWith(t, readFromAMissingEpoch(t, whole), "has other messages in place of those")
	compacted.Must(readFromAMissingEpoch(t, compacted))

	logged, err := os.ReadFile(log.Name())
	durable.from.Must(err)
	shown := fmt.Sprintf("%v %+v %#v %#v %s", refusal, durable.in, durable.in, durable.out, logged)
	if !strings.Contains(shown, "waiting for a server") || strings.Contains(shown, password) {
		t.Errorf("want a warning and no password in: %s", shown)
	}
}
