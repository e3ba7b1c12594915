package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/urfave/cli/v3"
)

func command() *cli.Command {
	root := &cli.Command{
		Name:      "dfgen",
		Usage:     "compile each NAME.df in a package to NAME_df.go",
		UsageText: "dfgen [packages]\ndfgen COMMAND [options] [arguments]",
		Description: describe(`Packages are directories or import paths, and either may end in /... to take in what is below.
The default is the working directory.

The exit status is 0 for success, 1 for a mistake in a program or any other failure, and 2 for a wrong command line.`,
			"dfgen init        start a new program here",
			"dfgen             generate this package",
			"dfgen ./...       generate every package from here down",
			"dfgen help check  say more about a command"),
		Action: func(ctx context.Context, cmd *cli.Command) error {
			folders, err := findFolders(ctx, cmd.Args().Slice())
			if name, ok := errors.AsType[unknownName](err); ok && string(name) == cmd.Args().First() && !strings.Contains(string(name), "/") {
				return misuse("%s is not a command or a package%s", string(name), adviseCommand(cmd, string(name)))
			} else if err != nil {
				return err
			}
			return generate(ctx, folders)
		},
		Commands: []*cli.Command{
			initCommand(), runCommand(), checkCommand(), fmtCommand(), explainCommand(), graphCommand(),
			checkpointsCommand(), deployCommand(), lspCommand(), versionCommand(),
		},
		Version:               version(),
		EnableShellCompletion: true,
		ConfigureShellCompletionCommand: func(cmd *cli.Command) {
			cmd.Hidden, cmd.Usage = false, "print a completion script for bash, zsh, fish or pwsh"
			cmd.OnUsageError = onUsageError
			cmd.Action = func(context.Context, *cli.Command) error {
				return misuse("completion needs the name of a shell: bash, zsh, fish or pwsh")
			}
		},
		ExitErrHandler: func(context.Context, *cli.Command, error) {}, // report picks the exit status
		OnUsageError:   onUsageError,
	}
	for _, cmd := range root.Commands {
		cmd.HideHelpCommand, cmd.OnUsageError = true, onUsageError
	}
	return root
}

// adviseCommand ends a complaint with the command that a word was probably meant as, if any.
func adviseCommand(root *cli.Command, word string) string {
	const mostSlips = 2
	for _, cmd := range root.Commands {
		if levenshtein.ComputeDistance(word, cmd.Name) <= min(mostSlips, len(cmd.Name)/2) {
			return "; did you mean " + cmd.Name + "?"
		}
	}
	return "; to generate, run dfgen with no command"
}

// usageError is a mistake on the command line.
type usageError struct{ error }

func onUsageError(_ context.Context, _ *cli.Command, err error, _ bool) error { return usageError{err} }

func misuse(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// describe gives the text of a command's help.
func describe(about string, examples ...string) string {
	return about + "\n\nExamples:\n  " + strings.Join(examples, "\n  ")
}

// atMost refuses further arguments, which a command would otherwise ignore.
func atMost(n int, action cli.ActionFunc) cli.ActionFunc {
	return func(ctx context.Context, cmd *cli.Command) error {
		if cmd.NArg() > n {
			return misuse("too many arguments for %s: %s", cmd.Name, strings.Join(cmd.Args().Slice()[n:], " "))
		}
		return action(ctx, cmd)
	}
}

func jsonFlag() cli.Flag { return &cli.BoolFlag{Name: "json", Usage: "print JSON"} }

func printJSON[T any](value T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
