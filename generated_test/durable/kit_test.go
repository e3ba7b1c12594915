package durable

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestMain(m *testing.M) {
	beVictim()
	goleak.VerifyTestMain(m)
}

// patience turns a run that hangs into a failure.
const patience = time.Minute

var errCrash = errors.New("crashed")

// memory is a store of a user's own.
type memory struct {
	mutex sync.Mutex
	files map[string][]byte
	dead  bool // until the next run
}

func (m *memory) with(do func()) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	do()
}

func (m *memory) Lock(context.Context) (func() error, error) {
	m.with(func() { m.dead = false })
	return func() error { return nil }, nil
}

func (m *memory) List(context.Context) (names []string, _ error) {
	m.with(func() { names = slices.Collect(maps.Keys(m.files)) })
	return names, nil
}

func (m *memory) Read(_ context.Context, name string) (content []byte, _ error) {
	if m.with(func() { content = slices.Clone(m.files[name]) }); content == nil {
		return nil, fs.ErrNotExist
	}
	return content, nil
}

func (m *memory) Write(_ context.Context, name string, from io.Reader) error {
	content, err := io.ReadAll(from)
	m.with(func() {
		if m.dead {
			err = errCrash
		} else {
			m.files[name] = content
		}
	})
	return err
}

func (m *memory) Remove(_ context.Context, name string) error {
	m.with(func() { delete(m.files, name) })
	return nil
}

func (m *memory) size() (bytes int) {
	m.with(func() {
		for _, content := range m.files {
			bytes += len(content)
		}
	})
	return bytes
}

// ledger is a two-phase sink that outlives its runs, as a database would.
type ledger struct {
	open      bool
	written   []string
	prepared  map[uint64][]string
	committed []string
}

func (l *ledger) Open(context.Context) error { l.open = true; return nil }
func (l *ledger) Close()                     { l.open = false }

func (l *ledger) Write(_ context.Context, _ flow.Time, records []string) error {
	l.written = append(l.written, records...)
	return nil
}

func (l *ledger) Prepare(_ context.Context, id uint64) ([]byte, error) {
	if len(l.written) == 0 {
		return nil, nil
	}
	l.prepared[id], l.written = l.written, nil
	return strconv.AppendUint(nil, id, 10), nil
}

func (l *ledger) Commit(_ context.Context, token []byte) error {
	if len(token) == 0 {
		return nil
	}
	id, err := strconv.ParseUint(string(token), 10, 64)
	l.committed = append(l.committed, l.prepared[id]...)
	delete(l.prepared, id)
	return err
}

func (l *ledger) Abort(context.Context, uint64) error {
	if !l.open {
		return errors.New("Abort came before Open")
	}
	l.written = nil
	clear(l.prepared)
	return nil
}

// job is what stays of a dataflow from one run to the next.
type job struct {
	t     *testing.T
	store *memory
	out   *ledger
}

func newJob(t *testing.T) *job {
	return &job{t, &memory{files: map[string][]byte{}}, &ledger{prepared: map[uint64][]string{}}}
}

// run takes checkpoints back to back.
func (j *job) run(ctx context.Context, d *flow.Dataflow, workers int, options ...flow.Option) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return d.Run(ctx, append([]flow.Option{flow.Workers(workers), flow.CheckpointsIn(j.store, 50*time.Microsecond)}, options...)...)
}

func (j *job) try(d *flow.Dataflow, workers int, options ...flow.Option) error {
	return j.run(j.t.Context(), d, workers, options...)
}

func (j *job) finish(d *flow.Dataflow, workers int, options ...flow.Option) {
	j.t.Helper()
	harness.Must(j.t, j.try(d, workers, options...))
}

// crash ends a run, with no last checkpoint, at the first that finds a condition
// true. It reports whether the run completed instead.
func (j *job) crash(d *flow.Dataflow, workers int, when func() bool, options ...flow.Option) (completed bool) {
	j.t.Helper()
	err := j.try(d, workers, append(options, flow.OnCheckpoint(func(flow.Checkpoint) {
		if when() {
			j.store.with(func() { j.store.dead = true })
		}
	}))...)
	if !errors.Is(err, errCrash) {
		harness.Must(j.t, err)
	}
	return err == nil
}

// cancel is crash for a run that is asked to stop.
func (j *job) cancel(d *flow.Dataflow, workers int, when func() bool, options ...flow.Option) (completed bool) {
	j.t.Helper()
	ctx, cancel := context.WithCancel(j.t.Context())
	defer cancel()
	err := j.run(ctx, d, workers, append(options, flow.OnCheckpoint(func(flow.Checkpoint) {
		if when() {
			cancel()
		}
	}))...)
	if err != nil && err.Error() != context.Canceled.Error() {
		j.t.Fatal(err)
	}
	return err == nil
}

// after gives a condition that is true from its nth call on.
func after(n int) func() bool {
	return func() bool {
		n--
		return n <= 0
	}
}

// committed gives a condition: that so many lines are.
func (j *job) committed(n int) func() bool { return func() bool { return len(j.out.committed) >= n } }

// gave checks the committed output, in any order.
func (j *job) gave(want ...string) {
	j.t.Helper()
	sameLines(j.t, j.out.committed, want)
}

func sameLines(t *testing.T, got, want []string) {
	t.Helper()
	surplus := map[string]int{}
	for _, line := range got {
		surplus[line]++
	}
	for _, line := range want {
		surplus[line]--
	}
	var wrong []string
	for line, n := range surplus {
		if n != 0 {
			wrong = append(wrong, fmt.Sprintf("%s (%+d)", line, n))
		}
	}
	if slices.Sort(wrong); len(wrong) > 0 {
		t.Fatalf("got %d lines, want %d; %d are extra or missing:\n%s", len(got), len(want), len(wrong), strings.Join(wrong[:min(len(wrong), 12)], "\n"))
	}
}

// unbroken gives the output of a run without checkpoints.
func unbroken(t *testing.T, workers int, dataflow func(lines) *flow.Dataflow) []string {
	t.Helper()
	out := newJob(t).out
	harness.With(t, workers).Run(dataflow(out))
	return out.committed
}
