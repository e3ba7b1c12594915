package calls

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
	"github.com/dfgen/dfgen/runtime/flow"
)

var errRefused = errors.New("refused")

func hang(ctx context.Context, _ int) (int, error) {
	<-ctx.Done()
	return 0, ctx.Err()
}

func TestTheLimitHoldsOverAllWorkersAndIsReached(t *testing.T) {
	for _, limit := range []int{1, 3, 16} {
		harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
			var lock sync.Mutex
			var active, most int
			var got []int
			change := func(by int) {
				lock.Lock()
				defer lock.Unlock()
				active += by
				most = max(most, active)
			}
			started := time.Now()
			on.Run(Limited(fixture.Upto(48), limit, func(_ context.Context, n int) (int, error) {
				change(1)
				defer change(-1)
				time.Sleep(time.Second)
				return n, nil
			}, func(n int) { got = append(got, n) }))
			harness.Equal(t, "calls at once", most, limit)
			harness.Equal(t, "fake seconds", int(time.Since(started).Seconds()), 48/limit)
			harness.Equal(t, "results", slices.Sorted(slices.Values(got)), fixture.Upto(48))
		})
	}
}

func TestResultsKeepTheOrderOfTheRecords(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		var got []int
		on.Run(Ordered(slices.Values(fixture.Upto(500)), func(_ context.Context, n int) (int, error) {
			time.Sleep(time.Duration(n*37%50) * time.Millisecond)
			return n, nil
		}, func(n int) { got = append(got, n) }))
		harness.Equal(t, "results", got, fixture.Upto(500))
	})
}

func TestCallsKeepTheirTimes(t *testing.T) {
	numbers := fixture.Numbers(200)
	even, odd := plain.Partition(numbers, func(n int) bool { return n%2 == 0 })
	halves := plain.Map(even, func(n int) int { return n / 2 })
	var epochs []fixture.Timed[int]
	for _, n := range numbers {
		epochs = append(epochs, fixture.At(n.At, int(n.At.Epoch()))...)
	}
	harness.GivesEach(t, func(in fixture.Script[int], out fixture.Sinks[int]) *flow.Dataflow {
		return Epochs(in, func(_ context.Context, n int) (int, error) {
			if n%2 == 1 {
				return 0, errRefused
			}
			return n / 2, nil
		}, out)
	}, numbers, harness.AnyOrder, map[string][]fixture.Timed[int]{
		"values": halves, "sums": plain.Map(plain.Gather(halves), plain.Sum), "failed": plain.Map(plain.Gather(odd), plain.Sum),
		"inspected": numbers, "epochs": epochs,
	})
}

func TestCallsInALoop(t *testing.T) {
	numbers := fixture.Numbers(40)
	halves := plain.FlatMap(numbers, func(n int) []int {
		list := []int{n / 2}
		for n /= 2; n > 0; n /= 2 {
			list = append(list, n/2)
		}
		return list
	})
	harness.Gives(t, Halving, numbers, plain.Map(plain.Gather(halves), plain.Count))
}

func TestRetriesBackoffAndTimeout(t *testing.T) {
	refuse := func(context.Context, int) (int, error) { return 0, errRefused }
	for name, test := range map[string]struct {
		retries, failures int
		backoff           time.Duration
		fail              service
		seconds           []int // at which the attempts start
		err               error
	}{
		"no retries":            {0, 9, time.Second, refuse, []int{0}, errRefused},
		"the last one succeeds": {3, 3, time.Second, refuse, []int{0, 1, 3, 7}, nil},
		"an early one succeeds": {3, 1, time.Second, refuse, []int{0, 1}, nil},
		"a minute at most":      {4, 9, 20 * time.Second, refuse, []int{0, 20, 60, 120, 180}, errRefused},
		"each one times out":    {2, 9, time.Second, hang, []int{0, 4, 9}, context.DeadlineExceeded},
	} {
		t.Run(name, func(t *testing.T) {
			harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
				var seconds, got []int
				var failed flow.Failed[int]
				started := time.Now()
				// The backoff outlasts the harness's deadline.
				harness.Must(t, Retried([]int{7}, test.retries, test.backoff, func(ctx context.Context, n int) (int, error) {
					if seconds = append(seconds, int(time.Since(started).Seconds())); len(seconds) <= test.failures {
						return test.fail(ctx, n)
					}
					return -n, nil
				}, func(n int) { got = append(got, n) }, func(f flow.Failed[int]) { failed = f }).Run(t.Context(), flow.Workers(on.Workers)))
				harness.Equal(t, "attempts", seconds, test.seconds)
				harness.Wraps(t, failed.Err, test.err)
				if test.err == nil {
					harness.Equal(t, "results", got, []int{-7})
				} else {
					harness.Equal(t, "results and the failed record", append(got, failed.Record), []int{7})
				}
			})
		})
	}
}

func TestHangingCallsStallNoWorkerAndEndWithTheRun(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		others, out := make(chan int), make(chan int)
		run := on.Start(Beside(fixture.Upto(50_000), hang, others, out))
		synctest.Wait()
		for n := range 20 {
			others <- n
			harness.Equal(t, "the other stream", <-out, n)
		}
		run.Cancel()
	})
}

func TestCancellingEndsABackoffAndFailsNoRecord(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		attempts, started := 0, time.Now()
		run := on.Start(Retried(fixture.Upto(10), 5, 30*time.Second, func(context.Context, int) (int, error) {
			attempts++
			return 0, errRefused
		}, func(n int) { t.Errorf("got the result %d", n) }, func(f flow.Failed[int]) { t.Errorf("got the failure %v", f) }))
		synctest.Wait()
		run.Cancel()
		harness.Equal(t, "attempts", attempts, 1)
		harness.Equal(t, "fake time", time.Since(started), 0)
	})
}

func TestOneBadCallStopsTheRun(t *testing.T) {
	site := harness.Locate(t, "Limited", "map(")
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		try := func(bad func() error) error {
			return on.Try(Limited(fixture.Upto(1000), 4, func(_ context.Context, n int) (int, error) {
				if time.Sleep(time.Millisecond); n == 100 {
					return 0, bad()
				}
				return n, nil
			}, func(int) {}))
		}
		err := try(func() error { return errRefused })
		site.Failed(t, err)
		harness.Wraps(t, err, errRefused)
		site.Panicked(t, try(func() error { panic("broken") }), "broken")
		site.Panicked(t, try(func() error { runtime.Goexit(); return nil }), "Goexit")
		site.Failed(t, on.Try(Limited(nil, 0, hang, func(int) {})), "concurrency", "at least 1")
	})
}

func TestAnEpochWaitsForResultsThatAreHeldBack(t *testing.T) {
	var numbers []fixture.Timed[int]
	for epoch := range uint64(100) {
		numbers = append(numbers, fixture.In(epoch, fixture.Upto(7)...)...)
	}
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		var got fixture.Output[int64]
		on.Run(Pressed(fixture.Script[int]{Records: numbers}, func(_ context.Context, n int) (int, error) {
			time.Sleep(time.Millisecond)
			return n, nil
		}, got.Add))
		harness.AnyOrder(t, "counts", got, plain.Map(plain.Gather(numbers), plain.Count))
	})
}
