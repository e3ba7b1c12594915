package custom

import (
	"fmt"
	"math"
	"testing"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

// onData gives a puppet that misbehaves when it gets its record, which is at epoch 5.
func onData(act func(op *flow.Op, result, later outlet)) func() *Puppet {
	return func() *Puppet {
		return &Puppet{data: func(op *flow.Op, _ int, result, later outlet) { act(op, result, later) }}
	}
}

func afterDrop(use func(*flow.Capability[int])) func() *Puppet {
	return onData(func(_ *flow.Op, result, _ outlet) {
		held := result.Hold()
		held.Drop()
		use(held)
	})
}

const alreadyDropped = "the capability for time 5 was already dropped"

var misuses = map[string]struct {
	build func() *Puppet
	want  []string
}{
	"EmitAt before the call's time": {
		onData(func(_ *flow.Op, result, _ outlet) { result.EmitAt(flow.At(4), 0) }),
		[]string{"EmitAt on ", "result", "time 4 is earlier"},
	},
	"EmitAt before the summary": {
		onData(func(_ *flow.Op, _, later outlet) { later.EmitAt(flow.At(6), 0) }),
		[]string{"EmitAt on ", "later", "time 6 is earlier"},
	},
	"EmitAt with too many coordinates": {
		onData(func(_ *flow.Op, result, _ outlet) { result.EmitAt(flow.At(5, 1), 0) }),
		[]string{"EmitAt on ", "has 2 coordinates"},
	},
	"HoldAt before the summary": {
		onData(func(_ *flow.Op, _, later outlet) { later.HoldAt(flow.At(6)) }),
		[]string{"HoldAt on ", "later", "time 6 is earlier"},
	},
	"NotifyAt in the past": {
		onData(func(op *flow.Op, _, _ outlet) { op.NotifyAt(flow.At(4)) }),
		[]string{"NotifyAt", "cannot go back from 5 to 4"},
	},
	"NotifyAt from an input that is not in the notify line": {
		func() *Puppet { return &Puppet{side: func(op *flow.Op, _ int, _ outlet) { op.NotifyAt(op.Time()) }} },
		[]string{"NotifyAt", "notify line"},
	},
	"Frontier of no input": {
		onData(func(op *flow.Op, _, _ outlet) { op.Frontier("date") }),
		[]string{"Frontier", `"date"`, "data, side"},
	},
	"Forget with no key": {
		onData(func(op *flow.Op, _, _ outlet) { op.Forget() }),
		[]string{"Forget", "key"},
	},
	"Downgrade to an earlier time": {
		onData(func(_ *flow.Op, result, _ outlet) { result.Hold().Downgrade(flow.At(4)) }),
		[]string{"Downgrade on ", "result", "cannot go back from 5 to 4"},
	},
	"Emit after Drop":  {afterDrop(func(c *flow.Capability[int]) { c.Emit(0) }), []string{"Emit on ", "result", alreadyDropped}},
	"Clone after Drop": {afterDrop(func(c *flow.Capability[int]) { c.Clone() }), []string{"Clone on ", alreadyDropped}},
	"Drop after Drop":  {afterDrop((*flow.Capability[int]).Drop), []string{"Drop on ", alreadyDropped}},
	"Downgrade after Drop": {
		afterDrop(func(c *flow.Capability[int]) { c.Downgrade(flow.At(6)) }), []string{"Downgrade on ", alreadyDropped},
	},
	"a handler that recovers from its misuse": {
		onData(func(_ *flow.Op, result, _ outlet) { _ = recovered(func() { result.EmitAt(flow.At(4), 0) }) }),
		[]string{"time 4 is earlier"},
	},
	"never dropped": {
		onData(func(_ *flow.Op, result, _ outlet) { result.Hold() }),
		[]string{"result at time 5 was never dropped"},
	},
	"never dropped, and nothing downstream waits": {
		onData(func(_ *flow.Op, _, later outlet) { later.Hold().Clone().Drop() }),
		[]string{"later at time 7 was never dropped"},
	},
	"an emitter kept for a call that its summary forbids": {
		func() *Puppet {
			var kept outlet
			return &Puppet{
				data: func(op *flow.Op, _ int, _, later outlet) {
					kept = later
					kept.Emit(0)
					op.NotifyAt(op.Time())
				},
				notify: func(*flow.Op, outlet) { kept.Emit(0) },
			}
		},
		[]string{"Emit on ", "later", "earlier call", "Hold"},
	},
	"an emitter kept from Start": {
		func() *Puppet {
			var kept outlet
			return &Puppet{
				start: func(_ *flow.Op, result, _, _ outlet) { kept = result },
				side:  func(*flow.Op, int, outlet) { kept.EmitAt(flow.At(9), 0) },
			}
		},
		[]string{"EmitAt on ", "result", "earlier call"},
	},
}

func TestMisuseStopsTheRun(t *testing.T) {
	site := harness.Locate(t, "Puppets", "Puppet(")
	for name, misuse := range misuses {
		t.Run(name, func(t *testing.T) {
			harness.Everywhere(t, func(t *testing.T, on harness.Env) {
				err := on.Try(Puppets(numbers{Records: fixture.In(5, 1)}, closedFeed(t, 1), misuse.build, fixture.Outputs[int]{}.Named))
				site.Failed(t, err, misuse.want...)
			})
		})
	}
}

func TestMisuseOfASummaryWithTwoAdvances(t *testing.T) {
	site := harness.Locate(t, "Forked", "Fork(")
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		for phrase, fork := range map[string]Fork{
			"with EmitAt":            func(_ *flow.Op, n int, moved outlet) { moved.Emit(n) },
			"with HoldAt":            func(_ *flow.Op, _ int, moved outlet) { moved.Hold() },
			"time (3, 1) is earlier": func(_ *flow.Op, n int, moved outlet) { moved.EmitAt(flow.At(3, 1), n) },
		} {
			site.Failed(t, on.Try(Forked(numbers{Records: fixture.At(flow.At(1, 1), 0)}, fork, func(flow.Time, int) {})), phrase)
		}
	})
}

