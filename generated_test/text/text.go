// Package text tests the shortcuts that the planner takes with package strings.
package text

import "github.com/dfgen/dfgen/runtime/flow"

//go:generate go tool dfgen

type tally = flow.Keyed[string, int64]

const marks = ".,"

func joinText(all *string, more string) { *all += more }
