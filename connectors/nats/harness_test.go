//go:build integration

package nats_test

import (
	"context"
	"crypto/rand"
	"slices"
	"testing"
	"time"

	client "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/dfgen/dfgen/connectors/internal/faults"
	"github.com/dfgen/dfgen/connectors/nats"
	"github.com/dfgen/dfgen/connectors/nats/internal/natstest"
	"github.com/dfgen/dfgen/internal/services"
	"github.com/dfgen/dfgen/runtime/flow"
)

var must, refused = faults.Must, faults.Refused

// window is the shortest duplicate window that a server allows, so that tests cannot lean on it.
const window = 100 * time.Millisecond

// stream is one of a test's own. Its subjects are its name and those below that.
type stream struct {
	t      *testing.T
	server nats.Server
	config jetstream.StreamConfig
	name   string
}

func shared(t *testing.T, edits ...func(*jetstream.StreamConfig)) stream {
	t.Parallel()
	return at(t, services.Address(t, "nats"), edits...)
}

func at(t *testing.T, url string, edits ...func(*jetstream.StreamConfig)) stream {
	name := rand.Text()
	s := stream{t, nats.Server{URL: url}, jetstream.StreamConfig{Name: name, Subjects: []string{name, name + ".>"}, Duplicates: window}, name}
	for _, edit := range edits {
		edit(&s.config)
	}
	s.create()
	return s
}

func (s stream) another(edits ...func(*jetstream.StreamConfig)) stream {
	return at(s.t, s.server.URL, edits...)
}

func (s stream) through(dialer faults.Dialer) stream {
	s.server.Options = []client.Option{client.SetCustomDialer(dialer)}
	return s
}

// connect gives a new connection, since the server may have restarted.
func (s stream) connect() jetstream.JetStream {
	conn, err := client.Connect(s.server.URL, client.NoReconnect(), client.Timeout(time.Minute))
	must(s.t, err)
	s.t.Cleanup(conn.Close)
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(time.Minute), jetstream.WithPublishAsyncMaxPending(1<<20))
	must(s.t, err)
	return js
}

func (s stream) create() {
	_, err := s.connect().CreateStream(s.t.Context(), s.config)
	must(s.t, err)
}

func (s stream) handle() jetstream.Stream {
	handle, err := s.connect().Stream(s.t.Context(), s.name)
	must(s.t, err)
	return handle
}

func (s stream) add(subject string, first, last int64) stream {
	js := s.connect()
	for n := first; n <= last; n++ {
		_, err := js.PublishAsync(s.name+subject, natstest.Message("", n).Data)
		must(s.t, err)
	}
	<-js.PublishAsyncComplete()
	return s
}

// numbers reads the sinks' subject with the plain client.
func (s stream) numbers() (numbers []int64) {
	consumer, err := s.handle().CreateConsumer(s.t.Context(), jetstream.ConsumerConfig{
		FilterSubject: s.name, AckPolicy: jetstream.AckNonePolicy, InactiveThreshold: time.Hour,
	})
	must(s.t, err)
	messages, err := consumer.Messages(jetstream.PullHeartbeat(time.Second), jetstream.WithMessagesErrOnMissingHeartbeat(false))
	must(s.t, err)
	defer messages.Stop()
	for range consumer.CachedInfo().NumPending {
		message, err := messages.Next()
		if err != nil {
			s.t.Fatalf("after %d messages of %d: %v", len(numbers), consumer.CachedInfo().NumPending, err)
		}
		n, err := natstest.Number(nats.Message{Data: message.Data()})
		must(s.t, err)
		numbers = append(numbers, n)
	}
	return numbers
}

func (s stream) hasInOrder(n int) { s.t.Helper(); faults.Counted(s.t, s.numbers(), n) }

func (s stream) has(n int) {
	s.t.Helper()
	faults.Counted(s.t, slices.Sorted(slices.Values(s.numbers())), n)
}

func (s stream) input() nats.Input { return nats.Read(s.server, s.name) }

func (s stream) sink() *nats.Sink { return nats.Publish(s.server, s.name) }

func (s stream) relay(ctx context.Context, from nats.Input, see func(int64), options ...flow.Option) error {
	return natstest.Relay(from, see, s.name, s.sink(), func(f flow.Failed[nats.Message]) { s.t.Error(f.Err) }).Run(ctx, options...)
}

// relayUpTo follows an input until it gives a number, or fails.
func (s stream) relayUpTo(last int64, from nats.Input, options ...flow.Option) error {
	ctx, cancel := context.WithCancel(s.t.Context())
	defer cancel()
	err := s.relay(ctx, from, func(n int64) {
		if n == last {
			cancel()
		}
	}, options...)
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func ignore(int64) {}

type opened struct {
	natstest.Writer
	ctx context.Context
}

func (o *opened) Open(ctx context.Context) error {
	o.ctx = context.WithoutCancel(ctx)
	return nil
}

// checkpointed gives a context such as a run with checkpoints passes to its sinks.
func (s stream) checkpointed() context.Context {
	var o opened
	must(s.t, natstest.Relay(s.another().input().UntilEnd(), ignore, "", &o, nil).Run(s.t.Context(), flow.Checkpoints(s.t.TempDir(), time.Hour)))
	return o.ctx
}
