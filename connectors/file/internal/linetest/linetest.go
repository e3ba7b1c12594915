// Package linetest has the dataflow through which file.Lines is tested.
package linetest

//go:generate go tool dfgen
