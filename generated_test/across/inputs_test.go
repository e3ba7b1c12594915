package across

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/flowtest"
)

// inTwo simulates two processes of one worker each.
func inTwo(t *testing.T, test func(*testing.T, *flowtest.Schedule)) {
	t.Helper()
	flowtest.Run(t, test, flowtest.Schedules(4), flowtest.Workers(2))
}

// The body stands for standard input, which only process 0 was given.
func TestProcessZeroReadsALoneSplitOfUnknownSize(t *testing.T) {
	var total int
	harness.Must(t, errors.Join(overGRPC(t, 3, func(index int) *flow.Dataflow {
		return Second(&Counter{Last: []int{4, 0, 0}[index]}, func(sum int) { total = sum })
	})...))
	harness.Equal(t, "the total", total, 10)
}

func TestLargeRecordsAreChargedByTheirSize(t *testing.T) {
	const size, mostAhead = 4 << 10, 32 << 20
	page, furthest := strings.Repeat("x", size), int64(0)
	flowtest.Run(t, func(t *testing.T, s *flowtest.Schedule) {
		var given, taken atomic.Int64
		_, err := s.RunAcross(t.Context(), func() *flow.Dataflow {
			return Heavy(func(*flow.Control) string { given.Add(size); return page }, func(string) error {
				if read := taken.Add(size); read == size {
					time.Sleep(time.Minute)
					furthest = max(furthest, given.Load())
				} else if read > 2*furthest { // so credit has come back
					return errors.New("enough")
				}
				return nil
			})
		})
		harness.Says(t, err, "enough")
	}, flowtest.Seed(1), flowtest.Schedules(12), flowtest.Workers(2))
	// Only a schedule with batches of the usual size gets far.
	if furthest < mostAhead/8 || furthest > mostAhead {
		t.Errorf("the input ran %d bytes ahead", furthest)
	}
}

// leadAfter gives how far an endless split has got after a while, beside one in another process.
func leadAfter(t *testing.T, s *flowtest.Schedule, while time.Duration, other Counter) int64 {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), while)
	defer cancel()
	var given atomic.Int64
	_, err := s.RunAcross(ctx, func() *flow.Dataflow {
		own := other
		return Counted([]*Counter{{Last: 1 << 19, Given: &given}, &own})
	})
	harness.Wraps(t, err, context.DeadlineExceeded)
	return given.Load()
}

func TestASilentSplitInAnotherProcessHoldsNoneBack(t *testing.T) {
	inTwo(t, func(t *testing.T, s *flowtest.Schedule) {
		var held atomic.Bool
		held.Store(true)
		harness.Equal(t, "the records read", leadAfter(t, s, 5*time.Second, Counter{Last: 1, Held: &held}), 1<<19)
	})
}

func TestASlowSplitInAnotherProcessIsWaitedFor(t *testing.T) {
	inTwo(t, func(t *testing.T, s *flowtest.Schedule) {
		if lead := leadAfter(t, s, 900*time.Millisecond, Counter{Last: 1 << 19, Idles: 1}); lead > 1<<18 {
			t.Errorf("the other ran %d records ahead", lead)
		}
	})
}
