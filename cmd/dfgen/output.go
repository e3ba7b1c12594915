package main

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/dfgen/dfgen/planner"
)

// headerLines is how far down the header may be. A merge conflict or a licence
// can push it off the first line.
const headerLines = 30

// hasHeader reports whether text says, before its package clause, that dfgen wrote it.
func hasHeader(text string) bool {
	lines := strings.SplitN(strings.TrimPrefix(text, "\uFEFF"), "\n", headerLines+1)
	for _, line := range lines[:min(len(lines), headerLines)] {
		if rest, found := strings.CutPrefix(line, planner.Header); found {
			// Not another tool, whose name starts as ours does.
			return rest == "" || strings.ContainsAny(rest[:1], " .,;\r")
		}
		if strings.HasPrefix(line, "package ") {
			break
		}
	}
	return false
}

// isOrphan reports whether dfgen wrote a file from a source that is not among
// its siblings.
func isOrphan(path string, siblings []fs.DirEntry) bool {
	source := strings.TrimSuffix(filepath.Base(path), outputSuffix) + sourceSuffix
	if slices.ContainsFunc(siblings, func(e fs.DirEntry) bool { return e.Name() == source }) {
		return false
	}
	text, regular, err := readRegular(path)
	return err == nil && regular && hasHeader(text)
}

// mayReplace reports whether writing a file would lose nothing but old output.
func mayReplace(path string) (bool, error) {
	text, regular, err := readRegular(path)
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	_, cutShort := strings.CutPrefix(planner.Header, strings.TrimSpace(text))
	return regular && (cutShort || hasHeader(text)), err
}

// readRegular reads a file, unless it is a link or something else that dfgen never makes.
func readRegular(path string) (text string, regular bool, err error) {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "", false, err
	}
	content, err := os.ReadFile(path)
	return string(content), true, err
}

// writeOutput replaces a file's output in one step, unless it is the same already.
func writeOutput(file *planner.File, code []byte) error {
	old, err := os.ReadFile(file.Output)
	if err == nil && bytes.Equal(old, code) {
		return nil
	}
	isNew := errors.Is(err, fs.ErrNotExist)
	if err := atomic.WriteFile(file.Output, bytes.NewReader(code)); err != nil || !isNew {
		return err
	}
	// A new file starts out private. It is for whoever may read its source.
	source, err := os.Stat(file.Source)
	if err != nil {
		return err
	}
	return os.Chmod(file.Output, source.Mode()&0o666|0o600)
}

func outputOf(source string) string { return strings.TrimSuffix(source, sourceSuffix) + outputSuffix }
