// Package disk is the store behind checkpoint.Dir. It stands apart so that tests
// anywhere in the module can make its file operations fail.
package disk

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

const (
	lockName = "dfgen.lock"
	// PartialSuffix ends the name of a file while it is written.
	PartialSuffix = ".dfgen-partial"
)

// Dir is a checkpoint.Store in a directory.
type Dir struct {
	Path   string
	Before Hook
}

func (d *Dir) String() string { return d.Path }

// Lock makes the directory, locks it, and clears what a crash left half written.
func (d *Dir) Lock(ctx context.Context) (unlock func() error, err error) {
	if err := d.make(d.Path); err != nil {
		return nil, err
	}
	// The file stays: removing it would let two processes lock different files.
	lock := flock.New(filepath.Join(d.Path, lockName))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, errors.New("another run is using the directory; stop it, or give this run a directory of its own")
	}
	if err := d.recover(ctx); err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return lock.Unlock, nil
}

// make is os.MkdirAll, but durable.
func (d *Dir) make(path string) error {
	parent := filepath.Dir(filepath.Clean(path))
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || parent == path {
		return err
	}
	if err := d.make(parent); err != nil {
		return err
	}
	if err := d.Before.Do(Create, path, func() error { return os.MkdirAll(path, 0o700) }); err != nil {
		return err
	}
	return d.Before.SyncDir(parent)
}

func (d *Dir) recover(ctx context.Context) error {
	names, err := d.List(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		if strings.HasSuffix(name, PartialSuffix) {
			if err := d.Remove(ctx, name); err != nil {
				return err
			}
		}
	}
	// The last run may have died before it synced a file that this one will rely on.
	return d.Before.SyncDir(d.Path)
}

// List gives the names in the directory.
func (d *Dir) List(context.Context) (names []string, err error) {
	err = d.Before.Do(List, d.Path, func() error {
		entries, err := os.ReadDir(d.Path)
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return err
	})
	return names, err
}

// Read gives a file's content.
func (d *Dir) Read(ctx context.Context, name string) (data []byte, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	path := filepath.Join(d.Path, name)
	err = d.Before.Do(Read, path, func() error {
		data, err = os.ReadFile(path)
		return err
	})
	return data, err
}

// Write publishes a file atomically, with one sync of it and one of the directory.
func (d *Dir) Write(ctx context.Context, name string, content io.Reader) error {
	path := filepath.Join(d.Path, name)
	partial := path + PartialSuffix
	err := d.writeSynced(ctx, partial, content)
	if err == nil {
		err = d.Before.Do(Rename, partial, func() error { return atomic.ReplaceFile(partial, path) })
	}
	if err != nil {
		_ = d.Remove(ctx, name+PartialSuffix) // or else the next Lock does
		return err
	}
	return d.Before.SyncDir(d.Path)
}

func (d *Dir) writeSynced(ctx context.Context, path string, content io.Reader) error {
	var f *os.File
	if err := d.Before.Do(Create, path, func() (err error) {
		f, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		return err
	}); err != nil {
		return err
	}
	_, err := io.Copy(writer{ctx, d, f}, content)
	if err == nil {
		err = d.Before.Do(Sync, path, f.Sync)
	}
	return errors.Join(err, f.Close())
}

type writer struct {
	ctx  context.Context
	dir  *Dir
	file *os.File
}

func (w writer) Write(data []byte) (n int, err error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	err = w.dir.Before.Do(Write, w.file.Name(), func() error {
		n, err = w.file.Write(data)
		return err
	})
	return n, err
}

// Remove deletes a file, if it is there.
func (d *Dir) Remove(_ context.Context, name string) error {
	path := filepath.Join(d.Path, name)
	if err := d.Before.Do(Remove, path, func() error { return os.Remove(path) }); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
