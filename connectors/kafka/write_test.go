//go:build integration

package kafka_test

import (
	"bytes"
	"context"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dfgen/dfgen/connectors/kafka"
	"github.com/dfgen/dfgen/connectors/kafka/internal/broker"
	"github.com/dfgen/dfgen/internal/kafkatest"
	"github.com/dfgen/dfgen/runtime/checkpoint"
	"github.com/dfgen/dfgen/runtime/checkpoint/inspect"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestMessagesArriveWhole(t *testing.T) {
	t.Parallel()
	from := newTopic(t, 1)
	from.Produce(
		&kgo.Record{Key: []byte("tombstone"), Timestamp: time.Now().Add(-time.Hour)},
		&kgo.Record{Key: []byte{}, Value: []byte{}, Headers: []kgo.RecordHeader{{Key: "a"}, {Key: "a", Value: []byte{0, 255}}}},
		&kgo.Record{Value: bytes.Repeat([]byte("large "), 150_000)},
		&kgo.Record{Value: []byte("last")},
	)
	contents := func(p *kafkatest.Topic) (list []kafka.Message) {
		for _, r := range p.Records() {
			list = append(list, kafka.Message{Key: r.Key, Value: r.Value, Headers: r.Headers, Time: r.Timestamp})
		}
		return list
	}
	for _, state := range []string{"", t.TempDir()} {
		j := newJob(t, from, kafka.Bounded())
		j.state = state
		from.Must(j.run(t.Context()))
		if got, want := contents(j.to), contents(from); len(want) != 4 || !reflect.DeepEqual(got, want) {
			t.Errorf("got %.20v, want %.20v", got, want)
		}
	}
}

func TestWithoutCheckpointsMessagesAreSentAsTheyCome(t *testing.T) {
	t.Parallel()
	j := newJob(t, newTopic(t, 2))
	j.state = ""
	j.from.Put(1, "0", "1")
	j.runUntil("0", "1")
}

func TestWithoutCheckpointsACancelledRunSendsWhatItWrote(t *testing.T) {
	t.Parallel()
	to := newTopic(t, 1)
	sink := kafka.Write(kafka.Brokers(to.Address, kgo.ProducerLinger(time.Minute)), to.Name, "unused")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	to.Must(sink.Open(ctx))
	to.Must(sink.Write(ctx, flow.At(0), []kafka.Message{{Value: []byte("0")}}))
	cancel()
	to.Must(sink.Close())
	equal(t, to.Values(), []string{"0"})
}

func TestWhatTheTopicWouldRefuseIsRefusedBeforeTheCheckpoint(t *testing.T) {
	t.Parallel()
	from := newTopic(t, 1)
	from.Put(0, strings.Repeat("x", 5000))
	for want, settings := range map[string][]string{
		"a message needs 5128 bytes": {"max.message.bytes", "5000"},
		"a message has no key":       {"cleanup.policy", "compact"},
	} {
		j := &job{t: t, from: from, to: newTopic(t, 1, settings...), state: t.TempDir()}
		failsWith(t, j.with(kafka.Brokers(from.Address), kafka.Bounded()).run(t.Context()), want)
	}
}

func TestTheSinksTopicIsAsSafeAsItsTarget(t *testing.T) {
	t.Parallel()
	j := &job{t: t, from: newTopic(t, 1), to: newTopic(t, 1, "min.insync.replicas", "2"), state: t.TempDir()}
	j.to.Must(j.with(kafka.Brokers(j.to.Address), kafka.Bounded()).run(t.Context()))
	settings, err := broker.Client{Client: j.to.Client()}.Settings(t.Context(), "dfgen-"+j.to.Name)
	j.to.Must(err)
	equal(t, settings["min.insync.replicas"], "2")
}

// A new leader refuses an offset past its high watermark, as any does one past its end.
func TestATrimThatIsAheadOfTheLeaderIsNotFinal(t *testing.T) {
	t.Parallel()
	topic := newTopic(t, 1)
	client := broker.Client{Client: topic.Client()}
	topic.Must(broker.Retry(t.Context(), "trimming", func() error {
		defer topic.Put(0, "0")
		return client.Trim(t.Context(), topic.Name, 1)
	}))
	equal(t, topic.Starts(), []int64{1})
}

func TestARunOutlastsTheBrokerThatItWasGiven(t *testing.T) {
	t.Parallel()
	const seed = "seed.invalid:9092"
	var down atomic.Bool
	j := newJob(t, newTopic(t, 1))
	j.with(kafka.Brokers(seed, kgo.Dialer(func(ctx context.Context, network, address string) (net.Conn, error) {
		if address == seed && down.Load() {
			return nil, &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
		}
		return new(net.Dialer).DialContext(ctx, network, j.from.Address)
	})))
	defer start(t, j.run)()
	j.from.Await("a checkpoint", func() bool {
		found, _ := inspect.List(t.Context(), checkpoint.Dir(j.state))
		return len(found) > 0
	})
	down.Store(true)
	j.from.Grow()
	j.from.Put(1, "0")
	j.awaitOutput("0")
}

func TestStartingAfreshAndFromAnOldCopy(t *testing.T) {
	t.Parallel()
	j, old := newJob(t, newTopic(t, 1)), filepath.Join(t.TempDir(), "old")
	j.from.Put(0, "0")
	j.runUntil("0")
	j.from.Must(os.CopyFS(old, os.DirFS(j.state)))

	// The checkpoints' ids begin again, which must not pass for output that is already published.
	j.state = t.TempDir()
	j.runUntil("0", "0")
	latest := j.state

	j.state = old
	failsWith(t, j.run(t.Context()), "an old copy of its checkpoints")

	own := kafkatest.Named(t, j.to.Address, "dfgen-"+j.to.Name, 2)
	own.Delete()
	j.state = latest
	failsWith(t, j.run(t.Context()), "nothing says whether that was published")

	own.Delete()
	own.Create() // with the usual retention
	failsWith(t, j.run(t.Context()), "the topic must have 2 partitions")
	j.awaitOutput("0", "0")
}
