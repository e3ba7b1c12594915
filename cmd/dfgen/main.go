// Command dfgen compiles each NAME.df in a Go package to NAME_df.go.
//
// Usage:
//
//	dfgen [packages]                  generate
//	dfgen explain [-json] [packages]  show the plan, and write nothing
//	dfgen run DIR [arguments]         generate, build and run a program
//
// Packages are directories or import paths, and either may end in /... to take
// in what is below. The default is the working directory.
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

// usageError is a mistake on the command line.
type usageError struct{ error }

func main() {
	os.Exit(report(command().Run(context.Background(), os.Args)))
}

func command() *cli.Command {
	onUsageError := func(_ context.Context, _ *cli.Command, err error, _ bool) error { return usageError{err} }
	return &cli.Command{
		Name:      "dfgen",
		Usage:     "compile each NAME.df in a package to NAME_df.go",
		UsageText: "dfgen [packages]\ndfgen explain [-json] [packages]\ndfgen run DIR [arguments]",
		Description: "Packages are directories or import paths, and either may end in /... to take in what is below.\n" +
			"The default is the working directory.",
		OnUsageError:   onUsageError,
		ExitErrHandler: func(context.Context, *cli.Command, error) {}, // report picks the exit status
		Action: func(ctx context.Context, cmd *cli.Command) error {
			folders, err := findFolders(ctx, cmd.Args().Slice())
			if err != nil {
				return err
			}
			return generate(ctx, folders)
		},
		Commands: []*cli.Command{{
			Name:            "explain",
			Usage:           "show each dataflow's fused loops, exchanges and reachability table",
			ArgsUsage:       "[packages]",
			Flags:           []cli.Flag{&cli.BoolFlag{Name: "json", Usage: "print JSON"}},
			HideHelpCommand: true,
			OnUsageError:    onUsageError,
			Action: func(ctx context.Context, cmd *cli.Command) error {
				return explain(ctx, cmd.Args().Slice(), cmd.Bool("json"))
			},
		}, {
			Name:            "run",
			Usage:           "generate, build and run a program",
			ArgsUsage:       "DIR [arguments]",
			StopOnNthArg:    new(1),
			HideHelpCommand: true,
			OnUsageError:    onUsageError,
			Action: func(ctx context.Context, cmd *cli.Command) error {
				if !cmd.Args().Present() {
					return usageError{errors.New("run needs the directory of a main package")}
				}
				return run(ctx, cmd.Args().First(), cmd.Args().Tail())
			},
		}},
	}
}

// report tells the user how the command ended, and gives its exit status.
func report(err error) int {
	if err == nil {
		return 0
	}
	if ended, ok := errors.AsType[programStatus](err); ok {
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
		fmt.Fprintln(os.Stderr, "Run 'dfgen -help' for usage.")
		return statusUsage
	}
	return statusFailed
}
