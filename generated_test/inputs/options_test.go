package inputs

import (
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestEveryByCount(t *testing.T) {
	const n = 120
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		for _, size := range []int{1, 7, 60, 5000} {
			want := plain.Move(fixture.In(0, fixture.Upto(n)...), func(_ flow.Time, i int) flow.Time { return flow.At(uint64(i / size)) })
			got := fixture.Outputs[int]{}
			on.Run(Every(n, size, got.Named))
			allHave(t, harness.AnyOrder, got, 8, want)
		}
	})
}

func TestEveryCountsAgainAfterAnAdvance(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var got fixture.Output[int]
		on.Run(EveryAndAdvance(cues{3: advance(10), 6: stop}.body(), got.Add))
		harness.InOrder(t, "records", got, slices.Concat(fixture.In(0, 0, 1), fixture.In(1, 2), fixture.In(10, 3, 4), fixture.In(11, 5)))
	})
}

func TestAdvanceCannotGoBehindEvery(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		err := on.Try(EveryAndAdvance(cues{7: advance(1), 9: stop}.body(), ignore))
		harness.Locate(t, "EveryAndAdvance", "input(").Failed(t, err, "cannot go back from 3 to 1")
	})
}

func TestEveryByClock(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		records := make(chan int)
		sums := make(chan fixture.Timed[int], 9)
		run := on.Start(Ticking(records, time.Second, func(at flow.Time, sum int) { sums <- fixture.Timed[int]{At: at, Record: sum} }))
		records <- 1
		time.Sleep(900 * time.Millisecond)
		records <- 2
		synctest.Wait()
		harness.Equal(t, "sums within the first period", len(sums), 0)

		time.Sleep(200 * time.Millisecond)
		synctest.Wait()
		harness.Equal(t, "sums after it, with no further record", len(sums), 1)

		time.Sleep(4 * time.Second)
		records <- 4
		close(records)
		run.Finish()
		close(sums)
		harness.AnyOrder(t, "sums", []fixture.Timed[int]{<-sums, <-sums}, slices.Concat(fixture.In(0, 3), fixture.In(5, 4)))
	})
}

func TestOptionsOutOfRange(t *testing.T) {
	on := harness.With(t, 1)
	harness.Says(t, on.Try(Every(1, 0, fixture.Outputs[int]{}.Named)), "options.df:", "input: ", "every is 0")
	harness.Locate(t, "Ticking", "input(").Failed(t, on.Try(Ticking(filled(1), -time.Second, ignore)), "every is -1s")
	harness.Locate(t, "Ahead", "input(").Failed(t, on.Try(Ahead(upto(1), 0, make(chan int64))), "ahead is 0")
}

func TestAheadKeepsPaceWithTheSink(t *testing.T) {
	for name, dataflow := range map[string]func(*Body, int, chan int64) *flow.Dataflow{"body": Ahead, "blocking": BlockingAhead} {
		t.Run(name, func(t *testing.T) {
			harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
				for _, ahead := range []int{1, 3} {
					body, counts := upto(1000), make(chan int64)
					run := on.Start(dataflow(body, ahead, counts))
					for taken := range 5 {
						synctest.Wait()
						harness.Equal(t, "records read", body.calls, 10*(taken+ahead))
						harness.Equal(t, "count", <-counts, 10)
					}
					run.Cancel()
				}
			})
		})
	}
}

func TestAheadWaitsForTheSlowestSinkThatItReaches(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		body, slow := upto(1000), make(chan int)
		var quick fixture.Output[int]
		run := on.Start(AheadOfTwo(body, quick.Add, slow, make(chan int)))
		for taken := range 10 {
			synctest.Wait()
			harness.Equal(t, "records at the quick sink", len(quick), taken+3)
			<-slow
		}
		run.Cancel()
	})
}

func TestAheadSaysWhenItsSinkCanNeverCatchUp(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		err := on.Try(AheadOfUnmatched(upto(10), make(chan int, 10)))
		harness.Locate(t, "AheadOfUnmatched", "input(").Failed(t, err, "ahead: has paused it until a sink completes epoch 0")
	})
}

func TestAheadWithSplitsAndALoopFinishes(t *testing.T) {
	records := fixture.Numbers(50)
	harness.Gives(t, InStep, records, records)
}

func TestSplitsThatCountTheirEpochsDoNotDriftApart(t *testing.T) {
	const records, mostAhead = 6_000_000, 150_000
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		var given atomic.Int64
		quick := func(c *flow.Control) int {
			if given.Add(1) > records {
				c.Stop()
			}
			return 0
		}
		calls := 0
		slow := func(c *flow.Control) int {
			if calls++; calls == 21 {
				if ahead := given.Load(); ahead > mostAhead {
					t.Errorf("one split is %d records ahead of the other", ahead)
				}
				c.Stop()
			} else if calls%2 == 0 {
				c.Idle(time.Millisecond)
			}
			return 0
		}
		var total int64
		on.Run(Drifting([]func(*flow.Control) int{quick, slow}, func(n int64) { total += n }))
		harness.Equal(t, "records", total, records+10)
	})
}
