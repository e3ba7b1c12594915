// Package publish makes files appear whole or not at all, and numbered parts
// exactly once.
package publish

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dfgen/dfgen/connectors/internal/storage"
	"github.com/dfgen/dfgen/internal/disk"
)

// draft is a storage.Draft on local disk.
type draft struct {
	file      *os.File
	path      string // that it is a draft of
	temporary string
	name      string // empty while it has none
}

// NewDraft starts a file beside path. If a file is there, the draft has its permissions.
func (Disk) NewDraft(path, temporary string) (storage.Draft, error) {
	mode := fs.FileMode(0o666)
	earlier, missing := os.Stat(path)
	if missing == nil {
		mode = earlier.Mode().Perm()
	}
	d := &draft{path: path, temporary: temporary}
	if err := Before.Do(disk.Create, path, func() (err error) {
		if d.file = createNameless(filepath.Dir(path), mode); d.file == nil {
			d.name = temporary
			d.file, err = os.OpenFile(d.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		}
		return err
	}); err != nil {
		return nil, withoutPath("creating a file in "+filepath.Dir(path), err)
	}
	if missing == nil {
		_ = d.file.Chmod(mode) // it only undoes the umask, and some file systems have no permissions
	}
	return d, nil
}

// withoutPath keeps a name that the user never chose out of a message.
func withoutPath(doing string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", doing, inner.Err)
	}
	return err
}

func (d *draft) Write(data []byte) (count int, err error) {
	err = Before.Do(disk.Write, d.path, func() error {
		count, err = d.file.Write(data)
		return err
	})
	return count, withoutPath("write", err)
}

// Seal syncs and closes the draft. It stays hidden.
func (d *draft) Seal() error {
	if err := Before.Do(disk.Sync, d.path, d.file.Sync); err != nil {
		return withoutPath("sync", err)
	}
	if d.name == "" {
		name := d.temporary
		if err := Before.Do(disk.Create, name, func() error { return giveName(d.file, name) }); err != nil {
			return err
		}
		d.name = name
	}
	file := d.file
	d.file = nil
	return withoutPath("close", file.Close())
}

// Publish durably gives a sealed draft a name, in place of any file that has it.
func (d *draft) Publish(_ context.Context, name string) error {
	if err := rename(d.name, name); err != nil {
		return err
	}
	d.name = ""
	return syncName(name)
}

// Discard removes the draft, unless it was published.
func (d *draft) Discard() error {
	if d.file != nil {
		_ = d.file.Close() // its contents are not wanted
	}
	if d.name == "" {
		return nil
	}
	return remove(d.name)
}
