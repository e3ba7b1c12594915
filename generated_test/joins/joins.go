// Package joins tests the records that a join leaves unmatched, and joins of many keys.
package joins

import "github.com/dfgen/dfgen/generated_test/eventtime"

//go:generate go tool dfgen

type splits = eventtime.Splits

// isLeft divides one input of numbers between the sides of a join, whose key is half of each.
func isLeft(n int) bool { return n%2 == 0 }