func TestSummaryAtTheLargestEpoch(t *testing.T) {
	input := fixture.In(math.MaxUint64, 1)
	notified := func() *Puppet {
		return &Puppet{
			data:   func(op *flow.Op, _ int, _, _ outlet) { op.NotifyAt(op.Time()) },
			notify: func(_ *flow.Op, result outlet) { result.Emit(1) },
		}
	}
	beyond := onData(func(_ *flow.Op, _, later outlet) { later.Emit(0) })
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		perform(t, on, input, notified, input, nil, nil)
		err := on.Try(Puppets(numbers{Records: input}, closedFeed(t), beyond, fixture.Outputs[int]{}.Named))
		harness.Locate(t, "Puppets", "Puppet(").Failed(t, err, "later", "cannot advance")
	})
}

func TestArgumentsUsedAfterTheRunPanicClearly(t *testing.T) {
	var keptOp *flow.Op
	var keptOut outlet
	keep := onData(func(op *flow.Op, result, _ outlet) {
		keptOp, keptOut = op, result
		result.Emit(1)
	})
	perform(t, harness.With(t, 1), fixture.In(0, 1), keep, fixture.In(0, 1), nil, nil)
	for method, use := range map[string]func(){
		"Emit":     func() { keptOut.Emit(1) },
		"Hold":     func() { keptOut.Hold() },
		"NotifyAt": func() { keptOp.NotifyAt(flow.At(1)) },
	} {
		harness.Says(t, recovered(use), "custom.df:", method+" was called outside the operator's own methods")
	}
}

func recovered(code func()) (err error) {
	defer func() { err = fmt.Errorf("%v", recover()) }()
	code()
	return nil
}
