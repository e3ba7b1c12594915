package publish

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dfgen/dfgen/internal/disk"
)

// Before lets a test make file operations fail.
var Before disk.Hook

// exists gives an error where it cannot tell. To guess could lose a part.
func exists(path string) (bool, error) {
	err := Before.Do(disk.Stat, path, func() error {
		_, err := os.Lstat(path)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

func rename(from, to string) error {
	return Before.Do(disk.Rename, from, func() error { return os.Rename(from, to) })
}

// remove deletes a file, if it is there.
func remove(path string) error {
	if err := Before.Do(disk.Remove, path, func() error { return os.Remove(path) }); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// syncName makes the name of a file durable, with those beside it.
func syncName(path string) error { return Before.SyncDir(filepath.Dir(path)) }
