// Package file connects dataflows to files.
package file

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// match lists the files that a pattern names, in lexical order. A path that
// exists stands for itself, whatever characters it has.
func match(glob string) ([]string, error) {
	_, missing := os.Lstat(glob)
	if missing == nil {
		return []string{glob}, nil
	}
	paths, err := filepath.Glob(glob)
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
