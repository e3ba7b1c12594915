package failure

import (
	"context"
	"iter"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

// lead is the most records that may be between an input and a slow reader, for each worker.
const lead = 50_000

// meter is an endless sequence that fails the test if it gets too far ahead of its reader.
type meter struct {
	t                  *testing.T
	most               int64
	made, taken, ended atomic.Int64
}

func newMeter(t *testing.T, on harness.Env) *meter {
	return &meter{t: t, most: lead * int64(on.Workers)}
}

func (m *meter) records(yield func(int) bool) {
	defer m.ended.Add(1)
	for n := 0; yield(n); n++ {
		if ahead := m.made.Add(1) - m.taken.Load(); ahead > m.most {
			m.t.Errorf("the input is %d records ahead of its reader", ahead)
			return
		}
	}
}

func TestBlockedOrSlowReaderStopsItsInput(t *testing.T) {
	for name, dataflow := range map[string]func(iter.Seq[int], chan int) *flow.Dataflow{
		"input": FromInput, "an epoch a record": FromEpochs, "flatmap": FromFlatMap, "handler": FromHandler, "skewed key": SkewedKey,
	} {
		t.Run(name, func(t *testing.T) {
			harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
				m, out := newMeter(t, on), make(chan int)
				run := on.Start(dataflow(m.records, out))
				synctest.Wait()
				// Reading a little at a time must get the input going again, and no further ahead.
				for atRest := m.made.Load(); m.made.Load() <= atRest+2000 && !t.Failed(); synctest.Wait() {
					for range 500 {
						<-out
						m.taken.Add(1)
					}
				}
				run.Cancel()
				harness.Equal(t, "times that the sequence returned", m.ended.Load(), 1)
			})
		})
	}
}

func TestSlowKeyStopsItsInput(t *testing.T) {
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		m := newMeter(t, on)
		err := on.TryWith(ctx, SlowKey(m.records, func(*int, int) {
			if taken := m.taken.Add(1); taken == 3*m.most {
				cancel()
			} else if taken%64 == 0 {
				runtime.Gosched()
			}
		}))
		harness.Wraps(t, err, context.Canceled)
	})
}

func TestCancellingEndsWorkThatHasNoEnd(t *testing.T) {
	one := []int{0}
	for name, start := range map[string][3][]int{"flatmap": {0: one}, "handler": {1: one}, "loop": {2: one}} {
		t.Run(name, func(t *testing.T) {
			harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				turns := 0
				turn := func(int) {
					if turns++; turns == 100_000 {
						cancel()
					}
				}
				endless := func(yield func(int) bool) {
					for yield(0) {
						turn(0)
					}
				}
				harness.Wraps(t, on.TryWith(ctx, Spinning(start[0], start[1], start[2], endless, turn)), context.Canceled)
			})
		})
	}
}

func TestBlockedReaderStopsALoop(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		var rounds atomic.Int64
		run := on.Start(FromLoop(make(chan int), func(int) { rounds.Add(1) }))
		synctest.Wait()
		if rounds.Load() > 1000 {
			t.Errorf("the loop got %d rounds ahead of its reader", rounds.Load())
		}
		run.Cancel()
	})
}
