package nats

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	client "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/dfgen/dfgen/connectors/nats/internal/link"
)

const (
	// A flight is the messages that are sent before their acknowledgements are awaited.
	flightMessages = 2048
	flightBytes    = 8 << 20
	ackPatience    = 10 * time.Second
	// contests is how many flights in a row may lose to other publishers before the sink backs off.
	contests = 20
)

// delivery publishes one batch, whose messages have the ids PREFIX0, PREFIX1 and so on.
//
// Each message expects the stream's last sequence, so it is stored only where this delivery knew
// it to be missing. A process that wakes from a pause finds the stream elsewhere, and has to look again.
type delivery struct {
	link           *link.Link
	stream, prefix string
	trustWindow    bool

	content *bufio.Reader
	read    int       // messages from content
	waiting []pending // those of them that are not known to be stored
	size    int       // of the next flight

	placed  bool // after is set
	after   uint64
	ordered bool         // the stream stores a message only after the one before it
	below   int          // every message below this is stored
	stored  map[int]bool // as are these
}

type pending struct {
	index   int
	message *client.Msg
}

func (s *Sink) newDelivery(stream, id string) *delivery {
	return &delivery{link: &s.link, stream: stream, prefix: id + "-", trustWindow: s.trustWindow, size: flightMessages, stored: map[int]bool{}}
}

// start gives the delivery messages that nobody has tried to publish.
func (d *delivery) start(content io.Reader) { d.content = bufio.NewReader(content) }

// resume gives it messages of which the stream may have some, above a sequence.
func (d *delivery) resume(content io.Reader, after uint64) {
	d.start(content)
	d.placed, d.after = true, after
}

func (d *delivery) started() bool { return d.content != nil }

// finish publishes what is missing. After an error it can be called again.
func (d *delivery) finish(ctx context.Context) error {
	for lost := 0; ; lost++ {
		before := d.read - len(d.waiting)
		err := d.catchUp(ctx)
		for err == nil && len(d.waiting) > 0 {
			if err = d.fly(ctx); err == nil {
				d.size, err = min(2*d.size, flightMessages), d.fill()
			}
		}
		if !link.Contended(err) {
			return err
		}
		gained := d.read - len(d.waiting) - before
		if d.size = min(d.size, max(16, 2*gained)); gained > 0 {
			lost = 0
		} else if lost == contests {
			return fmt.Errorf("others keep publishing to the stream first, which TrustDuplicateWindow() would allow: %w", err)
		}
	}
}

// fill tops up what is waiting.
func (d *delivery) fill() error {
	d.waiting = slices.DeleteFunc(d.waiting, func(p pending) bool { return d.isStored(p.index) })
	for bytes := 0; len(d.waiting) < d.size && bytes < flightBytes; d.read++ {
		message, err := readMessage(d.content)
		if message == nil {
			return err
		}
		if !d.isStored(d.read) {
			message.Header.Set(jetstream.MsgIDHeader, d.prefix+strconv.Itoa(d.read))
			d.waiting, bytes = append(d.waiting, pending{d.read, message}), bytes+len(message.Data)
		}
	}
	return nil
}

func (d *delivery) isStored(index int) bool { return index < d.below || d.stored[index] }

func (d *delivery) noteStored(index int) {
	if d.ordered || index == d.below {
		d.below = max(d.below, index+1)
	} else if index > d.below {
		d.stored[index] = true
	}
	for ; len(d.stored) > 0 && d.stored[d.below]; d.below++ {
		delete(d.stored, d.below)
	}
}

// catchUp looks for the batch's messages among those that the stream has gained.
func (d *delivery) catchUp(ctx context.Context) error {
	if d.trustWindow {
		return d.fill()
	}
	stream, err := d.link.Stream(ctx, d.stream)
	if err != nil {
		return err
	}
	last, doubt := stream.CachedInfo().State.LastSeq, false
	// Replicas check an expected id too late: its message's own id is by then taken for the whole window.
	if d.ordered = stream.CachedInfo().Config.Replicas <= 1; !d.placed {
		d.placed, d.after = true, last
	}
	if doubt = last < d.after; last > d.after {
		if doubt, err = d.search(ctx, stream, last); err != nil {
			return err
		}
	}
	if err := d.fill(); err != nil {
		return err
	}
	if doubt && len(d.waiting) > 0 {
		return fmt.Errorf("publishing was cut short after sequence %d, and messages from then have been removed, so there is no telling "+
			"which were published; run once with TrustDuplicateWindow() to publish them all", d.after)
	}
	d.after = last
	return nil
}

// search reports whether the stream has removed a message that may be one of those not found.
func (d *delivery) search(ctx context.Context, stream jetstream.Stream, last uint64) (doubt bool, err error) {
	reader, err := d.link.Read(ctx, stream, d.after, last, true)
	if err != nil {
		return false, err
	}
	defer reader.Close()
	for at := d.after; ; {
		message, about, err := reader.Next(ctx)
		if message == nil {
			return doubt || at < last, err
		}
		doubt, at = doubt || about.Sequence.Stream > at+1, about.Sequence.Stream
		if number, ours := strings.CutPrefix(message.Header.Get(jetstream.MsgIDHeader), d.prefix); ours {
			if index, err := strconv.Atoi(number); err == nil {
				d.noteStored(index)
				doubt = doubt && !d.ordered
			}
		}
	}
}

// fly sends a flight, and gives its first error.
func (d *delivery) fly(ctx context.Context) (first error) {
	flight := d.waiting[:min(len(d.waiting), d.size)]
	acks := make([]jetstream.PubAckFuture, 0, len(flight))
	for i, p := range flight {
		if header := p.message.Header; !d.trustWindow {
			header.Set(jetstream.ExpectedLastSeqHeader, strconv.FormatUint(d.after+uint64(i), 10))
			// Or another publisher's message could take one's place, and the next would pass.
			if header.Del(jetstream.ExpectedLastMsgIDHeader); d.ordered && i > 0 {
				header[jetstream.ExpectedLastMsgIDHeader] = flight[i-1].message.Header[jetstream.MsgIDHeader]
			}
		}
		ack, err := d.link.PublishMsgAsync(p.message, jetstream.WithRetryAttempts(0))
		if err != nil {
			return err
		}
		acks = append(acks, ack)
	}
	patience := time.NewTimer(ackPatience)
	defer patience.Stop()
	for i, ack := range acks {
		select {
		case stored := <-ack.Ok():
			if d.noteStored(flight[i].index); stored.Sequence == d.after+1 {
				d.after++
			}
		case err := <-ack.Err():
			first = cmp.Or(first, err)
		case <-d.link.Broken:
			return client.ErrConnectionClosed
		case <-patience.C:
			return client.ErrTimeout
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	d.waiting = slices.DeleteFunc(d.waiting, func(p pending) bool { return d.isStored(p.index) })
	return first
}
