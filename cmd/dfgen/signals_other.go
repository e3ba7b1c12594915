//go:build !unix

package main

import "os"

// forwarded are the signals that dfgen run passes on.
var forwarded = []os.Signal{os.Interrupt}
