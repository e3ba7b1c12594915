// Package readtest has the dataflows through which the text inputs are tested.
package readtest

//go:generate go tool dfgen

import (
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

// Split is a split of any type of record, so that one dataflow serves them all.
type Split interface {
	Next(*flow.Control) any
	Close() error
}

// Sale is a record with the usual kinds of field.
type Sale struct {
	ItemID int
	Name   string
	Price  float64
	Day    time.Time
}
