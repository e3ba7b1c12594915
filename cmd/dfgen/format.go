package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/natefinch/atomic"
	"github.com/urfave/cli/v3"

	"github.com/dfgen/dfgen/dsl"
)

func fmtCommand() *cli.Command {
	return &cli.Command{
		Name:      "fmt",
		Usage:     "format .df files",
		ArgsUsage: "[files or directories]",
		Description: describe(`Works as gofmt does. A directory stands for all the .df files in or below it, and no path for standard input.
With no option it prints the result. With -d, the exit status is 1 if there is a difference.`,
			"dfgen fmt -w .",
			"dfgen fmt -d words.df"),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "w", Usage: "write the result to the file"},
			&cli.BoolFlag{Name: "l", Usage: "list the files whose formatting differs"},
			&cli.BoolFlag{Name: "d", Usage: "print the differences"},
		},
		Action: func(_ context.Context, cmd *cli.Command) error {
			f := formatter{write: cmd.Bool("w"), list: cmd.Bool("l"), diff: cmd.Bool("d")}
			return f.formatAll(cmd.Args().Slice())
		},
	}
}

type formatter struct {
	write, list, diff bool
	failed            bool
}

// formatAll goes on after a file that fails.
func (f *formatter) formatAll(paths []string) error {
	if len(paths) == 0 {
		if f.write {
			return misuse(`-w needs a file or a directory, as in "dfgen fmt -w ."`)
		}
		f.note(f.format("<standard input>", os.Stdin))
	}
	for _, path := range paths {
		f.note(f.formatPath(strings.TrimSuffix(filepath.ToSlash(path), "/...")))
	}
	if f.failed {
		return exitStatus(statusFailed)
	}
	return nil
}

func (f *formatter) note(err error) { f.failed = report(err) != 0 || f.failed }

func (f *formatter) formatPath(root string) error {
	info, err := os.Stat(root)
	switch {
	case err != nil:
		return err
	case !info.IsDir() && filepath.Ext(root) == ".go":
		return fmt.Errorf("%s is Go; format it with gofmt", root)
	case !info.IsDir():
		return f.formatFile(root)
	}
	return fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			f.note(err)
		case name != "." && entry.IsDir() && (isHidden(entry.Name()) || isSkipped(entry.Name())):
			return fs.SkipDir
		case !entry.IsDir() && !isHidden(entry.Name()) && strings.HasSuffix(name, sourceSuffix):
			f.note(f.formatFile(filepath.Join(root, name)))
		}
		return nil
	})
}

func (f *formatter) formatFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	// Windows cannot replace a file that is open.
	text, err := readSource(file)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return f.format(path, bytes.NewReader(text))
}

// readSource reads enough for the parser to see that a file is too large.
func readSource(from io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(from, dsl.MaxFileSize+1))
}

func (f *formatter) format(path string, from io.Reader) error {
	before, err := readSource(from)
	if err != nil {
		return err
	}
	after, err := dsl.Format(path, before)
	switch {
	case err != nil:
		return err
	case !f.write && !f.list && !f.diff:
		_, err := os.Stdout.Write(after)
		return err
	case bytes.Equal(before, after):
		return nil
	}
	if f.list {
		fmt.Println(path)
	}
	if f.diff {
		fmt.Print(udiff.Unified(filepath.ToSlash(path)+".orig", filepath.ToSlash(path), string(before), string(after)))
		f.failed = true
	}
	if !f.write {
		return nil
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return atomic.WriteFile(target, bytes.NewReader(after))
}
