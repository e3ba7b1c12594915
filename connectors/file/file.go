// Package file connects dataflows to files.
package file

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// match lists the files that a pattern names, in lexical order. A path that
// exists stands for itself, whatever characters it has. As in a shell, a hidden
// file matches only a pattern that has its dot, so a sink's unpublished files are not read.
func match(glob string) ([]string, error) {
	_, missing := os.Lstat(glob)
	if missing == nil {
		return []string{glob}, nil
	}
	paths, err := filepath.Glob(glob)
	paths = slices.DeleteFunc(paths, func(path string) bool { return isHidden(path) && !isHidden(glob) })
	switch {
	case err != nil:
		return nil, fmt.Errorf("no file matches %q: %w", glob, err)
	case len(paths) > 0:
		return paths, nil
	case errors.Is(missing, fs.ErrPermission):
		return nil, missing
	}
	return nil, fmt.Errorf("no file matches %q: %w", glob, fs.ErrNotExist)
}

func isHidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
