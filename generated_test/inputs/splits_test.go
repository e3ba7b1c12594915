package inputs

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestEachSplitHasItsOwnTimeAndOrder(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		splitter := new(Splitter[*Body])
		var got, want fixture.Output[int]
		for i := range 7 {
			epoch, n := uint64(7-i), 100*i+1
			splitter.parts = append(splitter.parts, cues{0: advance(epoch), n: stop}.body())
			want = append(want, fixture.In(epoch, fixture.Upto(n)...)...)
		}
		on.Run(FromSplitter(splitter, got.Add))
		harness.InOrder(t, "records", got, want)
		harness.Equal(t, "calls of Splits and Close", []int{splitter.asked, splitter.closes}, []int{1, 1})
		for _, body := range splitter.parts {
			harness.Equal(t, "a split's calls of Close", body.closes, 1)
		}
	})
}

func TestNoSplits(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var got fixture.Output[int]
		on.Run(FromSplitter(new(Splitter[*Body]), got.Add))
		on.Run(FromFeeds(nil, got.Add))
		harness.AnyOrder(t, "records", got, nil)
	})
}

func TestErrorFromSplits(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		splitter := &Splitter[*Body]{err: errBroken}
		err := on.Try(FromSplitter(splitter, ignore))
		harness.Locate(t, "FromSplitter", "input(").Failed(t, err)
		harness.Wraps(t, err, errBroken)
		harness.Equal(t, "calls of Close", splitter.closes, 1)
	})
}

func TestSplitsRunInParallel(t *testing.T) {
	harness.OnFakeClock(t, func(_ *testing.T, on harness.Env) {
		// No first call returns until all have begun, so taking turns would deadlock.
		var begun sync.WaitGroup
		splitter := new(Splitter[*Body])
		for range on.Workers {
			begun.Add(1)
			splitter.parts = append(splitter.parts, cues{0: func(*flow.Control) { begun.Done(); begun.Wait() }, 1: stop}.body())
		}
		on.Run(FromSplitter(splitter, ignore))
	})
}

func TestEndlessSplitsTakeTurns(t *testing.T) {
	const splits = 11
	harness.Everywhere(t, func(_ *testing.T, on harness.Env) {
		var begun atomic.Int32
		splitter := new(Splitter[*Body])
		for range splits {
			splitter.parts = append(splitter.parts, &Body{say: func(call int, c *flow.Control) {
				if call == 0 {
					begun.Add(1)
				} else if begun.Load() == splits {
					c.Stop()
				}
			}})
		}
		on.Run(FromSplitter(splitter, ignore))
	})
}

func TestWorkerHasOneSizedSplitOpen(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var open atomic.Int32
		bodies := make([]Sized, 20)
		for i := range bodies {
			bodies[i].Body = cues{
				0: func(*flow.Control) {
					if n := int(open.Add(1)); n > on.Workers {
						t.Errorf("%d splits are open", n)
					}
				},
				100: func(c *flow.Control) { open.Add(-1); c.Stop() },
			}.body()
		}
		on.Run(FromSized(bodies))
	})
}

func TestSlowestSplitHoldsTheEpoch(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		quick, slow := new(flow.Feed[int]), new(flow.Feed[int])
		var got fixture.Output[int]
		run := on.Start(FromFeeds([]*flow.Feed[int]{quick, slow}, got.Add))
		for epoch := range uint64(3) {
			harness.Must(t, quick.Advance(epoch))
			harness.Must(t, quick.Send(t.Context(), 1))
		}
		quick.Close()
		synctest.Wait()
		harness.AnyOrder(t, "sums while one split is at 0", got, nil)

		harness.Must(t, slow.Advance(1))
		harness.Must(t, slow.Send(t.Context(), 10))
		synctest.Wait()
		harness.AnyOrder(t, "sums while it is at 1", got, fixture.In(0, 1))

		slow.Close()
		run.Finish()
		harness.AnyOrder(t, "sums", got, slices.Concat(fixture.In(0, 1), fixture.In(1, 11), fixture.In(2, 1)))
	})
}

func TestBodyThatIsHeldUpDoesNotHoldUpItsNeighbours(t *testing.T) {
	const splits, each = 8, 5000
	bodies := make([]Body, splits) // so that most share a cache line with the next
	splitter, ended := new(Splitter[*Body]), make(chan struct{})
	var endOnce sync.Once
	for i := range bodies {
		bodies[i].say = func(call int, c *flow.Control) {
			switch {
			case i%2 == 0 && call == each/2:
				<-ended // by a split of the other worker's
			case call == each:
				endOnce.Do(func() { close(ended) })
				c.Stop()
			}
		}
		splitter.parts = append(splitter.parts, &bodies[i])
	}
	var got fixture.Output[int]
	harness.With(t, 2).Run(FromSplitter(splitter, got.Add))
	harness.AnyOrder(t, "records", got, slices.Repeat(fixture.In(0, fixture.Upto(each)...), splits))
}
