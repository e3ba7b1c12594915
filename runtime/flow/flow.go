// Package flow is what programs that use dfgen import: it runs a generated
// dataflow, and has the types that input bodies, sinks and custom operators
// are written with.
package flow

import (
	"context"
	"runtime"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/internal/handle"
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
	config := engine.Config{Workers: min(runtime.GOMAXPROCS(0), engine.MaxWorkers)}
	for _, option := range options {
		option.apply(&config)
	}
	return handle.Cast[engine.Program](d).Run(ctx, config)
}

// Option changes how a dataflow runs.
type Option struct {
	apply func(*engine.Config)
}

// Workers sets the number of workers, from 1 to 512. The default is GOMAXPROCS.
func Workers(n int) Option {
	return Option{func(config *engine.Config) { config.Workers = n }}
}
