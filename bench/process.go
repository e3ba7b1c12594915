package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// output runs a command in dir and gives what it prints.
func output(ctx context.Context, dir string, command ...string) (string, error) {
	text, _, err := execute(ctx, dir, command...)
	return text, err
}

// execute is output, with the ended process's state. An error quotes its standard error.
func execute(ctx context.Context, dir string, command ...string) (string, *os.ProcessState, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir = dir
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second // A killed process's children may keep its pipes open.
	stdout, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), cmp.Or(context.Cause(ctx), err), stderr.String())
	}
	return strings.TrimSpace(string(stdout)), cmd.ProcessState, err
}
