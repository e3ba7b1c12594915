package link

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Forever is the end of a reader that has none.
const Forever = math.MaxUint64

const (
	pullMessages = 4096
	pullBytes    = 16 << 20
	heartbeat    = 2 * time.Second
	// quiet is how long a reader with an end waits before it asks whether the rest is gone.
	quiet = 500 * time.Millisecond
)

var errDropped = errors.New("a message was dropped on its way from the server")

// Reader gives a stream's messages in order, through a consumer of its own that acknowledges nothing.
type Reader struct {
	stream    jetstream.Stream
	conn      *nats.Conn
	name      string
	messages  jetstream.MessagesContext
	unwatch   func() bool
	waits     []jetstream.NextOpt
	last, end uint64
	delivered uint64
}

// Read starts a reader of the sequences above after, up to end. It is cut short when ctx ends.
func (l *Link) Read(ctx context.Context, stream jetstream.Stream, after, end uint64, headersOnly bool) (*Reader, error) {
	consumer, err := stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: after + 1, HeadersOnly: headersOnly,
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1,
		InactiveThreshold: cmp.Or(stream.CachedInfo().Config.ConsumerLimits.InactiveThreshold, time.Minute),
	})
	if err != nil {
		return nil, err
	}
	r := &Reader{stream: stream, conn: l.Conn(), name: consumer.CachedInfo().Name, last: after, end: end}
	limit := jetstream.PullMaxMessagesWithBytesLimit(pullMessages, max(pullBytes, 2*int(r.conn.MaxPayload())))
	if r.messages, err = consumer.Messages(limit, jetstream.PullHeartbeat(heartbeat)); err != nil {
		return nil, err
	}
	if r.unwatch = context.AfterFunc(ctx, r.messages.Stop); end != Forever {
		r.waits = []jetstream.NextOpt{jetstream.NextMaxWait(quiet)}
	}
	return r, nil
}

// Next gives the next message that the stream still has, or nil if there is none up to the end.
func (r *Reader) Next(ctx context.Context) (jetstream.Msg, *jetstream.MsgMetadata, error) {
	for waited := time.Duration(0); r.last < r.end; waited += quiet {
		message, err := r.messages.Next(r.waits...)
		if errors.Is(err, nats.ErrTimeout) && waited < 2*heartbeat {
			if err = r.askForMore(ctx); err == nil {
				continue
			}
		}
		if err != nil {
			return nil, nil, err
		}
		about, err := message.Metadata()
		if err != nil {
			return nil, nil, err
		}
		if r.delivered++; about.Sequence.Consumer != r.delivered || about.Sequence.Stream <= r.last {
			return nil, nil, errDropped
		}
		if r.last = about.Sequence.Stream; r.last <= r.end {
			return message, about, nil
		}
	}
	return nil, nil, nil
}

func (r *Reader) askForMore(ctx context.Context) error {
	_, err := r.stream.GetMsg(ctx, r.last+1, jetstream.WithGetMsgSubject(">"))
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		r.last = r.end
		return nil
	}
	return err
}

// Close removes the consumer, which the server would otherwise do once it had been idle.
func (r *Reader) Close() {
	r.unwatch()
	if r.messages.Stop(); r.conn.IsConnected() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = r.stream.DeleteConsumer(ctx, r.name)
	}
}
