package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Forever is the end of a reader that has none.
const Forever = math.MaxUint64

const (
	pullMessages = 2048
	pullBytes    = 8 << 20
	pullLife     = 30 * time.Second
	// noticeRoom is for the heartbeats and notices of pulls that end while nothing is read.
	noticeRoom = 256
	heartbeat  = 2 * time.Second
	// quiet is how long a reader with an end waits before it asks whether the rest is gone.
	quiet = 500 * time.Millisecond
)

var errInterrupted = errors.New("the server's messages were interrupted")

// ErrCaughtUp is what a reader with no end gives in place of a message, at each heartbeat while the stream has no more.
var ErrCaughtUp = errors.New("the stream has no more for now")

// Reader gives a stream's messages in order, through a consumer of its own that acknowledges nothing.
//
// It makes its own pulls, since the client's iterators drop any message that has no data
// and a header named Status, which they take for a notice from the server.
type Reader struct {
	stream jetstream.Stream
	name   string // the consumer's
	conn   *nats.Conn
	broken <-chan struct{}

	pull          nats.Msg
	batch, wanted int // how many messages a pull asks for, and how many all pulls have yet to bring
	subscription  *nats.Subscription
	arrivals      chan *nats.Msg

	last, end uint64
	delivered uint64
}

// Read starts a reader of the sequences above after, up to end.
func (l *Link) Read(ctx context.Context, stream jetstream.Stream, after, end uint64, headersOnly bool) (*Reader, error) {
	consumer, err := stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: after + 1, HeadersOnly: headersOnly,
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1,
		InactiveThreshold: cmp.Or(stream.CachedInfo().Config.ConsumerLimits.InactiveThreshold, time.Minute),
	})
	if err != nil {
		return nil, err
	}
	info, api := consumer.CachedInfo(), jetstream.DefaultAPIPrefix
	if l.Domain != "" {
		api = "$JS." + l.Domain + ".API."
	}
	r := &Reader{stream: stream, name: info.Name, conn: l.Conn(), broken: l.Broken, last: after, end: end}
	r.batch = min(pullMessages, cmp.Or(info.Config.MaxRequestBatch, pullMessages))
	r.pull = nats.Msg{
		Subject: api + "CONSUMER.MSG.NEXT." + info.Stream + "." + info.Name,
		Reply:   r.conn.NewInbox(),
		Data: fmt.Appendf(nil, `{"batch":%d,"max_bytes":%d,"expires":%d,"idle_heartbeat":%d}`,
			r.batch, max(pullBytes, 2*r.conn.MaxPayload()), pullLife, heartbeat),
	}
	r.arrivals = make(chan *nats.Msg, 2*r.batch+noticeRoom)
	if r.subscription, err = r.conn.ChanSubscribe(r.pull.Reply, r.arrivals); err != nil {
		return nil, err
	}
	return r, nil
}

// Next gives the next message that the stream still has, or nil if there is none up to the end.
func (r *Reader) Next(ctx context.Context) (*nats.Msg, *nats.MsgMetadata, error) {
	for r.last < r.end {
		message, err := r.receive(ctx)
		if message == nil {
			return nil, nil, err
		}
		if message.Reply == "" { // a stream's message has its sequence there
			if err := r.heed(message.Header); err != nil {
				return nil, nil, err
			}
			if r.end == Forever && len(r.arrivals) == 0 {
				if ended, err := r.AtEnd(ctx); ended || err != nil {
					return nil, nil, cmp.Or(err, ErrCaughtUp)
				}
			}
			continue
		}
		about, err := message.Metadata()
		if err != nil {
			return nil, nil, err
		}
		if r.wanted, r.delivered = r.wanted-1, r.delivered+1; about.Sequence.Consumer != r.delivered || about.Sequence.Stream <= r.last {
			return nil, nil, errInterrupted
		}
		if r.last = about.Sequence.Stream; r.last <= r.end {
			return message, about, nil
		}
	}
	return nil, nil, nil
}

// receive gives a message or a notice, or nil if the stream has no more and the reader has an end.
func (r *Reader) receive(ctx context.Context) (*nats.Msg, error) {
	if r.wanted <= r.batch { // so one pull is on its way while another is read
		if err := r.conn.PublishMsg(&r.pull); err != nil {
			return nil, err
		}
		r.wanted += r.batch
	}
	if len(r.arrivals) > 0 {
		return <-r.arrivals, nil
	}
	for range 2 * heartbeat / quiet {
		select {
		case message := <-r.arrivals:
			return message, nil
		case <-r.broken:
			return nil, nats.ErrConnectionClosed
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(quiet):
		}
		if r.end == Forever {
			continue
		}
		if ended, err := r.AtEnd(ctx); err != nil {
			return nil, err
		} else if ended {
			r.last = r.end
			return nil, nil
		}
	}
	return nil, cmp.Or(refusal(r.conn), errInterrupted)
}

// AtEnd asks the stream's leader whether it has no later message. The consumer's server may be behind, or cut off.
func (r *Reader) AtEnd(ctx context.Context) (bool, error) {
	_, err := r.stream.GetMsg(undated{ctx}, r.last+1, jetstream.WithGetMsgSubject(">"))
	if ended := errors.Is(err, jetstream.ErrMsgNotFound); ended || err == nil {
		return ended, nil
	}
	return false, cmp.Or(refusal(r.conn), err)
}

// heed takes in a heartbeat, or the news that a pull has ended.
func (r *Reader) heed(notice nats.Header) error {
	if unsent, err := strconv.Atoi(notice.Get("Nats-Pending-Messages")); err == nil {
		r.wanted -= unsent
		return nil
	}
	if sent, err := strconv.ParseUint(notice.Get("Nats-Last-Consumer"), 10, 64); err == nil && sent <= r.delivered {
		return nil
	}
	if why := notice.Get("Description"); notice.Get("Status") == "400" || strings.HasPrefix(why, "Exceeded") {
		return fmt.Errorf("the server refused a request for messages: %s", why)
	}
	return errInterrupted // the consumer or its server has gone, or a message was dropped on its way
}

// Close removes the consumer, which the server would otherwise do once it had been idle.
func (r *Reader) Close() {
	if r.subscription.Unsubscribe() == nil {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = r.stream.DeleteConsumer(ctx, r.name)
	}
}
