package main

// The go command sees neither .df files nor output that is not there yet. These
// imports make "go get -tool", "go mod tidy" and "go mod vendor" fetch and keep
// what both will need.
import (
	_ "github.com/dfgen/dfgen/connectors/file"
	_ "github.com/dfgen/dfgen/runtime/ops"
	_ "github.com/dfgen/dfgen/runtime/predeclared"
)
