// Package pgtest has dataflows that read and write Postgres, for tests.
package pgtest

//go:generate go tool dfgen

import (
	"context"

	"github.com/dfgen/dfgen/runtime/flow"
)

// Order is a row of the tests' main table.
type Order struct {
	ID       int64
	Customer int64
	Note     string
}

// Customer is a row that is looked up.
type Customer struct {
	ID   int64
	Name string
}

// Writer is a sink of orders.
type Writer interface {
	Write(context.Context, flow.Time, []Order) error
}
