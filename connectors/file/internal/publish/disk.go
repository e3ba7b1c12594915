package publish

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/dfgen/dfgen/internal/disk"
)

// Before lets a test make file operations fail.
var Before disk.Hook

// Disk is local disk as a storage.Volume, which says what its methods do.
type Disk struct{}

// Resolve gives an absolute path.
func (Disk) Resolve(_ context.Context, path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return "", fmt.Errorf("its directory: %w", err)
	}
	return path, nil
}

// LargestMove has no limit.
func (Disk) LargestMove() int64 { return math.MaxInt64 }

// List finds nothing in a directory that is not there.
func (Disk) List(_ context.Context, prefix string) (paths []string, err error) {
	dir, start := filepath.Split(prefix)
	err = Before.Do(disk.List, dir, func() error {
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), start) {
				paths = append(paths, dir+entry.Name())
			}
		}
		return err
	})
	return paths, unlessMissing(err)
}

// Exists does not follow a link.
func (Disk) Exists(_ context.Context, path string) (bool, error) {
	err := Before.Do(disk.Stat, path, func() error {
		_, err := os.Lstat(path)
		return err
	})
	return err == nil, unlessMissing(err)
}

// Read gives a file's content.
func (Disk) Read(_ context.Context, path string) (data []byte, err error) {
	err = Before.Do(disk.Read, path, func() error {
		data, err = os.ReadFile(path)
		return err
	})
	return data, err
}

// Write does not sync, so a crash may leave the file empty.
func (Disk) Write(_ context.Context, path string, data []byte) error {
	return Before.Do(disk.Create, path, func() error { return os.WriteFile(path, data, 0o666) })
}

// Move is atomic.
func (d Disk) Move(ctx context.Context, from, to string) error {
	taken, err := d.Exists(ctx, to)
	if err != nil {
		return err
	} else if !taken {
		return rename(from, to)
	}
	// In this order, a move that another process makes meanwhile is not taken for a clash.
	if remains, err := d.Exists(ctx, from); err != nil {
		return err
	} else if remains {
		return fs.ErrExist
	}
	return fs.ErrNotExist
}

// Remove deletes a file, if it is there.
func (Disk) Remove(_ context.Context, path string) error { return remove(path) }

// Sync syncs a file's directory.
func (Disk) Sync(path string) error { return syncName(path) }

func rename(from, to string) error {
	return Before.Do(disk.Rename, from, func() error { return os.Rename(from, to) })
}

func remove(path string) error {
	return unlessMissing(Before.Do(disk.Remove, path, func() error { return os.Remove(path) }))
}

// syncName makes the name of a file durable, with those beside it.
func syncName(path string) error { return Before.SyncDir(filepath.Dir(path)) }

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
