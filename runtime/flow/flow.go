// Package flow is what programs that use dfgen import: it runs a generated
// dataflow, and has the types that input bodies, sinks and custom operators
// are written with.
package flow

import (
	"cmp"
	"context"
	"log/slog"
	"runtime"
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/internal/handle"
	"github.com/dfgen/dfgen/runtime/peers"
)

// Dataflow is what a generated function returns. Nothing runs until [Dataflow.Run].
type Dataflow struct {
	_ engine.Program
}

// Run executes the dataflow. It returns when all input has been processed, when
// ctx ends or when something fails, and leaves no goroutine behind. An error
// gives its place in the .df file and wraps its cause; a panic becomes one too.
//
// Each call evaluates the operators' arguments afresh, and calls may overlap.
func (d *Dataflow) Run(ctx context.Context, options ...Option) error {
	config := &settings{Config: engine.Config{Workers: min(runtime.GOMAXPROCS(0), engine.MaxWorkers)}, patience: defaultPatience}
	for _, option := range options {
		if option.apply != nil {
			option.apply(config)
		}
	}
	program := handle.Cast[engine.Program](d)
	if config.patience <= 0 && len(config.observers) == 0 {
		return program.Run(ctx, config.Config)
	}
	watch := newWatch(config)
	return watch.end(program.Run(ctx, config.Config))
}

// settings are what options set.
type settings struct {
	engine.Config
	observers []observer
	logger    *slog.Logger // nil for the default
	patience  time.Duration
}

// Option changes how a dataflow runs. The zero value changes nothing.
type Option struct {
	apply func(*settings)
}

// Workers sets the number of workers, from 1 to 512. The default is GOMAXPROCS.
func Workers(n int) Option {
	return Option{func(config *settings) { config.Workers = n }}
}

// Across spreads the run over several processes, each of which makes the same
// call of Run. Package cluster gives this option for the usual networks.
func Across(network peers.Network) Option {
	return Option{func(config *settings) {
		config.Network = network
		config.Rejoining = func(why error) {
			cmp.Or(config.logger, slog.Default()).Warn("dataflow is waiting for its processes, to go on from a checkpoint", "why", why)
		}
	}}
}
