package across

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/dfgen/dfgen/cluster"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/internal/clustertest"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/flowtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience turns a run that hangs into a failure.
const patience = 2 * time.Minute

var quiet = slog.New(slog.DiscardHandler)

// loopback is the addresses of some processes, which are all in this one.
type loopback []string

func reserve(t *testing.T, processes int) (l loopback) {
	for range processes {
		address, release, err := clustertest.Reserve()
		harness.Must(t, err)
		t.Cleanup(func() { harness.Must(t, release.Close()) })
		l = append(l, address)
	}
	return l
}

func (l loopback) run(ctx context.Context, index int, d *flow.Dataflow, options ...flow.Option) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	join := cluster.Join(cluster.Peers(index, l...), cluster.Logger(quiet))
	return d.Run(ctx, append([]flow.Option{flow.Workers(1), flow.Stalls(quiet, time.Hour), join}, options...)...)
}

// each gives the errors of a function that is called for every process at once.
func (l loopback) each(run func(index int) error) []error {
	errs := make([]error, len(l))
	var running sync.WaitGroup
	for index := range l {
		running.Go(func() { errs[index] = run(index) })
	}
	running.Wait()
	return errs
}

// overGRPC runs a dataflow in some processes of one worker each.
func overGRPC(t *testing.T, processes int, start func(index int) *flow.Dataflow) []error {
	l := reserve(t, processes)
	return l.each(func(index int) error { return l.run(t.Context(), index, start(index)) })
}

func allSay(t *testing.T, errs []error, parts ...string) {
	t.Helper()
	for _, err := range errs {
		harness.Says(t, err, parts...)
	}
}

func simulate(t *testing.T, schedules int, test func(*testing.T, *flowtest.Schedule)) {
	t.Helper()
	flowtest.Run(t, test, flowtest.Schedules(schedules), flowtest.Workers(2, 3, 5))
}
