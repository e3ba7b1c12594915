package watching

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

func TestACallInTheMiddleOfABatch(t *testing.T) {
	numbers := make([]int, 5000)
	for i := range numbers {
		numbers[i] = i
	}
	eachWidth(t, func(t *testing.T, workers int) {
		const stuck, bad = 3000, 3500
		gate, refused := newGate(stuck), errors.New("refused")
		defer gate.open()
		var made, written atomic.Int64
		r := start(t, Waits(numbers, func(_ context.Context, n int) (int, error) {
			if made.Add(1); n == bad {
				return 0, refused
			}
			return gate.check(n)
		}, func(_ context.Context, n int) (int, error) {
			if before := written.Add(1) - 1; before != int64(n) {
				t.Errorf("%d came after %d others", n, before)
			}
			return n, nil
		}), workers)
		time.Sleep(2 * patience)
		if h := operator(r.Status(), "sink").Hold; h == nil || h.Kind != flow.HeldByCall || written.Load() != stuck {
			t.Errorf("%d were written, and the hold is %v", written.Load(), h)
		}
		r.wantLogged(1, "(*gate).check")
		gate.open()
		if <-r.done; !errors.Is(r.err, refused) || made.Load() != bad+1 {
			t.Errorf("after %d calls, got %v", made.Load(), r.err)
		}
	})
}

func TestSlowCallsInABatchAreNoStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, Waits(slices.Repeat([]int{1}, 200), func(_ context.Context, n int) (int, error) { return n, nil },
			func(_ context.Context, n int) (int, error) {
				time.Sleep(patience / 10)
				return n, nil
			}), 1)
		r.finish()
		r.wantLogged(0)
	})
}
