package inputs

import (
	"errors"
	"slices"
	"testing"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

var errBad = errors.New("bad")

func reject(c *flow.Control) { c.Reject(errBad) }

func TestRejectedRecordsGoToFailed(t *testing.T) {
	script := cues{
		0: reject, 2: reject, 3: reject, 5: reject,
		7: func(c *flow.Control) { reject(c); c.Advance(5) },
		9: func(c *flow.Control) { c.Stop(); reject(c) },
	}
	want := slices.Concat(fixture.In(0, "0 bad", "1", "2 bad", "3 bad", "4"), fixture.In(1, "5 bad", "6"), fixture.In(5, "7 bad", "8", "9 bad"))
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[string]{}
		on.Run(Rejecting(script.body(), script.body(), got.Named))
		harness.Each(t, harness.InOrder, got, map[string][]fixture.Timed[string]{"direct": want, "piped": want})
	})
}

func TestRejectedRecordsAreAtTheWatermark(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var got []int64
		on.Run(RejectingInTime(cues{30: reject, 31: reject, 90: reject, 99: stop}.body(), func(at int64) { got = append(got, at) }))
		harness.Equal(t, "seconds", got, []int64{28, 28, 88})
	})
}

func TestUnreadRejectionStopsTheRun(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		script := cues{3: reject, 9: stop}
		err := on.Try(FromBody(script.body(), ignore))
		harness.Wraps(t, err, errBad)
		harness.Locate(t, "FromBody", "input(").Failed(t, err, "bad")
		harness.Wraps(t, on.Try(FromBlocking(script.body(), ignore)), errBad)
	})
}
