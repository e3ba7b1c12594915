// Kafka times the Kafka input beside a bare franz-go consumer, and prints a Markdown table.
package main

//go:generate go tool dfgen

import (
	"context"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dfgen/dfgen/bench/internal/paired"
	"github.com/dfgen/dfgen/connectors/kafka"
	"github.com/dfgen/dfgen/runtime/flow"
)

var (
	broker   = flag.String("broker", os.Getenv("DFGEN_TEST_KAFKA"), "the address of a broker, on which topics are made and deleted")
	runs     = flag.Int("runs", 5, "the fewest pairs for a figure")
	duration = flag.Duration("for", 5*time.Second, "how long to go on timing a row")
	only     = flag.String("only", "", "run just the rows whose names have this text")
)

// job is one row.
type job struct {
	topic
	remark      string
	dataflow    func(kafka.Input, func(uint64)) *flow.Dataflow
	checkpoints bool
}

var (
	usual = topic{partitions: 8, messages: 3_000_000, bytes: 100}
	jobs  = []job{
		{usual, "", total, false},
		{usual, ", windows and checkpoints", bySecond, true},
		{topic{partitions: 1, messages: 3_000_000, bytes: 100}, "", total, false},
		{topic{partitions: 100, messages: 3_000_000, bytes: 100}, "", total, false},
		{topic{partitions: 8, messages: 400_000, bytes: 1000}, "", total, false},
	}
)

func main() {
	log.SetFlags(0)
	if flag.Parse(); *broker == "" {
		log.Fatal("kafka: give -broker, or run under ../.ci/services --only kafka")
	}
	fmt.Print("| Workload | Workers | Pairs | Bare, million/s | dfgen, million/s | Share of bare | 95% interval |\n| --- | ---: | ---: | ---: | ---: | ---: | ---: |\n")
	for _, j := range jobs {
		if !strings.Contains(j.name(), *only) {
			continue
		}
		if err := j.print(context.Background()); err != nil {
			log.Fatalf("kafka: %s: %v", j.name(), err)
		}
	}
}

func (j job) name() string {
	return fmt.Sprintf("%d-byte messages, partitions: %d%s", j.bytes, j.partitions, j.remark)
}

func (j job) print(ctx context.Context) (err error) {
	name, remove, err := j.fill(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove()) }()
	for workers := 1; workers <= 2; workers++ {
		bare := func() (time.Duration, uint64, error) { return j.consume(ctx, name) }
		input := func() (time.Duration, uint64, error) { return j.read(ctx, name, workers) }
		times, err := paired.Time(bare, input, *runs, *duration)
		if err != nil {
			return err
		}
		ratio, low, high := times.Ratio()
		millions := float64(j.messages) / 1e6
		fmt.Printf("| %s | %d | %d | %.3g | %.3g | %.0f%% | %.0f to %.0f |\n", j.name(), workers, len(times.With),
			millions/paired.Median(times.Without), millions/paired.Median(times.With), 100/ratio, 100/high, 100/low)
	}
	return nil
}

func term(offset int64, value []byte) uint64 {
	return binary.LittleEndian.Uint64(value) ^ uint64(offset)
}

// consume is the bare consumer: default options but for read-committed, and no group. Its closing is not timed.
func (j job) consume(ctx context.Context, name string) (took time.Duration, checksum uint64, err error) {
	runtime.GC()
	start := time.Now()
	client, err := connect(kgo.ConsumeTopics(name), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	if err != nil {
		return 0, 0, err
	}
	defer client.Close()
	for left := j.messages; left > 0 && err == nil; {
		fetches := client.PollFetches(ctx)
		fetches.EachPartition(func(p kgo.FetchTopicPartition) {
			for _, record := range p.Records {
				checksum += term(record.Offset, record.Value)
			}
			left, err = left-len(p.Records), errors.Join(err, p.Err)
		})
	}
	return time.Since(start), checksum, err
}

// read times all of a run.
func (j job) read(ctx context.Context, name string, workers int) (took time.Duration, checksum uint64, err error) {
	options := []flow.Option{flow.Workers(workers)}
	if j.checkpoints {
		dir, err := os.MkdirTemp("", "kafka")
		if err != nil {
			return 0, 0, err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		options = append(options, flow.Checkpoints(dir, 100*time.Millisecond))
	}
	runtime.GC()
	start := time.Now()
	err = j.dataflow(kafka.Read(kafka.Brokers(*broker), name, kafka.Bounded()), func(sum uint64) { checksum += sum }).Run(ctx, options...)
	return time.Since(start), checksum, err
}
