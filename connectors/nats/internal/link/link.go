// Package link keeps a connection to JetStream, and reads streams over it.
package link

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/dfgen/dfgen/connectors/internal/retry"
)

// Settings say how to connect.
type Settings struct {
	URL     string
	Options []nats.Option
	Domain  string
}

// Link is a connection that is made again when it breaks. The client's own reconnecting is
// off: it gives up after two minutes, and sends what it had buffered when that may be stale.
type Link struct {
	Settings
	jetstream.JetStream                 // nil until Do has connected
	Broken              <-chan struct{} // closed with the connection
}

// Do calls attempt, connected, until the server lets it finish.
func (l *Link) Do(ctx context.Context, work string, attempt func(context.Context) error) error {
	return retry.Do(ctx, work, Transient, func() error {
		if err := l.connect(); err != nil {
			return err
		}
		err := attempt(undated{ctx})
		if err == nil {
			return nil
		}
		if refused := refusal(l.Conn()); refused != nil {
			return refused
		}
		if _, answered := errors.AsType[*jetstream.APIError](err); !answered && Transient(err) {
			l.Close() // another server of the cluster may do better
		}
		return err
	})
}

// undated hides a deadline. Given one, however far off, the client sets no limit of its own on a request.
type undated struct{ context.Context }

func (undated) Deadline() (time.Time, bool) { return time.Time{}, false }

// refusal gives a missing permission, which to the request itself is only silence.
func refusal(conn *nats.Conn) error {
	if err := conn.LastError(); errors.Is(err, nats.ErrPermissionViolation) {
		return err
	}
	return nil
}

// Stream gives a handle that gets messages from the stream's leader. A direct get may be
// answered by a replica that is behind, and mistakes a header named Status, as [Reader] says.
func (l *Link) Stream(ctx context.Context, name string) (jetstream.Stream, error) {
	stream, err := l.JetStream.Stream(ctx, name)
	if errors.Is(err, nats.ErrNoResponders) {
		return nil, fmt.Errorf("JetStream is starting, is not enabled, or has another domain: %w", err)
	} else if err != nil {
		return nil, err
	}
	stream.CachedInfo().Config.AllowDirect = false
	return stream, nil
}

func (l *Link) connect() error {
	if l.JetStream != nil && !l.Conn().IsClosed() {
		return nil
	}
	l.Close()
	broken := make(chan struct{})
	conn, err := nats.Connect(l.URL, append(slices.Clone(l.Settings.Options), func(o *nats.Options) error {
		theirs := o.ClosedCB
		o.AllowReconnect, o.RetryOnFailedConnect, o.NoCallbacksAfterClientClose = false, false, false
		o.ClosedCB = func(conn *nats.Conn) {
			if close(broken); theirs != nil {
				theirs(conn)
			}
		}
		return nil
	})...)
	if _, malformed := errors.AsType[*url.Error](err); malformed {
		return errors.New("the server's URL is malformed; it is not shown, since it may have a password")
	} else if err != nil {
		return err
	}
	if l.Broken = broken; l.Domain == "" {
		l.JetStream, err = jetstream.New(conn)
	} else {
		l.JetStream, err = jetstream.NewWithDomain(conn, l.Domain)
	}
	if err != nil {
		conn.Close()
	}
	return err
}

// Close ends the connection. Do makes another.
func (l *Link) Close() {
	if l.JetStream != nil {
		l.Conn().Close()
		l.JetStream = nil
	}
}

var transientErrors = []error{
	nats.ErrNoServers, nats.ErrConnectionClosed, nats.ErrDisconnected, nats.ErrStaleConnection, nats.ErrTimeout,
	nats.ErrNoResponders, nats.ErrMaxConnectionsExceeded, nats.ErrMaxAccountConnectionsExceeded, nats.ErrNoInfoReceived,
	jetstream.ErrConnectionClosed, jetstream.ErrNoStreamResponse, jetstream.ErrTooManyStalledMsgs, errInterrupted,
	// While it connects, the client compares a server's complaint by its text.
	errors.New("nats: authentication timeout"), errors.New("nats: " + nats.MAX_CONNECTIONS_ERR),
}

// The codes of answers that ask for another try, besides those with the status 503.
var transientCodes = []jetstream.ErrorCode{
	10009, // not the leader
	10118, // the stream is offline
	10119, // the consumer is offline
	10158, // a message with this id is being stored
	10167, // too many requests
	10194, // the stream is offline, with a reason
}

// Transient reports whether the same request may succeed later.
func Transient(err error) bool {
	if answer, ok := errors.AsType[*jetstream.APIError](err); ok {
		return answer.Code == http.StatusServiceUnavailable && answer.ErrorCode != jetstream.JSErrCodeJetStreamNotEnabledForAccount ||
			slices.Contains(transientCodes, answer.ErrorCode) || Contended(err)
	}
	return retry.Unreachable(err) || slices.ContainsFunc(transientErrors, func(known error) bool { return errors.Is(err, known) })
}

// Contended reports whether a message was refused because the stream's last was not the one that it expected.
func Contended(err error) bool {
	const wrongLastID, wrongLastSequence, wrongLastSequenceInFlight = 10070, 10071, 10164
	answer, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains([]jetstream.ErrorCode{wrongLastID, wrongLastSequence, wrongLastSequenceInFlight}, answer.ErrorCode)
}
