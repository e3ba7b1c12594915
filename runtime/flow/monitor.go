package flow

import (
	"log/slog"
	"sync/atomic"
	"time"
)

// Monitor tells the status of a run. The zero value is ready for [Watch].
type Monitor struct {
	watch atomic.Pointer[watch]
	final atomic.Pointer[Status] // of the last run that ended
}

// Status gives the status of the run that was last given the monitor, which may
// have finished. Any goroutine may ask. It waits a moment for busy workers, 50 ms at most.
func (m *Monitor) Status() Status {
	if w := m.watch.Load(); w != nil {
		return *w.status()
	}
	if final := m.final.Load(); final != nil {
		return *final
	}
	return Status{}
}

type observer struct {
	monitor *Monitor
	start   func(*Monitor) (stop func() error, err error) // may be nil
}

// Watch has a monitor follow the run.
func Watch(m *Monitor) Option {
	return Option{func(config *settings) { config.observers = append(config.observers, observer{monitor: m}) }}
}

// Observe lets other code follow the run. It calls start before any input or sink is
// opened, and stop, if that is not nil, once the monitor has the final status.
// An error from either fails the run. A run may have several observers.
func Observe(start func(m *Monitor) (stop func() error, err error)) Option {
	return Option{func(config *settings) { config.observers = append(config.observers, observer{new(Monitor), start}) }}
}

const defaultPatience = 30 * time.Second

// Stalls says where a stall is logged, and how long it must have lasted. The defaults
// are 30 seconds and [slog.Default], which nil stands for. A patience of zero turns that off.
//
// A stall is code or a call that does not return, a stable section that keeps failing, a
// capability that keeps an operator waiting, or a silent input that does so while records
// come from elsewhere. A dataflow that only has no input at the moment has not stalled.
func Stalls(logger *slog.Logger, patience time.Duration) Option {
	return Option{func(config *settings) { config.logger, config.patience = logger, patience }}
}
