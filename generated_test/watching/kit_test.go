package watching

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dfgen/dfgen/runtime/flow"
)

// running is a dataflow under a fake clock, with a monitor and a log.
type running struct {
	*testing.T
	flow.Monitor
	cancel context.CancelFunc
	done   chan struct{}
	err    error

	mutex  sync.Mutex
	logged []map[string]string
}

const patience = time.Minute

func start(t *testing.T, d *flow.Dataflow, workers int) *running {
	r := &running{T: t}
	r.run(d, flow.Workers(workers), flow.Watch(&r.Monitor), flow.Stalls(slog.New(r), patience))
	return r
}

func (r *running) run(d *flow.Dataflow, options ...flow.Option) {
	var ctx context.Context
	ctx, r.cancel = context.WithCancel(context.Background())
	r.done = make(chan struct{})
	go func() {
		defer close(r.done)
		r.err = d.Run(ctx, options...)
	}()
	r.Cleanup(func() { r.cancel(); <-r.done })
	synctest.Wait()
}

func (r *running) Enabled(context.Context, slog.Level) bool { return true }
func (r *running) WithAttrs([]slog.Attr) slog.Handler       { return r }
func (r *running) WithGroup(string) slog.Handler            { return r }

func (r *running) Handle(_ context.Context, record slog.Record) error {
	entry := map[string]string{"msg": record.Message}
	record.Attrs(func(a slog.Attr) bool { entry[a.Key] = a.Value.String(); return true })
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.logged = append(r.logged, entry)
	return nil
}

// wantLogged checks the number of stalls so far, and what the last one says.
func (r *running) wantLogged(count int, parts ...string) {
	r.Helper()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.logged) != count {
		r.Fatalf("%d stalls were logged, want %d: %v", len(r.logged), count, r.logged)
	}
	for _, part := range parts {
		if last := r.logged[count-1]; !strings.Contains(last["why"]+last["stack"], part) {
			r.Errorf("the log lacks %q: %v", part, last)
		}
	}
}

func (r *running) finish() flow.Status {
	r.Helper()
	if <-r.done; r.err != nil {
		r.Fatal(r.err)
	}
	return r.Status()
}

// send adds records and advances, and returns when the run has nothing more to do.
func (r *running) send(feed *flow.Feed[int], next uint64, records ...int) {
	r.Helper()
	if err := errors.Join(feed.Send(r.Context(), records...), feed.Advance(next)); err != nil {
		r.Fatal(err)
	}
	synctest.Wait()
}

func nameOf(op flow.OperatorStatus) string {
	if op.Stream != "" {
		return op.Stream
	}
	return op.Site[strings.LastIndexByte(op.Site, ' ')+1:]
}

// operator finds the first with a stream's name, or else of a kind.
func operator(s flow.Status, name string) flow.OperatorStatus {
	return s.Operators[slices.IndexFunc(s.Operators, func(op flow.OperatorStatus) bool { return nameOf(op) == name })]
}

// held is a hold by its names. A worker of -1 stands for any.
type held struct {
	Kind           flow.HoldKind
	Operator, Time string
	Worker         int
	Path           []string
	Cause          *held
}

func named(s flow.Status, h *flow.Hold, like *held) *held {
	if h == nil {
		return nil
	}
	got := &held{Kind: h.Kind, Operator: nameOf(s.Operators[h.Operator]), Worker: h.Worker}
	if !h.Untimed {
		got.Time = h.Time.String()
	}
	for _, step := range h.Path {
		got.Path = append(got.Path, nameOf(s.Operators[step]))
	}
	if like == nil {
		like = new(held)
	}
	if got.Cause = named(s, h.Cause, like.Cause); like.Worker < 0 {
		got.Worker = -1
	}
	return got
}

func wantHold(t *testing.T, s flow.Status, name string, want held) *flow.Hold {
	t.Helper()
	h := operator(s, name).Hold
	if diff := cmp.Diff(&want, named(s, h, &want)); diff != "" {
		t.Fatalf("%s is held back by %v (-want +got):\n%s", name, h, diff)
	}
	return h
}

func path(names string) []string { return strings.Fields(names) }

func pass(n int) (int, error) { return n, nil }

func same(n int) int { return n }

// gate stops code at one record, until it is opened or the test ends.
type gate struct {
	at   int
	shut chan struct{}
	open func()
}

func newGate(at int) *gate {
	g := &gate{at: at, shut: make(chan struct{})}
	g.open = sync.OnceFunc(func() { close(g.shut) })
	return g
}

func (g *gate) check(n int) (int, error) {
	if n == g.at {
		<-g.shut
	}
	return n, nil
}

func eachWidth(t *testing.T, test func(t *testing.T, workers int)) {
	for _, workers := range []int{1, 3} {
		synctest.Test(t, func(t *testing.T) { test(t, workers) })
	}
}
