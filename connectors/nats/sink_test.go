//go:build integration

package nats_test

import (
	"bytes"
	"context"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	client "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/dfgen/dfgen/connectors/nats"
	"github.com/dfgen/dfgen/connectors/nats/internal/natstest"
	"github.com/dfgen/dfgen/runtime/flow"
)

// run makes the calls of a run with checkpoints, so that a test can stop between any two.
type run struct {
	*nats.Sink
	to  stream
	ctx context.Context
}

func (s stream) open(ctx context.Context, sink *nats.Sink) run {
	s.t.Cleanup(func() { must(s.t, sink.Close()) })
	must(s.t, sink.Open(ctx))
	return run{sink, s, ctx}
}

func (s stream) resume(ctx context.Context, token []byte) run {
	r := s.open(ctx, s.sink())
	must(s.t, r.Commit(ctx, token))
	must(s.t, r.Abort(ctx, 0))
	return r
}

func (r run) prepare(first, last int64, padding int) []byte {
	for n := first; n <= last; n++ {
		message := natstest.Message(r.to.name, n)
		message.Header = client.Header{"Status": {"new"}} // as the server's notices have
		message.Data = append(bytes.Repeat([]byte("0"), padding), message.Data...)
		must(r.to.t, r.Write(r.ctx, flow.Time{}, []nats.Message{message}))
	}
	token, err := r.Prepare(r.ctx, 1)
	must(r.to.t, err)
	return token
}

// atMessage acts once, before the write that has the message with a number.
func (s stream) atMessage(number string, act func(net.Conn)) stream {
	var done atomic.Bool
	return s.through(func(conn net.Conn, data []byte, sent bool) {
		if !sent && bytes.Contains(data, []byte("\r\n\r\n"+number+"\r\n")) && !done.Swap(true) {
			act(conn)
		}
	})
}

// crashInCommit gives a token of 3,000 messages, of which only some are published.
func (s stream) crashInCommit(ctx context.Context) []byte {
	dying, die := context.WithCancel(ctx)
	defer die()
	r := s.atMessage("2600", func(conn net.Conn) { die(); _ = conn.Close() }).resume(ctx, nil)
	token := r.prepare(1, 3000, 0)
	refused(s.t, r.Commit(dying, token), "canceled")
	time.Sleep(3 * window) // the test is weaker if the server has not yet forgotten the ids, but still passes
	return token
}

func TestACrashOnEitherSideOfTheCheckpoint(t *testing.T) {
	t.Parallel()
	for name, padding := range map[string]int{"small": 0, "stashed": 250_000} {
		t.Run(name, func(t *testing.T) {
			s := shared(t)
			ctx := s.checkpointed()
			first := s.resume(ctx, nil).prepare(1, 10, padding)
			s.hasInOrder(0)
			early := s.resume(ctx, first)
			early.prepare(11, 25, padding)
			s.hasInOrder(10)
			second := s.resume(ctx, first).prepare(11, 20, padding)
			must(t, early.Abort(ctx, 1))
			s.resume(ctx, second)
			s.hasInOrder(20)

			must(t, s.handle().Purge(ctx))
			s.resume(ctx, second)
			s.hasInOrder(0)
			refused(t, s.open(ctx, s.sink()).Commit(ctx, first), "would repeat output")

			books := stream{t: t, server: s.server, name: "DFGEN_SINKS"}.handle()
			sink := strings.Split(string(first), `"`)[3]
			info, err := books.Info(ctx, jetstream.WithSubjectFilter("dfgen.sinks."+sink+".>"))
			if must(t, err); len(info.State.Subjects) > 0 {
				t.Errorf("the stash still has %v", info.State.Subjects)
			}
		})
	}
}

func TestACommitThatWasCutShortGoesOnAfterTheWindow(t *testing.T) {
	s := shared(t)
	ctx := s.checkpointed()
	token := s.crashInCommit(ctx)
	s.add(".others", 1, 5).resume(ctx, token)
	s.hasInOrder(3000)
}

