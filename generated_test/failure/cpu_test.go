//go:build unix

package failure

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"syscall"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

// cpu gives the processor time that the process uses during some work. Unlike
// time on the clock, it does not grow much when the machine is busy.
func cpu(t *testing.T, work func()) time.Duration {
	t.Helper()
	used := func() time.Duration {
		var usage syscall.Rusage
		harness.Must(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := used()
	work()
	return used() - before
}

// within checks that some work fits a budget in one of three tries, since noise only adds.
func within(t *testing.T, budget time.Duration, work func()) {
	t.Helper()
	least := time.Duration(math.MaxInt64)
	for try := 0; try < 3 && least > budget; try++ {
		least = min(least, cpu(t, work))
	}
	t.Logf("used %v of %v", least, budget)
	if least > budget {
		t.Error("over budget")
	}
}

func TestIdleDataflowUsesUnderOnePercentOfACore(t *testing.T) {
	const rest = 400 * time.Millisecond
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		ready := make(chan struct{})
		run := on.Start(Resting(new(flow.Feed[int]), new(Stuck), new(flow.Probe), func(int) { close(ready) }))
		<-ready
		debug.FreeOSMemory() // leaves the collector nothing to do in the background
		within(t, rest/100, func() { time.Sleep(rest) })
		run.Cancel()
	})
}

// summing gives work that runs a dataflow of size n, whose outputs must have a given sum.
func summing(t *testing.T, workers int, dataflow sized, n, want int) func() {
	return func() {
		sum := 0
		harness.With(t, workers).Run(dataflow(n, func(n int) { sum += n }))
		harness.Equal(t, "sum", sum, want)
	}
}

func TestManyOpenTimesCostNoMoreEach(t *testing.T) {
	// A cost in proportion to the number open would be 100 times. The margin is for the caches.
	const few, many, margin = 10_000 / shrink, 1_000_000 / shrink, 4
	for name, dataflow := range map[string]sized{"sums": OpenSums, "notifications": OpenAlarms} {
		for _, workers := range []int{1, 2} {
			t.Run(fmt.Sprintf("%s/workers=%d", name, workers), func(t *testing.T) {
				const repeats = 10
				base := cpu(t, func() {
					for range repeats {
						summing(t, workers, dataflow, few, few)()
					}
				})
				within(t, base/repeats*(many/few)*margin, summing(t, workers, dataflow, many, many))
			})
		}
	}
}

func TestMoreWorkersThanCoresDoNotCollapse(t *testing.T) {
	const records, epochs = 5_000_000 / shrink, 2000 / shrink
	for _, crowd := range []struct{ cores, workers int }{{2, 64}, {1, 2}, {1, 5}} {
		t.Run(fmt.Sprintf("cores=%d/workers=%d", crowd.cores, crowd.workers), func(t *testing.T) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
			data := func(workers int) func() { return summing(t, workers, Records, records, records) }
			steps := func(workers int) func() { return summing(t, workers, Lockstep, epochs, epochs*(epochs-1)/2) }
			dataBase := cpu(t, data(2))
			runtime.GOMAXPROCS(crowd.cores)
			// The race detector has a cost of its own for each goroutine, so it gets a wider margin.
			within(t, 10*shrink*dataBase, data(crowd.workers))
			// Every worker hears of every epoch, which may wake it a few times. A worker
			// that spun would use a whole turn of the scheduler, 10 ms, each time.
			within(t, epochs*time.Duration(crowd.workers)*shrink*100*time.Microsecond, steps(crowd.workers))
		})
	}
}
