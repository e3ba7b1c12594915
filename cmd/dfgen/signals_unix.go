//go:build unix

package main

import (
	"os"
	"syscall"
)

// forwarded are the signals that dfgen run passes on.
var forwarded = []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2}
