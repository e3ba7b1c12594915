package broker

import (
	"context"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"
)

// bufferBytes is how much a producer holds before Send waits, unless its batches are larger.
const bufferBytes = 8 << 20

// Producer sends records in the background, and keeps the first failure. The client
// resends for as long as it takes, and the broker drops what it has already.
type Producer struct {
	Client
	failure atomic.Pointer[error]
	note    func(*kgo.Record, error)
}

// NewProducer is as for [New], with the most bytes in a batch.
func NewProducer(options []kgo.Opt, batchBytes int, overrides ...kgo.Opt) (*Producer, error) {
	client, err := New(options, append(overrides, kgo.ProducerBatchMaxBytes(int32(batchBytes)), kgo.MaxBufferedBytes(max(bufferBytes, 2*batchBytes)))...)
	if err != nil {
		return nil, err
	}
	p := &Producer{Client: client}
	p.note = func(_ *kgo.Record, err error) {
		if err != nil {
			failure := err // so that only a failure allocates
			p.failure.CompareAndSwap(nil, &failure)
		}
	}
	return p, nil
}

// Send takes a record over until the next Flush. Its error may be an earlier record's.
func (p *Producer) Send(ctx context.Context, record *kgo.Record) error {
	if err := p.err(); err != nil {
		return err
	}
	p.Produce(ctx, record, p.note)
	return nil
}

// Flush waits until the brokers have every record.
func (p *Producer) Flush(ctx context.Context) error {
	if err := p.Client.Flush(ctx); err != nil {
		return err
	}
	return p.err()
}

func (p *Producer) err() error {
	if failure := p.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}
