//go:build integration

package nats_test

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	client "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/dfgen/dfgen/connectors/nats"
	"github.com/dfgen/dfgen/connectors/nats/internal/natstest"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestSubjectsAreChosenAndBadMessagesGoToFailed(t *testing.T) {
	in := shared(t).add(".a.x", 1, 3).add(".b.x", 100, 700).add(".a.x.y", 800, 800).add(".c.x.y", 4, 5).add(".c", 900, 900)
	_, err := in.connect().Publish(t.Context(), in.name+".a.y", []byte("six"))
	must(t, err)
	out := in.another()
	var failed []nats.Message
	from := in.input().Subjects(in.name+".a.*", "*.c.>").UntilEnd()
	must(t, natstest.Relay(from, ignore, out.name, out.sink(), func(f flow.Failed[nats.Message]) { failed = append(failed, f.Record) }).Run(t.Context()))
	if out.has(5); len(failed) != 1 || string(failed[0].Data) != "six" || failed[0].Sequence != 609 {
		t.Errorf("rejected %v", failed)
	}
}

func TestWhatWasRemovedBeforeTheStartIsNotLost(t *testing.T) {
	in := shared(t, func(c *jetstream.StreamConfig) { c.MaxMsgs = 6 }).add("", 1, 10)
	for _, sequence := range []uint64{7, 10} {
		must(t, in.handle().DeleteMsg(t.Context(), sequence))
	}
	out := in.another()
	must(t, out.relay(t.Context(), in.input().UntilEnd(), ignore, flow.Workers(1)))
	if got := out.numbers(); !slices.Equal(got, []int64{5, 6, 8, 9}) {
		t.Errorf("got %v", got)
	}
}

func TestAStreamThatChangedUnderTheCursorIsAnError(t *testing.T) {
	t.Parallel()
	const lost, remade = "removed before they were read, from among sequences", "made anew"
	remake := func(in stream) stream {
		must(in.t, in.connect().DeleteStream(in.t.Context(), in.name))
		in.create()
		return in
	}
	for name, c := range map[string]struct {
		change func(stream)
		want   string
	}{
		"limits":  {func(in stream) { in.add("", 6, 30) }, lost + " 6 to 10"},
		"deleted": {func(in stream) { must(in.t, in.add("", 6, 30).handle().DeleteMsg(in.t.Context(), 11)) }, lost + " 6 to 11"},
		"purged":  {func(in stream) { must(in.t, in.add("", 6, 7).handle().Purge(in.t.Context())) }, lost + " 6 to 7"},
		"shorter": {func(in stream) { remake(in).add("", 1, 2) }, remade},
		"longer":  {func(in stream) { remake(in).add("", 1, 8) }, remade},
		"trimmed": {func(in stream) { remake(in).add("", 1, 25) }, remade},
	} {
		t.Run(name, func(t *testing.T) {
			in := shared(t, func(c *jetstream.StreamConfig) { c.MaxMsgs = 20 }).add("", 1, 5)
			out, state := in.another(), flow.Checkpoints(t.TempDir(), 5*time.Millisecond)
			ctx, cancel := context.WithCancel(t.Context())
			published := out.handle()
			refused(t, out.relay(ctx, in.input(), ignore, state, flow.OnCheckpoint(func(flow.Checkpoint) {
				if info, err := published.Info(ctx); err != nil || info.State.Msgs == 5 {
					cancel()
				}
			})), "canceled")
			c.change(in)
			refused(t, out.relayUpTo(-1, in.input(), state), c.want)
			out.has(5)
			if c.want != remade {
				must(t, out.relayUpTo(99, in.add("", 99, 99).input().SkipLost(), state))
			}
		})
	}
}

func TestWhatCannotWorkSaysWhyAndHidesThePassword(t *testing.T) {
	s := shared(t).add("", 1, 1)
	queue := s.another(func(c *jetstream.StreamConfig) { c.Retention = jetstream.WorkQueuePolicy })
	withPassword := func(password string) nats.Server {
		return nats.Server{URL: strings.Replace(s.server.URL, "not-for-logs", password, 1)}
	}
	for want, from := range map[string]nats.Input{
		"stream not found":        nats.Read(s.server, "nothing"),
		"invalid stream name":     nats.Read(s.server, "a.b"),
		"retention is WorkQueue":  queue.input(),
		"not a valid subject":     s.input().Subjects("a.>.b"),
		"Authorization Violation": nats.Read(withPassword("s3cret"), s.name),
		"URL is malformed":        nats.Read(withPassword("s3cret%zz"), s.name),
	} {
		err := s.relay(t.Context(), from, ignore)
		if refused(t, err, want); strings.Contains(err.Error(), "s3cret") {
			t.Error(err)
		}
	}
	refused(t, queue.relay(t.Context(), s.input(), ignore), "add TrustDuplicateWindow()")
	sealed := s.another()
	sealed.config.Sealed = true
	_, err := s.connect().UpdateStream(t.Context(), sealed.config)
	must(t, err)
	refused(t, sealed.relay(t.Context(), s.input(), ignore), "it is sealed")
}

func TestAMessageIsNotTakenForTheServersNotice(t *testing.T) {
	in := shared(t, func(c *jetstream.StreamConfig) { c.AllowDirect = true })
	statuses, js := []string{"shipped", "100", "408", "503"}, in.connect()
	for _, status := range statuses {
		_, err := js.PublishMsg(t.Context(), &client.Msg{Subject: in.name, Header: client.Header{"Status": {status}}})
		must(t, err)
	}
	splits, err := in.input().Splits(t.Context())
	must(t, err)
	for _, want := range statuses {
		splits[0].Next(t.Context(), new(flow.Control)) // which only connects
		if got := splits[0].Next(t.Context(), new(flow.Control)); got.Header.Get("Status") != want {
			t.Errorf("got %v, and want the status %s", got, want)
		}
		must(t, splits[0].Close())
	}
}

func TestMoreBytesThanPullsAskForAreAllRead(t *testing.T) {
	in := shared(t)
	js, out := in.connect(), in.another()
	for n := range int64(30) {
		_, err := js.Publish(t.Context(), in.name, append(bytes.Repeat([]byte("0"), 900_000), natstest.Message("", n+1).Data...))
		must(t, err)
	}
	must(t, out.relay(t.Context(), in.input().UntilEnd(), ignore))
	out.has(30)
}

func TestAStreamWithNothingToGiveDoesNotHoldEventTime(t *testing.T) {
	busy := shared(t).add("", 0, 60)
	empty, leftOut := busy.another(), busy.another()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	var chatter sync.WaitGroup
	js := leftOut.connect()
	chatter.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
			_, _ = js.Publish(ctx, leftOut.name+".other", nil)
		}
	})
	var got []int64
	from := nats.Read(busy.server, busy.name, empty.name, leftOut.name).Subjects(busy.name, empty.name)
	err := natstest.Minutes(from, func(minute, count int64) { got = append(got, minute, count); cancel() }).Run(ctx)
	cancel()
	if chatter.Wait(); !slices.Equal(got, []int64{0, 60}) {
		t.Errorf("got %v, and then %v", got, err)
	}
	_, err = nats.Read(busy.server, busy.name, busy.name).Splits(ctx)
	refused(t, err, "names it twice")
}
