//go:build integration

package kafka_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/goleak"

	"github.com/dfgen/dfgen/connectors/kafka"
	"github.com/dfgen/dfgen/connectors/kafka/internal/flows"
	"github.com/dfgen/dfgen/internal/kafkatest"
	"github.com/dfgen/dfgen/internal/services"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newTopic(t *testing.T, partitions int, settings ...string) *kafkatest.Topic {
	t.Helper()
	return kafkatest.New(t, services.Address(t, "kafka"), partitions, settings...)
}

// job copies one topic to another. Its input and its sink serve all its runs.
type job struct {
	t        *testing.T
	from, to *kafkatest.Topic
	in       kafka.Input
	out      *kafka.Sink
	state    string // "" for no checkpoints
}

func newJob(t *testing.T, from *kafkatest.Topic, options ...kafka.ReadOption) *job {
	j := &job{t: t, from: from, to: kafkatest.New(t, from.Address, 1), state: t.TempDir()}
	return j.with(kafka.Brokers(from.Address), options...)
}

func (j *job) with(cluster kafka.Cluster, options ...kafka.ReadOption) *job {
	j.in, j.out = kafka.Read(cluster, j.from.Name, options...), kafka.Write(cluster, j.to.Name, j.to.Name)
	return j
}

func (j *job) run(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	options := []flow.Option{flow.Workers(2)}
	if j.state != "" {
		options = append(options, flow.Checkpoints(j.state, 50*time.Millisecond))
	}
	return flows.Copy(j.in, j.out).Run(ctx, options...)
}

// start runs something in the background, and gives what cancels it and waits.
func start(t *testing.T, run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := run(ctx); ctx.Err() == nil || !errors.Is(err, context.Canceled) {
			t.Errorf("the run ended with %v", err)
		}
	}()
	t.Cleanup(func() { <-ended })
	return func() { cancel(); <-ended }
}

// awaitOutput waits for so many messages, and then requires exactly these, in any order.
func (j *job) awaitOutput(want ...string) {
	j.t.Helper()
	j.to.Await("the output", func() bool { return len(j.to.Records()) >= len(want) || j.t.Failed() })
	equal(j.t, slices.Sorted(slices.Values(j.to.Values())), slices.Sorted(slices.Values(want)))
}

// runUntil is awaitOutput during a run.
func (j *job) runUntil(want ...string) {
	j.t.Helper()
	defer start(j.t, j.run)()
	j.awaitOutput(want...)
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%.2000s", diff)
	}
}

func failsWith(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want one that says %q", err, text)
	}
}

func numbers(from, to int) (list []string) {
	for n := from; n < to; n++ {
		list = append(list, strconv.Itoa(n))
	}
	return list
}

// begin adds a value to the first partition in a transaction, and gives what ends that.
func begin(t *testing.T, topic *kafkatest.Topic, value string) (end func(kgo.TransactionEndTry)) {
	client := topic.Client(kgo.TransactionalID(topic.Name+value), kgo.TransactionTimeout(10*time.Minute))
	topic.Must(client.BeginTransaction())
	topic.Must(client.ProduceSync(t.Context(), kgo.StringRecord(value)).FirstErr())
	return func(how kgo.TransactionEndTry) { topic.Must(client.EndTransaction(t.Context(), how)) }
}
