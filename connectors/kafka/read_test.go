//go:build integration

package kafka_test

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dfgen/dfgen/connectors/kafka"
	"github.com/dfgen/dfgen/connectors/kafka/internal/flows"
	"github.com/dfgen/dfgen/internal/kafkatest"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestABoundedInputGivesWhatIsCommitted(t *testing.T) {
	t.Parallel()
	from := newTopic(t, 3)
	from.Put(1, numbers(0, 3000)...)
	begin(t, from, "aborted")(kgo.TryAbort)
	endOpen := begin(t, from, "open")
	begin(t, from, "behind it")(kgo.TryCommit)
	begin(t, from, "aborted last")(kgo.TryAbort)
	j := newJob(t, from, kafka.Bounded())

	// The end is fixed by the first run, and waits for the transaction.
	j.runUntil(numbers(0, 3000)...)
	from.Put(0, "too late")
	endOpen(kgo.TryCommit)
	from.Must(j.run(t.Context()))
	j.awaitOutput(append(numbers(0, 3000), "open", "behind it")...)
}

func TestOffsetsThatWereCompactedAwayAreNotLost(t *testing.T) {
	t.Parallel()
	from := newTopic(t, 1, "cleanup.policy", "compact", "segment.ms", "1", "min.cleanable.dirty.ratio", "0")
	put := func(key, value string) { from.Produce(kgo.KeyStringRecord(key, value)) }
	j := newJob(t, from)
	put("a", "read")
	j.runUntil("read")
	put("a", "replaced")
	put("a", "kept")
	from.Await("the cleaner", func() bool {
		put("b", "filler") // which ends a segment
		return from.Values()[0] == "kept"
	})
	from.Must(j.with(kafka.Brokers(from.Address), kafka.Bounded()).run(t.Context()))
	equal(t, j.to.Values()[:3], []string{"read", "kept", "filler"})
}

func TestSince(t *testing.T) {
	t.Parallel()
	from, then := newTopic(t, 2), time.Now().Add(-time.Hour)
	for i, age := range []time.Duration{-2, -1, 0, -3, 1} {
		from.Produce(&kgo.Record{Partition: int32(i % 2), Value: fmt.Append(nil, i), Timestamp: then.Add(age * time.Minute)})
	}
	j := newJob(t, from, kafka.Since(then), kafka.Bounded())
	from.Must(j.run(t.Context()))
	j.awaitOutput("2", "4")
}

func TestOffsetsAndNewPartitionsAreSaved(t *testing.T) {
	t.Parallel()
	from := newTopic(t, 2)
	from.Put(0, "removed", "0")
	from.Trim(0, 1)
	j := newJob(t, from)
	stop := start(t, j.run)
	j.awaitOutput("0")
	from.Grow()
	from.Put(2, "1")
	j.awaitOutput(numbers(0, 2)...)
	stop()

	from.Trim(2, 1) // which has been read
	from.Grow()
	from.Put(2, "2")
	from.Put(3, "3")
	j.runUntil(numbers(0, 4)...)
}

func TestMessagesThatAreGoneStopTheRun(t *testing.T) {
	t.Parallel()
	for want, lose := range map[string]func(*kafkatest.Topic){
		"offsets 1 to 2 were removed before they were read": func(p *kafkatest.Topic) { p.Put(0, "1", "2", "3"); p.Trim(0, 3) },
		"deleted and made again":                            func(p *kafkatest.Topic) { p.Delete(); p.Create(); p.Put(0, "1", "2") },
		"partition 1 is new, and its offsets before 1":      func(p *kafkatest.Topic) { p.Grow(); p.Put(1, "1"); p.Trim(1, 1) },
		"the topic does not exist":                          (*kafkatest.Topic).Delete,
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			j := newJob(t, newTopic(t, 1))
			j.from.Put(0, "0")
			j.runUntil("0")
			lose(j.from)
			failsWith(t, j.run(t.Context()), want)
			j.awaitOutput("0")
		})
	}
}

func TestATopicThatIsRemadeStopsARunningInput(t *testing.T) {
	t.Parallel()
	j, ended := newJob(t, newTopic(t, 1)), make(chan error, 1)
	j.from.Put(0, "0")
	go func() { ended <- j.run(t.Context()) }()
	j.awaitOutput("0")
	j.from.Delete()
	j.from.Create()
	j.from.Put(0, "1", "2")
	failsWith(t, <-ended, "the topic has been deleted")
	j.awaitOutput("0")
}

// Under default settings an empty partition holds no window back, and a new one's records are not late.
func TestEventTimeWithIdleAndNewPartitions(t *testing.T) {
	t.Parallel()
	from := newTopic(t, 2)
	var mutex sync.Mutex
	counts, failures := map[int64]int64{}, []error{}
	with := func(do func()) {
		mutex.Lock()
		defer mutex.Unlock()
		do()
	}
	defer start(t, func(ctx context.Context) error {
		return flows.Minutes(kafka.Read(kafka.Brokers(from.Address), from.Name),
			func(minute, count int64) { with(func() { counts[minute] += count }) },
			func(m kafka.Message, err error) {
				with(func() { failures = append(failures, fmt.Errorf("%s: %w", m.Value, err)) })
			},
		).Run(ctx, flow.Workers(2))
	})()
	from.Put(0, "0", "soon", "1")
	from.Await("the failure", func() (found bool) { with(func() { found = len(failures) > 0 }); return found })
	from.Grow()
	from.Put(2, "2", "61")
	from.Put(0, "62", "120")
	var got map[int64]int64
	from.Await("two minutes", func() bool { with(func() { got = maps.Clone(counts) }); return len(got) >= 2 || t.Failed() })
	equal(t, got, map[int64]int64{0: 3, 1: 2})
	with(func() {
		equal(t, len(failures), 1)
		failsWith(t, failures[0], "soon: "+from.Name+"/0, offset 1: ")
	})
}
