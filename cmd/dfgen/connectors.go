package main

// The go command does not see the imports of a .df file. This one makes
// "go get -tool", "go mod tidy" and "go mod vendor" fetch and keep what they name.
import _ "github.com/dfgen/dfgen/connectors/file"
