package durable

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

func (s *shards) change(do func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	do()
	for _, wake := range s.wakes {
		wake()
	}
	s.news, s.wakes = s.news+1, nil
}

// grow adds a second to every shard, and a shard every 50 seconds, for ten minutes.
func (s *shards) grow(second int) {
	s.change(func() {
		if s.ended = second >= 600; s.ended {
			return
		}
		if second%50 == 49 {
			s.logs = append(s.logs, nil)
		}
		for i := range s.logs {
			s.logs[i] = append(s.logs[i], second)
		}
	})
}

func grownFromTheStart(t *testing.T) []string {
	whole := &shards{logs: [][]int{nil}}
	for second := range 601 {
		whole.grow(second)
	}
	return unbroken(t, 1, func(out lines) *flow.Dataflow { return Growing(whole, out) })
}

func TestAnInputGainsSplits(t *testing.T) {
	want := grownFromTheStart(t)
	harness.Equal(t, "minutes", len(want), 10)
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		in, out := &shards{logs: [][]int{nil}}, newJob(t).out
		run := on.Start(Growing(in, out))
		for second := range 601 {
			if in.grow(second); second%7 == 0 {
				synctest.Wait()
			}
		}
		run.Finish()
		sameLines(t, out.committed, want)
		harness.Equal(t, "bodies left open", in.opened, 0)
	})
}

func TestGainedSplitsAreSaved(t *testing.T) {
	j, in, second := newJob(t), &shards{logs: [][]int{nil}}, 0
	for run := 0; ; run++ {
		checkpoints := after(8)
		if j.crash(Growing(in, j.out), 1+run%3, func() bool {
			for range 9 {
				in.grow(second)
				second++
			}
			return checkpoints()
		}) {
			break
		}
		harness.Equal(t, "bodies left open", in.opened, 0)
	}
	j.gave(grownFromTheStart(t)...)
}

// tape is a sink that can be looked at during the run.
type tape struct {
	ledger
	mutex sync.Mutex
	count int
}

func (p *tape) Write(_ context.Context, _ flow.Time, records []string) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.count += len(records)
	return nil
}

func TestASplitThatHasCaughtUpIsPassedOver(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		in, out := &shards{logs: [][]int{nil, {0, 60, 120}, nil}, mute: true}, &tape{ledger: *newJob(t).out}
		run := on.Start(Growing(in, out))
		var minutes []int
		pass := func(seconds int, do func()) {
			for in.change(do); seconds > 0; seconds-- {
				time.Sleep(time.Second)
				in.change(func() {})
			}
			synctest.Wait()
			minutes = append(minutes, out.count)
		}
		pass(20, func() {}) // to wait is not to have caught up
		pass(3, func() { in.mute = false })
		pass(8, func() {})
		// What one shard has just given does not make another's records late.
		pass(3, func() { in.logs[1] = append(in.logs[1], 600) })
		pass(12, func() { in.logs[2] = append(in.logs[2], 180) })
		in.change(func() { in.ended = true })
		run.Finish()
		harness.Equal(t, "minutes complete", append(minutes, out.count), []int{0, 0, 2, 2, 4, 5})
	})
}
