// Package calls tests map and inspect with the options for slow calls.
package calls

import "context"

//go:generate go tool dfgen

type service = func(ctx context.Context, n int) (int, error)
