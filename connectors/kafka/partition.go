package kafka

import (
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dfgen/dfgen/connectors/kafka/internal/broker"
	"github.com/dfgen/dfgen/runtime/flow"
)

// Partition is the body that reads one partition. It never blocks: a [fetcher] does that.
type Partition struct {
	cursor cursor
	place  `df:"-"`
}

// cursor is what checkpoints save. Its fields are part of their format.
type cursor struct {
	broker.Position
	End int64 // of a bounded input
	// Partitions is how many the topic was last known to have. The first keeps it up to date.
	Partitions int32
}

// unknown is an offset that is yet to be looked up.
const unknown = -1

type place struct {
	*reading
	index   int32
	fetcher *fetcher      // nil before the first call
	records []*kgo.Record // what is left of the last delivery
	last    delivery
	found   []*Partition
	_       [64]byte // keeps the next partition, which another worker writes, off its cache line
}

// Next gives the partition's next message.
func (p *Partition) Next(c *flow.Control) (m Message) {
	if len(p.records) == 0 && !p.refill(c) {
		return m
	}
	r := p.records[0]
	p.records, p.cursor.Offset, p.cursor.Epoch = p.records[1:], r.Offset+1, r.LeaderEpoch
	m.Key, m.Value, m.Headers, m.Time = r.Key, r.Value, r.Headers, r.Timestamp
	m.Topic, m.Partition, m.Offset = r.Topic, r.Partition, r.Offset
	return m
}

// refill takes the next delivery. If that gives no record for this call, it tells the control why.
func (p *Partition) refill(c *flow.Control) bool {
	if p.fetcher == nil {
		if p.bounded && p.cursor.End == unknown { // the checkpoint is from a run that was not
			p.cursor.End = p.ends[p.index]
		}
		p.last.Next, p.fetcher = p.cursor.Position, startFetcher(p, c.Wait())
		return false
	}
	for !p.endBatch(c) {
		select {
		case p.last = <-p.fetcher.deliveries:
		default:
			c.Wait()
			return false
		}
		if p.last.err != nil {
			c.Fail(p.last.err)
			return false
		}
		p.records, p.last.Records = p.last.Records, nil
		if known := max(p.cursor.Partitions, p.count); p.last.partitions > known {
			// They start at this split's time, which these records would move on.
			p.found, p.cursor.Partitions = p.partitions(known, p.last.partitions, 0), p.last.partitions
			c.Wait()()
			return false
		}
		if p.cursor.Partitions = max(p.cursor.Partitions, p.last.partitions); len(p.records) > 0 {
			return true
		}
	}
	return false
}

// endBatch moves past a delivery whose records have been given, and reports whether the call has its answer.
func (p *Partition) endBatch(c *flow.Control) bool {
	p.cursor.Position, p.records = p.last.Next, nil
	p.last.Release()
	switch {
	case p.last.final:
		c.Stop()
	case !p.last.quietUntil.IsZero() && time.Now().Before(p.last.quietUntil):
		p.last.quietUntil = time.Time{}
		c.CaughtUp()
	default:
		return false
	}
	return true
}

// NewSplits gives the partitions that the first has found to have been added.
func (p *Partition) NewSplits() (found []*Partition) {
	found, p.found = p.found, nil
	return found
}

// Name identifies the split in a checkpoint, as in "orders/3".
func (p *Partition) Name() string { return partitionName(p.topic, p.index) }

// Close ends the partition's connections, if it has any.
func (p *Partition) Close() error {
	if p.fetcher != nil {
		p.fetcher.stop()
	}
	return nil
}
