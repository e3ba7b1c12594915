package inputs

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestFeedKeepsEachSendersOrder(t *testing.T) {
	const senders, each = 4, 1500
	sender := func(n int) int { return n / each }
	want := plain.Group(fixture.In(0, fixture.Upto(senders*each)...), sender)
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		feed := new(flow.Feed[int])
		var got fixture.Output[int]
		run := on.Start(FromFeed(feed, got.Add))
		var sending sync.WaitGroup
		for _, share := range want {
			sending.Go(func() {
				for records := range slices.Chunk(share.Record.Value, 1+400*share.Record.Key) {
					if err := feed.Send(t.Context(), records...); err != nil {
						t.Error(err)
					}
				}
			})
		}
		sending.Wait()
		feed.Close()
		run.Finish()
		harness.AnyOrder(t, "records by sender", plain.Group(got, sender), want)
	})
}

func TestFeedRefusesWhatItCannotTake(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		feed := new(flow.Feed[int])
		harness.Must(t, feed.Send(t.Context(), 1))
		harness.Must(t, feed.Advance(4))
		harness.Must(t, feed.Advance(5))
		harness.Says(t, feed.Advance(4), "cannot go back from 5 to 4")
		harness.Must(t, feed.Send(t.Context()))
		harness.Must(t, feed.Send(t.Context(), 2, 3))
		feed.Close()
		feed.Close()
		harness.Says(t, feed.Send(t.Context(), 4), "closed")
		harness.Says(t, feed.Advance(6), "closed")

		var got fixture.Output[int]
		on.Run(FromFeed(feed, got.Add))
		harness.InOrder(t, "records", got, slices.Concat(fixture.In(0, 1), fixture.In(5, 2, 3)))
	})
}

func TestFullFeedWaitsForItsContext(t *testing.T) {
	feed := fedAndOpen(t, 1024)
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	harness.Wraps(t, feed.Send(ctx, 0), context.DeadlineExceeded)
}

func fedAndOpen(t *testing.T, n int) *flow.Feed[int] {
	t.Helper()
	feed := new(flow.Feed[int])
	harness.Must(t, feed.Send(t.Context(), fixture.Upto(n)...))
	return feed
}

func TestFailedRunWakesASender(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		feed := fedAndOpen(t, 1)
		run := on.Start(FromFeed(feed, func(flow.Time, int) { panic(errBroken) }))
		harness.Wraps(t, feed.Send(t.Context(), make([]int, 100_000)...), errBroken)
		harness.Wraps(t, run.Wait(), errBroken)
	})
}

func TestFeedHasOneReader(t *testing.T) {
	feed := fed(1)
	err := harness.With(t, 2).Try(FromFeeds([]*flow.Feed[int]{feed, feed}, ignore))
	harness.Locate(t, "FromFeeds", "input(").Failed(t, err, "already being read")
}

func TestFeedWithTooManyCoordinates(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		feed := new(flow.Feed[int])
		harness.Must(t, feed.AdvanceTo(flow.At(1, 1)))
		harness.Locate(t, "FromFeed", "input(").Failed(t, on.Try(FromFeed(feed, ignore)), "has 2 coordinates")
	})
}
