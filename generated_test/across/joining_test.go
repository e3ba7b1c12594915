package across

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestAMonitorSaysThatARunWaitsForItsProcesses(t *testing.T) {
	l, dir := reserve(t, 2), t.TempDir()
	var monitor flow.Monitor
	leading, stopLeader := context.WithCancel(t.Context())
	following, stopFollower := context.WithCancel(t.Context())
	awaitJoining := func() {
		for !monitor.Status().Joining && leading.Err() == nil {
			time.Sleep(time.Millisecond)
		}
		status := monitor.Status()
		if !status.Joining || len(status.Operators) == 0 || len(status.Workers) > 0 {
			t.Errorf("want a run that is joining, with operators and no workers; got %+v", status)
		}
	}
	for _, err := range l.each(func(index int) error {
		defer stopLeader()
		d, checkpoints := Total(&Counter{Last: 1 << 60, Idles: 1}, func(int) {}, new(flow.Probe)), flow.Checkpoints(dir, time.Millisecond)
		if index == 0 {
			return l.run(leading, 0, d, checkpoints, flow.Watch(&monitor), flow.OnCheckpoint(func(flow.Checkpoint) { stopFollower() }))
		}
		awaitJoining()
		defer awaitJoining() // for a replacement
		return l.run(following, 1, d, checkpoints)
	}) {
		harness.Wraps(t, err, context.Canceled)
	}
	harness.Equal(t, "joining, after the end", monitor.Status().Joining, false)
}

func TestAWrongOptionInOneProcessEndsThemAll(t *testing.T) {
	for want, wrong := range map[string]flow.Option{
		"0 workers asked for": flow.Workers(0),
		"no page":             flow.Observe(func(*flow.Monitor) (func() error, error) { return nil, errors.New("no page") }),
	} {
		for culprit := range 4 {
			l, others := reserve(t, 2), []flow.Option{{}, flow.Checkpoints(t.TempDir(), time.Millisecond)}
			allSay(t, l.each(func(index int) error {
				options := []flow.Option{others[culprit/2]}
				if index == culprit%2 {
					options = append(options, wrong)
				}
				return l.run(t.Context(), index, Total(&Counter{Last: 10}, func(int) {}, new(flow.Probe)), options...)
			}), want)
		}
	}
}
