// Package broker makes the requests that the Kafka connector needs, through franz-go.
package broker

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dfgen/dfgen/connectors/internal/retry"
)

// Client is a franz-go client that neither consumes nor transacts of its own accord.
type Client struct{ *kgo.Client }

// defaults come before the user's options. Waits are short, because [Retry] goes on where the client gives up.
func defaults() []kgo.Opt {
	return []kgo.Opt{
		kgo.ClientID("dfgen"), kgo.DisableClientMetrics(), kgo.RetryTimeout(2 * time.Second), kgo.FetchMaxWait(500 * time.Millisecond),
		kgo.MetadataMinAge(250 * time.Millisecond), kgo.UnknownTopicRetries(40),
	}
}

// New connects to nothing yet.
func New(options []kgo.Opt, overrides ...kgo.Opt) (Client, error) {
	client, err := kgo.NewClient(slices.Concat(defaults(), options, overrides)...)
	return Client{client}, err
}

// Knowing gives options for clients that are made later in a run, and must not depend on the seeds being up.
func (c Client) Knowing(options []kgo.Opt, topic Topic) []kgo.Opt {
	seeds := slices.Concat(Setting[[]string](c, kgo.SeedBrokers), topic.Brokers)
	slices.Sort(seeds)
	return append(slices.Clip(options), kgo.SeedBrokers(slices.Compact(seeds)...))
}

// Setting gives the value of one of a client's options, such as kgo.FetchMaxWait.
func Setting[V any](c Client, option any) V {
	value, _ := c.OptValue(option).(V)
	return value
}

// Check refuses the user's options that would work against the connector.
func (c Client) Check() error {
	switch {
	case Setting[string](c, kgo.ConsumerGroup) != "", len(c.GetConsumeTopics()) > 0:
		return errors.New("leave out the client's options for groups and topics: the checkpoint keeps the offsets")
	case c.OptValues(kgo.TransactionalID)[1] == true, Setting[bool](c, kgo.DisableIdempotentWrite), Setting[bool](c, kgo.DefaultProduceTopicAlways):
		return errors.New("leave out kgo.TransactionalID, kgo.DisableIdempotentWrite and kgo.DefaultProduceTopicAlways: the sink sees to those")
	}
	return nil
}

// Retry makes an attempt until it succeeds, or fails in a way that waiting cannot cure.
func Retry(ctx context.Context, work string, attempt func() error) error {
	work = "kafka: " + work
	if err := retry.Do(ctx, work, isTransient, attempt); err != nil {
		return fmt.Errorf("%s: %w", work, err)
	}
	return nil
}

// verdict is an error that says whether it may pass.
type verdict struct {
	error
	transient bool
}

func (v verdict) Unwrap() error { return v.error }

// Final marks an error that [Retry] gives up at.
func Final(err error) error { return verdict{err, false} }

// Transient marks an error that [Retry] goes on after.
func Transient(err error) error { return verdict{err, true} }

// isTransient takes any trouble with a connection to be so, since the client does not export those errors.
func isTransient(err error) bool {
	if v, ok := errors.AsType[verdict](err); ok {
		return v.transient
	}
	if answer, ok := errors.AsType[*kerr.Error](err); ok {
		return answer.Retriable || errors.Is(answer, kerr.FencedLeaderEpoch) || errors.Is(answer, kerr.ReplicaNotAvailable)
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !untrusted && !refusedByBroker(err)
}

// refusedByBroker looks for a TLS alert about the handshake. One that is stopping may send others.
func refusedByBroker(err error) bool {
	alert, ok := errors.AsType[*net.OpError](err)
	return ok && alert.Op == "remote error" && slices.ContainsFunc([]string{"certificate", "handshake failure", "protocol version"},
		func(words string) bool { return strings.Contains(alert.Err.Error(), words) })
}
