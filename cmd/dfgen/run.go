package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/urfave/cli/v3"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "generate, build and run a program",
		ArgsUsage: "DIR [arguments]",
		Description: describe("The program gets all that follows DIR, and its exit status is that of dfgen.",
			"dfgen run .",
			"dfgen run ./cmd/words 'books/*.txt'"),
		StopOnNthArg: new(1),
		Action: func(ctx context.Context, cmd *cli.Command) error {
			if !cmd.Args().Present() {
				return misuse("run needs the directory of a main package")
			}
			return run(ctx, cmd.Args().First(), cmd.Args().Tail())
		},
	}
}

// signalStatus plus a signal's number is how shells report death by that signal.
const signalStatus = 128

// run generates and builds a main package, and runs it as if the user had.
func run(ctx context.Context, pattern string, arguments []string) error {
	folders, err := findFolders(ctx, []string{pattern})
	if err != nil {
		return err
	}
	if len(folders) > 1 {
		return misuse("run takes one package, and %s names %d", pattern, len(folders))
	}
	if err := generate(ctx, folders); err != nil {
		return err
	}

	// From here on a signal goes to the child, so that dfgen lives to tidy up.
	// One that the caller ignores, as nohup does, stays ignored.
	signals := make(chan os.Signal, len(forwarded))
	signal.Notify(signals, slices.DeleteFunc(slices.Clone(forwarded), signal.Ignored)...)
	defer signal.Stop(signals)
	scratch, err := os.MkdirTemp("", "dfgen-run-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // the program's outcome matters more

	program, err := buildProgram(folders[0], scratch, signals)
	if err != nil {
		return err
	}
	child := exec.Command(program, arguments...)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	return supervise(child, signals)
}

// buildProgram compiles a main package into an empty directory.
func buildProgram(f folder, into string, signals <-chan os.Signal) (string, error) {
	// Given a directory, go names the program and refuses what is not one.
	compile := exec.Command("go", "build", "-o", into+string(filepath.Separator), f.dir)
	compile.Stderr = os.Stderr
	// Its errors are relative to where it runs, so it stays here if it can.
	if here, err := os.Getwd(); err != nil || moduleRoot(here) != f.unit {
		compile.Dir = f.dir
	}
	if err := supervise(compile, signals); err != nil {
		return "", fmt.Errorf("cannot build %s: go build: %s", relative(f.dir), err.Error())
	}
	built, err := os.ReadDir(into)
	if err != nil {
		return "", err
	}
	if len(built) != 1 {
		return "", fmt.Errorf("go build made %d files from %s, and not one program", len(built), relative(f.dir))
	}
	return filepath.Join(into, built[0].Name()), nil
}

// supervise runs a child to its end, and passes signals on to it.
func supervise(child *exec.Cmd, signals <-chan os.Signal) error {
	if err := child.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- child.Wait() }()
	for {
		select {
		case received := <-signals:
			_ = child.Process.Signal(received) // it may have just ended
		case err := <-ended:
			exit, ok := errors.AsType[*exec.ExitError](err)
			if !ok {
				return err
			}
			if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
				return exitStatus(signalStatus + int(status.Signal()))
			}
			return exitStatus(exit.ExitCode())
		}
	}
}
