// Package sample holds the generated dataflows that package flow's examples run.
package sample

//go:generate go tool dfgen

import (
	"context"

	"github.com/dfgen/dfgen/runtime/flow"
)

// Work is what [Attempt] does.
type Work func(ctx context.Context, name string) error

// Stage is what an example implements to be the custom operator of [Custom].
type Stage interface {
	Data(op *flow.Op, n int, result *flow.Out[int])
	Notify(op *flow.Op, result *flow.Out[int])
}
