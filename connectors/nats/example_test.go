package nats_test

import (
	"context"
	"log"
	"time"

	client "github.com/nats-io/nats.go"

	"github.com/dfgen/dfgen/connectors/nats"
	"github.com/dfgen/dfgen/connectors/nats/internal/natstest"
	"github.com/dfgen/dfgen/runtime/flow"
)

// Relay is a dataflow that decodes what input(from) reads, and gives it to sink(to) under another subject.
func Example() {
	server := nats.Server{
		URL:     "tls://127.0.0.1:4222",
		Options: []client.Option{client.RootCAs("ca.pem"), client.UserCredentials("job.creds")},
	}
	from, to := nats.Read(server, "RAW").Subjects("raw.numbers.>"), nats.Publish(server, "CLEAN")
	report := func(f flow.Failed[nats.Message]) { log.Print(f.Record.Sequence, f.Err) }
	relay := natstest.Relay(from, func(int64) {}, "clean.numbers", to, report)
	log.Print(relay.Run(context.Background(), flow.Checkpoints("state", time.Second)))
}
