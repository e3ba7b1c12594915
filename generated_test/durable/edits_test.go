package durable

import (
	"context"
	"fmt"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

func visits(quota int) []*script { return scripts(someEvents(1, 2, 200), quota, 500) }

// halfway gives a job whose checkpoint has an open epoch, and that job's full output.
func halfway(t *testing.T) (*job, []string) {
	j := newJob(t)
	j.cancel(Original(visits(150), j.out), 2, j.committed(1))
	return j, unbroken(t, 1, func(out lines) *flow.Dataflow { return Original(visits(noQuota), out) })
}

func TestEditsThatLoseNothingRestore(t *testing.T) {
	for _, workers := range []int{2, 3} {
		j, want := halfway(t)
		j.finish(Edited(visits(noQuota), j.out), workers, flow.RenameState("Original", "Edited"))
		j.gave(want...)
	}
}

func TestRenamedStateNeedsToBeTold(t *testing.T) {
	j, want := halfway(t)
	harness.Says(t, j.try(Renamed(visits(noQuota), j.out), 2), "dataflow Original", `flow.RenameState("Original", "Renamed")`)
	same := flow.RenameState("Original", "Renamed")
	harness.Says(t, j.try(Renamed(visits(noQuota), j.out), 2, same), "state of sums.fold", `flow.RenameState("sums.fold"`, `flow.DiscardState("sums.fold")`)
	renamed := flow.RenameState("sums.fold", "totals.fold")
	j.crash(Renamed(visits(10), j.out), 3, after(2), same, renamed)
	j.finish(Renamed(visits(noQuota), j.out), 1, same, renamed) // which now do nothing
	j.gave(want...)
}

func TestDiscardedStateIsAllThatIsLost(t *testing.T) {
	j := newJob(t)
	one := func(quota int) []*script {
		return scripts([][]event{{{ID: 1}, {ID: 2, At: 1}, {ID: 3, At: 1}, {ID: 4, At: 1}}}, quota, 1)
	}
	j.cancel(Original(one(2), j.out), 1, j.committed(1))
	j.finish(Renamed(one(noQuota), j.out), 1, flow.RenameState("Original", "Renamed"), flow.DiscardState("sums.fold"))
	j.gave("sum at 0: [a 0 1 1]", "sum at 1: [a 0 2 7]")
}

func TestEditsThatWouldMisreadStateAreRefused(t *testing.T) {
	j, want := halfway(t)
	harness.Says(t, j.try(Shortened(visits(noQuota), j.out), 2, flow.RenameState("Original", "Shortened")), "sums.fold", "pages", "flow.DiscardState")
	harness.Says(t, j.try(Widened(visits(noQuota), j.out), 2, flow.RenameState("Original", "Widened")), "sums.fold", "over: all", "flow.DiscardState")
	harness.Locate(t, "Extended", "input([]").Failed(t, j.try(Extended(visits(noQuota), j.out), 2, flow.RenameState("Original", "Extended")), "is new")
	harness.Says(t, j.try(Original(visits(noQuota)[:1], j.out), 2), "split 1", "put it back")
	j.finish(Original(visits(noQuota), j.out), 2) // so a refusal changes nothing
	j.gave(want...)
}

func TestOtherWindowsAreRefused(t *testing.T) {
	j := newJob(t)
	j.cancel(byEventTime(100, time.Hour, j.out), 2, j.committed(1))
	harness.Says(t, j.try(byEventTime(noQuota, time.Minute, j.out), 2), "tumbling.sum", "1h0m0s", "1m0s")
}

func TestJoinCannotTellLaterWhatNeverMatched(t *testing.T) {
	j := newJob(t)
	j.cancel(onePair(1, j.out), 1, j.committed(1))
	harness.Says(t, j.try(Unpaired(visits(noQuota)[:1], j.out), 1, flow.RenameState("Paired", "Unpaired")), "pairs.join", ".left or .right")
}

func strangers(quota int) []*script {
	return scripts([][]event{{{Key: 1}, {Key: 3}, {Key: 4}, {Key: 1}, {Key: 5}}}, quota, 0)
}

func TestJoinThatReadOnePortCannotStartOnTheOther(t *testing.T) {
	j := newJob(t)
	j.cancel(LeftAlone(strangers(2), j.out), 2, j.committed(1))
	harness.Says(t, j.try(BothAlone(strangers(noQuota), j.out), 2, flow.RenameState("LeftAlone", "BothAlone")), "pairs.join", "only for .left")
	harness.Says(t, j.try(RightAlone(strangers(noQuota), j.out), 2, flow.RenameState("LeftAlone", "RightAlone")), "only for .left", "only for .right")
	j.finish(LeftAlone(strangers(noQuota), j.out), 3)
	j.gave("alone at 0: 3", "alone at 0: 4", "alone at 0: 5")
}

func TestJoinThatReadBothPortsCanGiveOneUpForGood(t *testing.T) {
	j := newJob(t)
	j.crash(BothAlone(strangers(2), j.out), 2, after(2))
	j.cancel(LeftAlone(strangers(1), j.out), 1, j.committed(1), flow.RenameState("BothAlone", "LeftAlone"))
	harness.Says(t, j.try(BothAlone(strangers(noQuota), j.out), 2, flow.RenameState("LeftAlone", "BothAlone")), "only for .left")
	j.finish(LeftAlone(strangers(noQuota), j.out), 3)
	j.gave("alone at 0: 3", "alone at 0: 4", "alone at 0: 5")
}

func TestRecordsThatAwaitASectionOutlastEdits(t *testing.T) {
	j := newJob(t)
	j.cancel(Held(visits(150), j.out), 2, j.committed(1))
	harness.Says(t, j.try(Entered(visits(noQuota), j.out), 2, flow.RenameState("Held", "Entered")), "a map has moved")
	j.finish(Filtered(visits(noQuota), j.out), 3, flow.RenameState("Held", "Filtered"))
	j.gave(unbroken(t, 1, func(out lines) *flow.Dataflow { return Held(visits(noQuota), out) })...)
}

func TestStaleGeneratedCodeSaysSo(t *testing.T) {
	if raced {
		t.Skip("the race detector would not reach the program")
	}
	t.Parallel()
	output, err := exec.CommandContext(t.Context(), "go", "run", "-tags", "edited", "./stale", t.TempDir()).CombinedOutput()
	harness.Says(t, fmt.Errorf("%w: %s", err, output), "stale.df:", "total.report", "go generate")
}

func TestQueuedRecordsRefuseAnEditUntilACancelledRunDeliversThem(t *testing.T) {
	in, pass := numbers(2000), func(context.Context, int) {}
	var want []string
	for _, n := range in {
		want = append(want, fmt.Sprintf("doubled at %d: %d", n/5, 2*n))
	}
	for name, edited := range map[string]func(out lines) *flow.Dataflow{
		"Crossed":  func(out lines) *flow.Dataflow { return Crossed(in, pass, out) },
		"Unqueued": func(out lines) *flow.Dataflow { return Unqueued(in, out) },
	} {
		j, same, later := newJob(t), flow.RenameState("Queued", name), after(3)
		var blocked atomic.Bool
		j.crash(Queued(in, func(ctx context.Context, n int) {
			if n == 100 {
				blocked.Store(true)
				<-ctx.Done()
			}
		}, j.out), 2, func() bool { return blocked.Load() && later() })
		harness.Says(t, j.try(edited(j.out), 2, same), "queued records of passed.inspect", "as it was and cancel it")

		ctx, cancel := context.WithCancel(t.Context())
		harness.Wraps(t, j.run(ctx, Queued(in, func(context.Context, int) { cancel() }, j.out), 2), context.Canceled)
		cancel()
		j.finish(edited(j.out), 3, same)
		j.gave(want...)
	}
}
