// Package parquettest has a dataflow from one Parquet file to another, for tests.
package parquettest

//go:generate go tool dfgen

import "time"

// Event is a row with a time.
type Event struct {
	At   time.Time
	User string
}
