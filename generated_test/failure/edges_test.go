package failure

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

const last = math.MaxUint64

func TestEmptyInput(t *testing.T) { harness.Gives(t, Everything, nil, nil) }

func TestBatchesThatBecomeEmpty(t *testing.T) {
	harness.Gives(t, Everything, slices.Concat(fixture.In(0, 0, 0), fixture.In(1, 0, 2, 3), fixture.In(2, 0)), fixture.In(1, 5))
}

func TestLargestEpochs(t *testing.T) {
	input := slices.Concat(fixture.In(0, 1), fixture.In(math.MaxInt64, 2), fixture.In(last-1, 3), fixture.In(last, 4))
	harness.Gives(t, Everything, input, input)
}

func TestFeedbackReachesTheLargestEpoch(t *testing.T) {
	harness.Gives(t, PastTheLastEpoch, fixture.In(last-1, 1, 2), fixture.In(last, 3))
}

func TestTimeThatWouldOverflowIsAnError(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var got fixture.Output[int]
		atTheEnd := numbers{Records: fixture.In(last, 1, 2)}
		harness.Locate(t, "PastTheLastEpoch", "feedback(").Failed(t, on.Try(PastTheLastEpoch(atTheEnd, got.Add)), "cannot advance")
		harness.Locate(t, "CutPastTheLastEpoch", "input(").Failed(t, on.Try(CutPastTheLastEpoch(atTheEnd, got.Add)), "cannot advance")
		harness.Locate(t, "PastTheLastRound", "feedback(").Failed(t, on.Try(PastTheLastRound(got.Add)), "cannot advance")
		for _, r := range got {
			if r.At != flow.At(last) && !flow.At(0, last, math.MaxInt32-1).LessEq(r.At) {
				t.Errorf("time wrapped round to %v", r.At)
			}
		}
	})
}

func TestRunsOfOneDataflowOverlap(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		var met sync.WaitGroup
		met.Add(2)
		sums := make(chan int, 2)
		dataflow := Meeting(func(int) { met.Done(); met.Wait() }, func(sum int) { sums <- sum })
		first, second := on.Start(dataflow), on.Start(dataflow)
		first.Finish()
		second.Finish()
		harness.Equal(t, "sums", []int{<-sums, <-sums}, []int{499_500, 499_500})
	})
}

func TestOneRunFailsAndTheOtherGoesOn(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		var runs atomic.Int32
		entered, release := make(chan struct{}), make(chan struct{})
		dataflow := Meeting(func(int) {
			if runs.Add(1) == 2 {
				panic(errBroken)
			}
			close(entered)
			<-release
		}, func(int) {})
		first := on.Start(dataflow)
		<-entered
		harness.Wraps(t, on.Try(dataflow), errBroken)
		close(release)
		first.Finish()
	})
}

func TestNumberOfWorkers(t *testing.T) {
	var workers int
	dataflow := WorkerCount(func(n int) { workers = n })
	harness.Must(t, dataflow.Run(t.Context()))
	harness.Equal(t, "by default", workers, runtime.GOMAXPROCS(0))
	harness.With(t, 64).Run(dataflow)
	harness.Equal(t, "as asked", workers, 64)
	for _, n := range []int{-1, 0, 513} {
		harness.Says(t, harness.With(t, n).Try(dataflow), fmt.Sprint(n, " workers"), "from 1 to 512")
	}
}
