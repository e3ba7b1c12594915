package failure

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

// sized is a dataflow that does n of something.
type sized = func(n int, out func(int)) *flow.Dataflow

func memory() (stats runtime.MemStats) {
	runtime.ReadMemStats(&stats)
	return stats
}

func liveHeap() uint64 {
	runtime.GC()
	return memory().HeapAlloc
}

// With DFGEN_LONG set, 10⁸ epochs pass through the sum, with data and without.
// That can take longer than the default -timeout.
func TestEpochsPassInFlatMemory(t *testing.T) {
	epochs := 300_000 / shrink
	long := epochs
	if os.Getenv("DFGEN_LONG") != "" {
		long = 100_000_000
	}
	for name, test := range map[string]struct {
		dataflow sized
		epochs   int
	}{"a sum": {Epochs, long}, "no data": {EmptyEpochs, long}, "all kinds of state": {StatefulEpochs, epochs / 5}} {
		t.Run(name, func(t *testing.T) {
			harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
				var heaps []uint64
				passed := 0
				// The long run has no deadline but the test's.
				harness.Must(t, test.dataflow(test.epochs, func(int) {
					if passed++; passed%(test.epochs/10) == 0 {
						heaps = append(heaps, liveHeap())
					}
				}).Run(t.Context(), flow.Workers(on.Workers)))
				harness.Equal(t, "epochs", passed, test.epochs)
				// Batches in flight come and go, so the end is judged by its lowest sample.
				if start, end := slices.Max(heaps[:3]), slices.Min(heaps[7:]); end > start+1<<20 {
					t.Errorf("the heap grew from %d to %d bytes: %v", start, end, heaps)
				}
			})
		})
	}
}

// The allowance is for pools of batches and of open times, which fill as far as the schedule takes them.
func TestNoAllocationPerRecordOrEpoch(t *testing.T) {
	for name, test := range map[string]struct {
		dataflow sized
		n, per   int // fewer than one allocation is allowed for each per of the n
	}{
		"records": {Records, 2_000_000, 100}, "epochs": {Epochs, 100_000, 20},
		"epochs in lockstep": {Lockstep, 10_000, 20}, "empty epochs": {EmptyEpochs, 100_000, 20}, "sorts": {SortedEpochs, 1000, 2},
	} {
		t.Run(name, func(t *testing.T) {
			harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
				allocations := func(n int) int {
					before := memory().Mallocs
					on.Run(test.dataflow(n, func(int) {}))
					return int(memory().Mallocs - before)
				}
				small, large := allocations(test.n/4), allocations(test.n/4+test.n)
				t.Logf("%d more took %d allocations, up from %d", test.n, large, small)
				if large-small > test.n/test.per {
					t.Errorf("that is more than one for each %d", test.per)
				}
			})
		})
	}
}

func TestResultsOfSlowCallsAreNotKeptOnceRead(t *testing.T) {
	const calls, size = 400, 1 << 17
	fetch := func(context.Context, int) []byte { return make([]byte, size) }
	before, after, total := liveHeap(), uint64(0), 0
	harness.With(t, 1).Run(Fetched(calls, fetch, func(n int) { after, total = liveHeap(), n }))
	harness.Equal(t, "bytes", total, calls*size)
	if after > before+16*size {
		t.Errorf("the heap grew from %d to %d bytes", before, after)
	}
}

func TestKeyDoesNotPinTheStringThatItIsPartOf(t *testing.T) {
	const texts, size = 200, 1 << 18
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		feed, probe := new(flow.Feed[string]), new(flow.Probe)
		before := liveHeap()
		run := on.Start(Prefixes(feed, probe))
		for epoch := range uint64(texts) {
			harness.Must(t, feed.Send(t.Context(), fmt.Sprintf("%-*d", size, epoch)))
			harness.Must(t, feed.Advance(epoch+1))
			harness.Must(t, probe.Wait(t.Context(), flow.At(epoch)))
		}
		// Each buffer may still have its last record.
		if after := liveHeap(); after > before+texts*size/4 {
			t.Errorf("the heap grew from %d to %d bytes", before, after)
		}
		run.Cancel()
	})
}
