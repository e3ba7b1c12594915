// Package checkpoint says where a durable dataflow keeps its checkpoints.
package checkpoint

import (
	"context"
	"io"

	"github.com/dfgen/dfgen/internal/disk"
)

// Store is a flat set of named files, such as a directory or a prefix in a
// bucket. It need not check what it holds: files have their own checksums, and
// are never changed once written. Its methods are called concurrently. If it has
// a String method, errors use that to name it.
type Store interface {
	// Lock claims the store for one run, or fails at once if another has it. The
	// claim must end when the process dies. Write and Remove are called only under it.
	Lock(ctx context.Context) (unlock func() error, err error)

	// List gives the name of every file, in any order.
	List(ctx context.Context) ([]string, error)

	// Read gives all of a file, in memory that the caller may keep. If there is no
	// such file, the error is fs.ErrNotExist.
	Read(ctx context.Context, name string) ([]byte, error)

	// Write makes or replaces a file, and returns once that would survive a power
	// cut. After an error or a crash, the file is either whole or as it was.
	Write(ctx context.Context, name string, content io.Reader) error

	// Remove deletes a file, if it is there. A crash may bring it back.
	Remove(ctx context.Context, name string) error
}

// Dir gives the store in a directory on local disk, which is made when a run
// first needs it. Files that are not the store's own are left alone.
func Dir(path string) Store { return &disk.Dir{Path: path} }
