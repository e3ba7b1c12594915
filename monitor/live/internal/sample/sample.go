// Package sample has the dataflow that the examples and tests of package live run.
package sample

//go:generate go tool dfgen