func TestACommitWhoseTracesAreGoneIsNotGuessedAt(t *testing.T) {
	s := shared(t)
	ctx := s.checkpointed()
	token := s.crashInCommit(ctx)
	must(t, s.handle().Purge(ctx))
	refused(t, s.open(ctx, s.sink()).Commit(ctx, token), "no telling which were published")
	must(t, s.open(ctx, s.sink().TrustDuplicateWindow()).Commit(ctx, token))
}

func TestTheWindowAloneDropsRepeats(t *testing.T) {
	s := shared(t, func(c *jetstream.StreamConfig) { c.Duplicates = time.Hour })
	ctx := s.checkpointed()
	token := s.crashInCommit(ctx)
	must(t, s.open(ctx, s.sink().TrustDuplicateWindow()).Commit(ctx, token))
	s.hasInOrder(3000)
}

func TestAPredecessorThatWakesAfterTheWindowRepeatsNothing(t *testing.T) {
	s := shared(t)
	ctx, paused, wake := s.checkpointed(), make(chan struct{}), make(chan struct{})
	old := s.atMessage("1000", func(net.Conn) { close(paused); <-wake }).resume(ctx, nil)
	token := old.prepare(1, 3000, 0)
	var waking sync.WaitGroup
	waking.Go(func() {
		if err := old.Commit(ctx, token); err != nil && !strings.Contains(err.Error(), "has been replaced") {
			t.Error(err)
		}
	})
	<-paused
	successor := s.resume(ctx, token)
	must(t, successor.Commit(ctx, successor.prepare(3001, 3010, 0)))
	time.Sleep(3 * window)
	close(wake)
	waking.Wait()
	s.resume(ctx, successor.prepare(3011, 3020, 0))
	s.hasInOrder(3020)
}

func TestOtherPublishersDisturbNoOrder(t *testing.T) {
	s := shared(t)
	js := s.connect()
	var intrusions atomic.Int32
	busy := s.through(func(_ net.Conn, data []byte, sent bool) {
		if !sent && bytes.Contains(data, []byte("HPUB "+s.name)) && intrusions.Add(1)%3 == 1 && intrusions.Load() < 30 {
			if _, err := js.Publish(t.Context(), s.name+".others", nil); err != nil {
				t.Error(err)
			}
		}
	})
	r := busy.resume(s.checkpointed(), nil)
	must(t, r.Commit(r.ctx, r.prepare(1, 3000, 0)))
	s.hasInOrder(3000)
}

func TestHeadersPassButOrdersToTheServerDoNot(t *testing.T) {
	s := shared(t)
	header := client.Header{"Trace": {"a", "b"}, "Nats-Expected-Stream": {"another"}, "Nats-Msg-Id": {"same"}}
	must(t, s.open(t.Context(), s.sink()).Write(t.Context(), flow.Time{}, []nats.Message{{Subject: s.name, Header: header}, {Subject: s.name, Header: header}}))
	second, err := s.handle().GetMsg(t.Context(), 2)
	if must(t, err); strings.Join(second.Header["Trace"], "") != "ab" {
		t.Errorf("got %v", second.Header)
	}
}

func TestAMessageThatTheStreamWouldRefuseIsRefusedAtOnce(t *testing.T) {
	s := shared(t, func(c *jetstream.StreamConfig) { c.MaxMsgSize = 1000 })
	r := s.resume(s.checkpointed(), nil)
	for want, message := range map[string]nats.Message{
		`"" is not a valid`:        {},
		`.a b" is not a valid`:     {Subject: s.name + ".a b"},
		`.*" is not a valid`:       {Subject: s.name + ".*"},
		"not among the stream's":   {Subject: "elsewhere"},
		"the limit is 800":         {Subject: s.name, Data: make([]byte, 801)},
		"invalid name":             {Subject: s.name, Header: client.Header{"a:b": {""}}},
		"line break in its header": {Subject: s.name, Header: client.Header{"a": {"b\r\nNats-Rollup: all"}}},
	} {
		refused(t, r.Write(r.ctx, flow.Time{}, []nats.Message{message}), want)
	}
	must(t, r.Commit(r.ctx, r.prepare(1, 2, 799-len("Status: new\r\n"))))
	s.hasInOrder(2)
}
