package kafka

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dfgen/dfgen/connectors/kafka/internal/broker"
)

// Read is an input that gives the committed messages of a topic, from the earliest on, and waits
// for more. Each partition is a split, also one that is added later. It joins no group: the
// offsets are in the checkpoint. If a message is gone before it has been read, the run stops.
func Read(cluster Cluster, topic string, options ...ReadOption) Input {
	in := Input{cluster: cluster, topic: topic, since: broker.Earliest}
	for _, option := range options {
		option(&in)
	}
	return in
}

// Input is what [Read] gives.
type Input struct {
	cluster Cluster
	topic   string
	since   int64 // as broker.Client.Offsets takes it
	bounded bool
}

// ReadOption is an option of [Read].
type ReadOption func(*Input)

// Bounded ends the input where the topic ended when the run first began.
func Bounded() ReadOption { return func(in *Input) { in.bounded = true } }

// Since starts each partition at its first message whose time is t or later, or else at its
// end. A partition that the checkpoint has goes on from there instead.
func Since(t time.Time) ReadOption { return func(in *Input) { in.since = max(t.UnixMilli(), 0) } }

// reading is what the partitions of one run share. Nothing changes it.
type reading struct {
	Input
	ctx     context.Context
	options []kgo.Opt
	// These spare each partition the same questions, whose answers are as long as the topic is wide.
	described broker.Topic
	earliest  []int64 // by partition, if that is where it starts

	ends  []int64 // by partition, if it is bounded
	count int32   // of the partitions that Splits gave
}

// Splits gives a body for each partition. None connects until it is read.
func (in Input) Splits(ctx context.Context) ([]*Partition, error) {
	client, options, err := in.cluster.connect()
	if err != nil {
		return nil, err
	}
	defer client.Close()
	r := &reading{Input: in, ctx: ctx}
	err = broker.Retry(ctx, "reading "+in.topic, func() (err error) {
		r.described, err = client.Describe(ctx, in.topic)
		if r.count = int32(len(r.described.Leaders)); err == nil && in.bounded {
			r.ends, err = client.Offsets(ctx, in.topic, 0, int(r.count), broker.Latest)
		}
		if err == nil && in.since == broker.Earliest {
			r.earliest, _ = client.Offsets(ctx, in.topic, 0, int(r.count), broker.Earliest) // without them, each asks for its own
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	r.options = client.Knowing(options, r.described)
	return r.partitions(0, r.count, unknown), nil
}

func (r *reading) partitions(first, end int32, offset int64) (list []*Partition) {
	for index := first; index < end; index++ {
		p := &Partition{
			cursor: cursor{Position: broker.Position{TopicID: r.described.ID, Offset: offset, Epoch: -1}, End: unknown, Partitions: end},
			place:  place{reading: r, index: index},
		}
		if r.bounded {
			p.cursor.End = r.ends[index]
		}
		list = append(list, p)
	}
	return list
}
