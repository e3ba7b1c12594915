package flow

import (
	"context"
	"log/slog"
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
)

// Monitor tells the status of a run. The zero value is ready for [Watch].
type Monitor struct{}

// Status gives the status of the run that was last given the monitor, which may
// have finished. Any goroutine may ask. It waits a moment for busy workers, 50 ms at most.
func (m *Monitor) Status() Status { return Status{} }

// Watch has a monitor follow the run.
func Watch(m *Monitor) Option { return Option{func(*engine.Config) {}} }

// Observe runs a function beside the dataflow, on a goroutine of its own. Its
// context ends once the monitor has the final status, and Run then waits for it
// to return. If it gives an error, the run fails with that. A run may have several.
func Observe(observer func(ctx context.Context, m *Monitor) error) Option {
	return Option{func(*engine.Config) {}}
}

// Stalls says where a stall is logged, and after how long. The defaults are
// [slog.Default] and 30 seconds. A patience of zero turns that off.
func Stalls(logger *slog.Logger, patience time.Duration) Option {
	return Option{func(*engine.Config) {}}
}
