package eventtime

import (
	"iter"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

// spaced gives events at even steps from 1970, and counts them.
func spaced(n int, step time.Duration, read *atomic.Int64) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for i := 0; i < n && yield(Event{ID: i, At: time.Duration(i) * step}); i++ {
			read.Add(1)
		}
	}
}

func TestInputsThatMeetKeepPace(t *testing.T) {
	// Read at the same rate, nearly all of the sparse one would wait for the dense one.
	const each, most = 1_000_000, 500_000
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		var dense, sparse atomic.Int64
		var total, lead int64
		on.Run(Abreast(spaced(each, 1, &dense), spaced(each, 20, &sparse), func(count int64) {
			total += count
			if ahead := sparse.Load(); dense.Load() < each {
				lead = max(lead, ahead)
			}
		}))
		harness.Equal(t, "records", total, 2*each)
		if lead > most {
			t.Errorf("%d sparse records were read before the dense ones ended, want at most %d", lead, most)
		}
	})
}

func TestAnInputDoesNotWaitForOneThatWaitsForIt(t *testing.T) {
	const n = 600_000
	for _, lateness := range []time.Duration{0, flow.Unsorted} {
		harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
			feed, total := new(flow.Feed[Event]), int64(0)
			on.Run(Beside(spaced(n, 1, new(atomic.Int64)), feed, lateness, func(e Event) {
				if e.ID == n-1 {
					harness.Must(t, feed.Send(t.Context(), Event{}))
					feed.Close()
				}
			}, func(count int64) { total += count }))
			harness.Equal(t, "records", total, n+1)
		})
	}
}

func TestEventTimeLastsThroughACustomOperator(t *testing.T) {
	want := Stamp(time.Hour-1, int64(4))
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[int64]{}
		on.Run(ThroughCustom(Splits{slices.Values([]Event{{At: 1}, {At: 2}})}, got.Named))
		harness.Each(t, harness.AnyOrder, got, map[string][]fixture.Timed[int64]{"a": want, "b": want})
	})
}
