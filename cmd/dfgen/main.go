// Command dfgen compiles each NAME.df in a Go package to NAME_df.go.
//
// It also checks, formats, explains and draws .df files, starts new programs and
// serves editors. "dfgen help" lists the commands.
//
// The exit status is 1 if a program has mistakes, and then nothing is written.
// It is 2 if the command line is wrong.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/dfgen/dfgen/dsl"
)

const (
	statusFailed = 1
	statusUsage  = 2

	statusNoHelpTopic = 3
)

// exitStatus ends dfgen when there is no more to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	os.Exit(report(command().Run(context.Background(), os.Args)))
}

// report tells the user how the command ended, and gives its exit status.
func report(err error) int {
	if err == nil {
		return 0
	}
	if ended, ok := errors.AsType[exitStatus](err); ok {
		return int(ended)
	}
	if mistakes, ok := errors.AsType[dsl.Diagnostics](err); ok {
		fmt.Fprintln(os.Stderr, withRelativePaths(mistakes))
		return statusFailed
	}
	fmt.Fprintln(os.Stderr, "dfgen:", err)
	_, misused := errors.AsType[usageError](err)
	// The library reports an unknown help topic with a status of its own.
	coded, hasStatus := errors.AsType[cli.ExitCoder](err)
	if misused || hasStatus && coded.ExitCode() == statusNoHelpTopic {
		help := "dfgen help"
		if len(os.Args) > 1 && (os.Args[1] == "completion" || command().Command(os.Args[1]) != nil) {
			help += " " + os.Args[1]
		}
		fmt.Fprintf(os.Stderr, "Run '%s' for usage.\n", help)
		return statusUsage
	}
	return statusFailed
}
