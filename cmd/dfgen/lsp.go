package main

import (
	"context"
	"io"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/dfgen/dfgen/cmd/dfgen/internal/lsp"
)

func lspCommand() *cli.Command {
	return &cli.Command{
		Name:  "lsp",
		Usage: "serve an editor, by the Language Server Protocol",
		Description: describe("Gives errors as you type, types on hover, completion, definitions and formatting.\n"+
			"The editor starts it, and talks to it on standard input and output.",
			"dfgen lsp"),
		Flags: []cli.Flag{&cli.BoolFlag{Name: "stdio", Usage: "changes nothing, and is for editors that always pass it"}},
		Action: atMost(0, func(ctx context.Context, _ *cli.Command) error {
			return lsp.Serve(ctx, standardStreams{os.Stdin, os.Stdout}, ownModule().Version)
		}),
	}
}

type standardStreams struct {
	io.ReadCloser
	io.Writer
}
