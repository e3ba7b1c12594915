// Package file connects dataflows to files.
package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/dfgen/dfgen/connectors/internal/storage"
)

// match lists the files that a pattern names, in lexical order. A path that
// exists stands for itself, whatever characters it has.
func match(glob string) ([]string, error) {
	_, missing := os.Lstat(glob)
	if missing == nil {
		return []string{glob}, nil
	}
	paths, err := filepath.Glob(glob)
	paths = slices.DeleteFunc(paths, func(path string) bool { return storage.Hides(glob, path) })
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

// openEach opens the files that a pattern names, on local disk or in a bucket.
func openEach[F any](ctx context.Context, in storage.Choice, glob string, local func(path string) (F, error), remote func(storage.File) (F, error)) ([]F, error) {
	if in.Bucket != nil {
		files, err := in.Bucket.Match(ctx, glob)
		if err != nil {
			return nil, err
		}
		return mapAll(ctx, files, storage.Together, remote)
	}
	paths, err := match(glob)
	if err != nil {
		return nil, err
	}
	return mapAll(ctx, paths, 1, local)
}

// mapAll calls f on so many items at once, and gives the error of the first that has one.
func mapAll[A, B any](ctx context.Context, items []A, limit int, f func(A) (B, error)) ([]B, error) {
	results, failures := make([]B, len(items)), make([]error, len(items))
	calls, going := errgroup.WithContext(ctx)
	calls.SetLimit(limit)
	for i := 0; i < len(items) && going.Err() == nil; i++ {
		if limit == 1 { // with no goroutine, which would cost as much as looking at a local file
			if results[i], failures[i] = f(items[i]); failures[i] != nil {
				break
			}
			continue
		}
		calls.Go(func() error {
			results[i], failures[i] = f(items[i])
			return failures[i]
		})
	}
	_ = calls.Wait() // failures has its error
	return results, cmp.Or(cmp.Or(failures...), ctx.Err())
}
