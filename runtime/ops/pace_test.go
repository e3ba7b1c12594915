package ops

import (
	"testing"
	"time"
)

// A loop that turns slow delays a cancel by one step, so the docs state its length.
func TestQuickStepsGrowToTheStatedLimit(t *testing.T) {
	for _, largest := range []int{1024, 2048, 3072, 8192} {
		p := pace{batch: 1}
		for range 20 {
			p.started = time.Since(origin) + time.Hour // no step seems to take any time
			p.stop(p.batch, largest, true)
		}
		if p.batch != 8192 {
			t.Errorf("batches of %d grew to %d records, want 8192", largest, p.batch)
		}
	}
}
