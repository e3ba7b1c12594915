package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dfgen/dfgen/connectors/kafka/internal/broker"
)

// fetcher keeps a batch or two ready for a partition's body. It has a client to itself,
// so that a partition which is ahead in event time, or has nothing, holds up no other.
type fetcher struct {
	deliveries chan delivery
	stop       func()

	*reading
	reader   broker.Reader
	end      int64 // of a bounded input
	hasBegun bool  // it has tried the earliest offset that Splits found

	// The first partition's looks out for new ones.
	partitions int32
	vouched    int64 // the records before this offset are older than any in a partition that it has not found
	looked     time.Time
}

type delivery struct {
	broker.Batch
	partitions int32     // that the topic has, if that was looked up
	quietUntil time.Time // if the partition had nothing, when that becomes old news
	final      bool
	err        error
}

const (
	lookEvery = time.Second
	freshness = time.Second

	// By default, a topic's partitions share topicFetch bytes between their fetches, within limits.
	topicFetch, leastFetch, mostFetch = 16 << 20, 128 << 10, 1 << 20
)

func startFetcher(p *Partition, wake func()) *fetcher {
	ctx, cancel := context.WithCancel(p.ctx)
	ended := make(chan struct{})
	f := &fetcher{
		deliveries: make(chan delivery, 1), stop: func() { cancel(); <-ended }, reading: p.reading,
		reader: broker.Reader{Topic: p.topic, Partition: p.index, Position: p.cursor.Position}, end: p.cursor.End, partitions: p.cursor.Partitions,
	}
	go func() {
		defer close(ended)
		deliver := func(d delivery) {
			select {
			case f.deliveries <- d:
				wake()
			case <-ctx.Done():
			}
		}
		if err := f.run(ctx, deliver); err != nil && ctx.Err() == nil {
			deliver(delivery{err: err})
		}
	}()
	return f
}

func (f *fetcher) run(ctx context.Context, deliver func(delivery)) (err error) {
	share := kgo.FetchMaxPartitionBytes(min(max(topicFetch/f.count, leastFetch), mostFetch))
	if f.reader.Client, err = broker.New(append([]kgo.Opt{share}, f.options...)); err != nil {
		return fmt.Errorf("kafka: %w", err)
	}
	defer f.reader.Client.Close()
	_ = f.reader.Follow(f.described) // if it cannot, it asks
	work := "reading " + partitionName(f.topic, f.reader.Partition)
	for d := (delivery{}); !d.final && ctx.Err() == nil; deliver(d) {
		if err := broker.Retry(ctx, work, func() (err error) { d, err = f.fetch(ctx); return err }); err != nil {
			return err
		}
		if f.mustLook(&d) {
			if err := broker.Retry(ctx, work, func() error { return f.look(ctx, &d) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *fetcher) fetch(ctx context.Context) (d delivery, err error) {
	r := &f.reader
	starting := r.Offset == unknown
	if starting && !f.hasBegun && int(r.Partition) < len(f.earliest) && f.earliest[r.Partition] >= 0 {
		r.Offset, f.hasBegun = f.earliest[r.Partition], true
	} else if starting {
		if err := r.Seek(ctx, f.since); err != nil {
			return d, err
		}
	}
	if f.bounded && r.Offset >= f.end {
		return delivery{Batch: broker.Batch{Next: r.Position}, final: true}, nil
	}
	asked := time.Now()
	if d.Batch, err = r.Fetch(ctx); err != nil {
		if starting {
			if r.Offset = unknown; errors.Is(err, broker.ErrLost) {
				err = broker.Transient(err) // retention moved the start meanwhile
			}
		}
		return d, err
	}
	if d.final = f.bounded && d.Next.Offset >= f.end; d.final {
		d.Records = slices.DeleteFunc(d.Records, func(r *kgo.Record) bool { return r.Offset >= f.end })
	}
	if !f.bounded && len(d.Records) == 0 && d.Next.Offset >= d.End {
		d.quietUntil = asked.Add(r.Wait() + freshness)
	}
	return d, nil
}

// mustLook reports whether a delivery could take the first partition past the time of a
// record in one that it has not found. That would make the record late.
func (f *fetcher) mustLook(d *delivery) bool {
	return f.reader.Partition == 0 && !f.bounded && (len(d.Records) == 0 || d.Next.Offset > f.vouched || time.Since(f.looked) > lookEvery)
}

func (f *fetcher) look(ctx context.Context, d *delivery) error {
	topic, err := f.reader.Describe(ctx)
	if err != nil {
		return err
	}
	// Those that came while no run was reading start at their earliest offsets, which must be their first.
	if added := f.count - f.partitions; added > 0 {
		starts, err := f.reader.Client.Offsets(ctx, f.topic, f.partitions, int(added), broker.Earliest)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(starts, func(start int64) bool { return start > 0 }); i >= 0 {
			return broker.Lost("partition %d is new, and its offsets before %d were removed before they were read", int(f.partitions)+i, starts[i])
		}
	}
	f.partitions = max(f.partitions, f.count, int32(len(topic.Leaders)))
	d.partitions, f.vouched, f.looked = f.partitions, d.End, time.Now()
	return nil
}
