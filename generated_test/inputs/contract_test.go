package inputs

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

// reader is a dataflow that reads one body, and the place of its input.
type reader struct {
	of   func(*Body, results) *flow.Dataflow
	site harness.Site
}

// bothWays runs a test for a body on a worker, and for one that may block.
func bothWays(t *testing.T, where func(*testing.T, harness.Test), test func(*testing.T, harness.Env, reader)) {
	t.Helper()
	for name, dataflow := range map[string]func(*Body, results) *flow.Dataflow{"FromBody": FromBody, "FromBlocking": FromBlocking} {
		t.Run(name, func(t *testing.T) {
			read := reader{dataflow, harness.Locate(t, name, "input(")}
			where(t, func(t *testing.T, on harness.Env) { test(t, on, read) })
		})
	}
}

// cues says what a body does in some of its calls. In the others it only gives its record.
type cues map[int]func(*flow.Control)

func (script cues) body() *Body {
	return &Body{say: func(call int, c *flow.Control) {
		if cue := script[call]; cue != nil {
			cue(c)
		}
	}}
}

func advance(epoch uint64) func(*flow.Control) { return func(c *flow.Control) { c.Advance(epoch) } }

var stop = (*flow.Control).Stop

func TestNRecordsTakeOneCallMore(t *testing.T) {
	bothWays(t, harness.OnWorkers, func(t *testing.T, on harness.Env, read reader) {
		for _, n := range []int{0, 1, 1023, 1024, 1025, 5000} {
			var got fixture.Output[int]
			body := upto(n)
			on.Run(read.of(body, got.Add))
			harness.InOrder(t, "records", got, fixture.In(0, fixture.Upto(n)...))
			harness.Equal(t, "calls of Next and Close", []int{body.calls, body.closes}, []int{n + 1, 1})
		}
	})
}

func TestControl(t *testing.T) {
	for name, test := range map[string]struct {
		script cues
		want   []fixture.Timed[int]
	}{
		"Advance moves this call's record": {
			cues{2: advance(1), 3: advance(1), 4: advance(7), 5: stop},
			slices.Concat(fixture.In(0, 0, 1), fixture.In(1, 2, 3), fixture.In(7, 4)),
		},
		"Advance in every call": {
			cues{0: advance(3), 1: advance(4), 2: advance(5), 3: stop},
			slices.Concat(fixture.In(3, 0), fixture.In(4, 1), fixture.In(5, 2)),
		},
		"Advance twice in a call": {
			cues{0: func(c *flow.Control) { c.Advance(1); c.AdvanceTo(flow.At(2)) }, 1: stop}, fixture.In(2, 0),
		},
		"Advance and Stop": {
			cues{1: func(c *flow.Control) { c.Advance(1); c.Stop() }}, fixture.In(0, 0),
		},
		"Stop is final": {
			cues{1: func(c *flow.Control) { c.Stop(); c.Advance(1); c.Idle(time.Hour) }}, fixture.In(0, 0),
		},
		"Idle has no record": {
			cues{1: func(c *flow.Control) { c.Idle(0) }, 2: func(c *flow.Control) { c.Idle(-time.Hour) }, 4: stop}, fixture.In(0, 0, 3),
		},
		"Advance and Idle": {
			cues{0: advance(1), 1: func(c *flow.Control) { c.Advance(2); c.Idle(0) }, 3: stop},
			slices.Concat(fixture.In(1, 0), fixture.In(2, 2)),
		},
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, harness.Everywhere, func(t *testing.T, on harness.Env, read reader) {
				var got fixture.Output[int]
				on.Run(read.of(test.script.body(), got.Add))
				harness.InOrder(t, "records", got, test.want)
			})
		})
	}
}

func TestControlThatStopsTheRun(t *testing.T) {
	for phrase, cue := range map[string]func(*flow.Control){
		"broken":                     func(c *flow.Control) { c.Fail(errBroken); c.Stop() },
		"Fail with a nil error":      func(c *flow.Control) { c.Fail(nil) },
		"cannot go back from 5 to 4": advance(4),
		"has 2 coordinates":          func(c *flow.Control) { c.AdvanceTo(flow.At(6, 1)) },
	} {
		t.Run(phrase, func(t *testing.T) {
			bothWays(t, harness.Everywhere, func(t *testing.T, on harness.Env, read reader) {
				body := cues{0: advance(5), 2: cue}.body()
				err := on.Try(read.of(body, func(_ flow.Time, n int) {
					if n >= 2 {
						t.Errorf("the sink was given %d", n)
					}
				}))
				read.site.Failed(t, err, phrase)
				harness.Equal(t, "calls of Next and Close", []int{body.calls, body.closes}, []int{3, 1})
			})
		})
	}
}

func TestIdleAsksAgainAfterItsPause(t *testing.T) {
	bothWays(t, harness.OnFakeClock, func(t *testing.T, on harness.Env, read reader) {
		var asked []time.Duration
		start := time.Now()
		pause := func(c *flow.Control) {
			asked = append(asked, time.Since(start))
			c.Idle(time.Second)
		}
		on.Run(read.of(cues{1: pause, 2: pause, 4: pause, 5: stop}.body(), func(_ flow.Time, n int) {
			if n == 0 && time.Since(start) > 0 {
				t.Error("the first record waited for the pause after it")
			}
		}))
		harness.Equal(t, "asked after", asked, []time.Duration{0, time.Second, 2 * time.Second})
	})
}

func TestErrorFromCloseFailsTheRun(t *testing.T) {
	bothWays(t, harness.Everywhere, func(t *testing.T, on harness.Env, read reader) {
		body := upto(3)
		body.closeErr = errBroken
		err := on.Try(read.of(body, ignore))
		read.site.Failed(t, err)
		harness.Wraps(t, err, errBroken)
		harness.Equal(t, "calls of Close", body.closes, 1)
	})
}

func TestBodyIsClosedByARunThatWasAlreadyCancelled(t *testing.T) {
	bothWays(t, harness.Everywhere, func(t *testing.T, on harness.Env, read reader) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		body := upto(3)
		body.closeErr = errBroken
		err := on.TryWith(ctx, read.of(body, ignore))
		harness.Wraps(t, err, context.Canceled)
		harness.Wraps(t, err, errBroken)
		harness.Equal(t, "calls of Next and Close", []int{body.calls, body.closes}, []int{0, 1})
	})
}
