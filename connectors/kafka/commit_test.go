//go:build integration

package kafka_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dfgen/dfgen/connectors/kafka/internal/staging"
	"github.com/dfgen/dfgen/internal/kafkatest"
)

// These take the sink's two phases a call at a time, so as to stop or pause a process anywhere.

type process struct {
	*staging.Stage
	t  *testing.T
	to *kafkatest.Topic
}

// publishing is told of each record that a process sends, just before.
type publishing func(*kgo.Record)

func (p publishing) OnProduceRecordBuffered(r *kgo.Record) { p(r) }

func open(t *testing.T, to *kafkatest.Topic, options ...kgo.Opt) process {
	stage, err := staging.Open(t.Context(), append(options, kgo.SeedBrokers(to.Address)), "dfgen-"+to.Name, staging.Target{Topic: to.Name, Replicas: 1, BatchBytes: 1e6})
	to.Must(err)
	t.Cleanup(func() { to.Must(stage.Close()) })
	return process{stage, t, to}
}

func (p process) add(padding []byte, keys ...string) {
	for _, key := range keys {
		p.to.Must(p.Add(p.t.Context(), &kgo.Record{Key: []byte(key), Value: padding}))
	}
}

func (p process) prepare() []byte {
	token, err := p.Prepare(p.t.Context())
	p.to.Must(err)
	return token
}

func (p process) commit(token []byte) {
	p.t.Helper()
	p.to.Must(p.Commit(p.t.Context(), token))
}

func keysOf(p *kafkatest.Topic) (keys []string) {
	for _, r := range p.Records() {
		keys = append(keys, string(r.Key))
	}
	return keys
}

// A chunk and a bit, so that 100 messages take two transactions.
var padding = []byte(strings.Repeat("x", 270_000))

func TestACrashInTheMiddleOfACommit(t *testing.T) {
	t.Parallel()
	to := newTopic(t, 1)
	ctx, crash := context.WithCancel(t.Context())
	defer crash()
	first := open(t, to, kgo.TransactionTimeout(4*time.Second), kgo.WithHooks(publishing(func(r *kgo.Record) {
		if string(r.Key) == "99" {
			crash()
		}
	})))
	first.add(padding, numbers(0, 100)...)
	token := first.prepare()
	first.add(padding, "in no checkpoint", "nor this")
	equal(t, to.Ends(), []int64{0})
	failsWith(t, first.Commit(ctx, token), "canceled")

	// This waits until the broker has given up on the transaction that was open.
	if some := keysOf(to); len(some) == 0 || len(some) == 100 {
		t.Fatalf("%d messages were published before the crash, want some", len(some))
	}
	for range 2 {
		open(t, to).commit(token)
		equal(t, keysOf(to), numbers(0, 100))
	}
	last := open(t, to)
	last.commit(token)
	equal(t, last.prepare(), token)
	last.add(nil, "100")
	last.commit(last.prepare())
	equal(t, keysOf(to), numbers(0, 101))
	own := kafkatest.Named(t, to.Address, "dfgen-"+to.Name, 2)
	equal(t, own.Starts()[0], own.Ends()[0])
	equal(t, len(own.Records()), 1)
}

func TestACommitThatOutlastsItsTransaction(t *testing.T) {
	t.Parallel()
	to := newTopic(t, 1)
	var once sync.Once
	p := open(t, to, kgo.TransactionTimeout(2*time.Second), kgo.ProducerLinger(0), kgo.WithHooks(publishing(func(r *kgo.Record) {
		if string(r.Key) == "1" {
			once.Do(func() {
				to.Await("the transaction", func() bool { return to.Ends()[0] > 0 })
				equal(t, keysOf(to), nil) // which waits for its end
			})
		}
	})))
	p.add(nil, "0", "1")
	p.commit(p.prepare())
	equal(t, keysOf(to), numbers(0, 2))
}

// pauseAt gives an option that holds a process up once, at a key, until resume is closed.
func pauseAt(key string) (option kgo.Opt, paused, resume chan struct{}) {
	paused, resume = make(chan struct{}), make(chan struct{})
	pause := sync.OnceFunc(func() { close(paused); <-resume })
	return kgo.WithHooks(publishing(func(r *kgo.Record) {
		if string(r.Key) == key {
			pause()
		}
	})), paused, resume
}

func TestAPausedProcessWakesInItsCommit(t *testing.T) {
	t.Parallel()
	for _, key := range []string{"0", "2", ""} { // the ledger's mark has none
		to, ended := newTopic(t, 1), make(chan error, 1)
		pause, paused, resume := pauseAt(key)
		old := open(t, to, pause, kgo.ProducerLinger(0))
		old.add(nil, numbers(0, 3)...)
		token := old.prepare()
		go func() { ended <- old.Commit(t.Context(), token) }()
		<-paused

		next := open(t, to)
		next.commit(token)
		next.add(padding, "3")
		close(resume)
		to.Must(<-ended) // and it has taken the transactional id back

		// Its chunks now lie among those of the next, but its checkpoint would be refused.
		old.add(padding, "3", "4")
		old.prepare()
		next.add(padding, "4")
		next.commit(next.prepare())
		equal(t, keysOf(to), numbers(0, 5))
	}
}

func TestAPausedProcessWakesInItsSuccessorsCommit(t *testing.T) {
	t.Parallel()
	to, ended := newTopic(t, 1), make(chan error, 1)
	old := open(t, to)
	old.add(padding, numbers(0, 10)...)
	token := old.prepare()

	// The batch is published and removed while the successor is reading it, a chunk at a time.
	pause, paused, resume := pauseAt("1")
	next := open(t, to, pause, kgo.FetchMaxPartitionBytes(1))
	go func() { ended <- next.Commit(t.Context(), token) }()
	<-paused
	old.commit(token)
	close(resume)
	to.Must(<-ended)
	next.add(nil, "10")
	next.commit(next.prepare())

	failsWith(t, open(t, to).Commit(t.Context(), token), "another run has taken over and published later output")
	equal(t, keysOf(to), numbers(0, 11))
}
