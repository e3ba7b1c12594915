package durable

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

var record = flag.Bool("record", false, "write the checkpoints in testdata that are missing")

// A specimen is a dataflow that has stalled, or else can complete. Between them, their
// checkpoints have every part that docs/checkpoint-format.md lists.
type specimen struct {
	name     string
	workers  []int // that restore it; the first took it
	dataflow func(stalled bool, out lines) *flow.Dataflow
}

// staggered leaves the splits at different times.
func staggered(stalled bool, splits [][]event, perEpoch int) []*script {
	bodies := scripts(splits, noQuota, perEpoch)
	for i := 0; stalled && i < len(bodies); i++ {
		bodies[i].quota = 14 + 12*i
	}
	return bodies
}

func quotaIf(stalled bool, quota int) int {
	if stalled {
		return quota
	}
	return noQuota
}

var specimens = []specimen{
	{"epochs", []int{2, 3}, func(stalled bool, out lines) *flow.Dataflow {
		return ByEpoch(staggered(stalled, someEvents(1, 3, 50), 60), staggered(stalled, someEvents(2, 2, 50), 60), flaky(), out)
	}},
	{"event-time", []int{2, 3}, func(stalled bool, out lines) *flow.Dataflow {
		return ByEventTime(staggered(stalled, someEvents(1, 3, 50), 0), staggered(stalled, someEvents(2, 2, 50), 0), 50*time.Millisecond, flaky(), out)
	}},
	{"queue", []int{2, 3}, func(stalled bool, out lines) *flow.Dataflow {
		return Queued(numbers(20), func(ctx context.Context, n int) {
			if stalled && n == 10 {
				<-ctx.Done()
			}
		}, out)
	}},
	{"done", []int{2, 3}, func(stalled bool, out lines) *flow.Dataflow {
		return onePair(quotaIf(stalled, 1), signed{out.(*ledger)})
	}},
}

// signed is a ledger that adds a line for each time that is done.
type signed struct{ *ledger }

func (s signed) Done(t flow.Time) { s.written = append(s.written, "done at "+t.String()) }

const outputName = "committed.txt"

func (s specimen) record(t *testing.T, dir string) {
	j := newJob(t)
	j.crash(s.dataflow(true, j.out), s.workers[0], after(2), flow.CheckpointsIn(j.store, time.Second))
	j.store.files[outputName] = []byte(strings.Join(j.out.committed, "\n") + "\n")
	harness.Must(t, os.MkdirAll(dir, 0o750))
	for name, content := range j.store.files {
		harness.Must(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
}

// A failure means that users' checkpoints would not restore either.
func TestVersion1Restores(t *testing.T) {
	for _, s := range specimens {
		t.Run(s.name, func(t *testing.T) {
			dir := filepath.Join("testdata", "version1", s.name)
			if _, err := os.Stat(dir); err != nil && *record {
				s.record(t, dir)
			}
			want := unbroken(t, 1, func(out lines) *flow.Dataflow { return s.dataflow(false, out) })
			for _, workers := range s.workers {
				j := newJob(t)
				files, err := os.ReadDir(dir)
				harness.Must(t, err)
				for _, file := range files {
					j.store.files[file.Name()], err = os.ReadFile(filepath.Join(dir, file.Name()))
					harness.Must(t, err)
				}
				// A run that started afresh would repeat these.
				j.out.committed = strings.Split(strings.TrimSpace(string(j.store.files[outputName])), "\n")
				j.finish(s.dataflow(false, j.out), workers)
				j.gave(want...)
			}
		})
	}
}
