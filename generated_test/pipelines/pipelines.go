// Package pipelines tests pipelines, which are inlined at each use.
package pipelines

import "github.com/dfgen/dfgen/generated_test/internal/fixture"

//go:generate go tool dfgen

type numbers = fixture.Script[int]
