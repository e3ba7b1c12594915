// Package parquettest has the dataflows through which Parquet files and the sinks are tested.
package parquettest

//go:generate go tool dfgen

import (
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

// Body is a split that gives records of whichever type a test has.
type Body = func(*flow.Control) any

// Event is a row with a time.
type Event struct {
	At   time.Time
	User string
}
