package main

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"github.com/dfgen/dfgen/dsl"
)

func checkCommand() *cli.Command {
	return &cli.Command{
		Name:      "check",
		Usage:     "fail on mistakes, or on output that is stale, missing or orphaned",
		ArgsUsage: "[packages]",
		Description: describe("Succeeds if generating would change nothing. Writes no file.",
			"dfgen check ./...",
			"dfgen check -json"),
		Flags:  []cli.Flag{jsonFlag()},
		Action: check,
	}
}

// problem is a diagnostic as "check -json" prints it.
type problem struct {
	Kind    string   `json:"kind"`
	File    string   `json:"file"`
	Line    int      `json:"line"`
	Column  int      `json:"column"`
	Message string   `json:"message"`
	Notes   []string `json:"notes"`
}

// findings are diagnostics, each of some kind.
type findings struct {
	dsl.Diagnostics
	kinds map[*dsl.Diagnostic]string
}

func check(ctx context.Context, cmd *cli.Command) error {
	folders, err := findFolders(ctx, cmd.Args().Slice())
	if err != nil {
		return err
	}
	found, err := examine(ctx, folders)
	if err != nil {
		return err
	}
	if !cmd.Bool("json") {
		return found.Err()
	}
	if err := printJSON(map[string][]problem{"problems": found.problems()}); err != nil || len(found.Diagnostics) == 0 {
		return err
	}
	return exitStatus(statusFailed)
}

func examine(ctx context.Context, folders []folder) (*findings, error) {
	found := &findings{kinds: map[*dsl.Diagnostic]string{}}
	outputs, err := compile(ctx, folders)
	if err != nil && !errors.As(err, &found.Diagnostics) {
		return nil, err
	}
	for _, mistake := range found.Diagnostics {
		found.kinds[mistake] = "error"
	}
	for _, f := range folders {
		for _, orphan := range f.orphans {
			found.outdated("orphaned", orphan, "%s was generated from a file that is gone", orphan)
		}
	}
	for _, o := range outputs {
		// Git may check a file out with CRLF, which is the same to Go.
		switch old, err := os.ReadFile(o.Output); {
		case errors.Is(err, fs.ErrNotExist):
			found.outdated("missing", o.Source, "%s is missing", o.Output)
		case err != nil:
			return nil, err
		case !bytes.Equal(dsl.Normalize(old), o.code):
			found.outdated("stale", o.Source, "%s is stale", o.Output)
		}
	}
	return found, nil
}

func (f *findings) outdated(kind, path, format, output string) {
	f.kinds[f.Add(startOf(path), format, filepath.Base(output)).Note(`run "go tool dfgen" on this package`)] = kind
}

func (f *findings) problems() []problem {
	sorted, _ := errors.AsType[dsl.Diagnostics](f.Err())
	shorten, problems := shortener(sorted), []problem{}
	for _, d := range sorted {
		p := problem{f.kinds[d], relative(d.Pos.Filename), d.Pos.Line, d.Pos.Column, shorten(d.Message), []string{}}
		for _, note := range d.Notes {
			p.Notes = append(p.Notes, shorten(note))
		}
		problems = append(problems, p)
	}
	return problems
}
