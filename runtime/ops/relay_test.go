package ops

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/dfgen/dfgen/runtime/internal/handle"
)

// A record may have reached the source since, and would then be made late.
func TestACaughtUpThatWaitedForItsWorkerDoesNotCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for wait, want := range map[time.Duration]handle.Signal{0: handle.CaughtUp, time.Minute: 0} {
			p := &pump[int]{source: new(Source[int])}
			p.relay.open(func() {})
			p.relay.signals[0] = handle.CaughtUp
			if err := p.obey(t.Context(), &handle.Control{Signal: handle.CaughtUp}, 0, new(uint64)); err != nil {
				t.Fatal(err)
			}
			time.Sleep(wait)
			var c handle.Control
			if p.relay.take(&c, make([]int, 1)); c.Signal != want {
				t.Errorf("after %v the signal is %v", wait, c.Signal)
			}
		}
	})
}
