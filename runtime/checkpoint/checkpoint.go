// Package checkpoint says where a durable dataflow keeps its checkpoints.
package checkpoint

import (
	"context"
	"errors"
	"io"

	"github.com/dfgen/dfgen/internal/disk"
)

// ErrTakenOver is in the error of a run whose store a later run has locked.
var ErrTakenOver = errors.New("another run has taken over")

// ErrCommitLater is in the error of a sink's Commit that may succeed once the run's other sinks have committed.
var ErrCommitLater = errors.New("the output needs something that no sink has committed")

// Store is a flat set of named files, such as a directory or a prefix in a
// bucket. It need not check what it holds: files have their own checksums, and
// are never changed once written. Its methods are called concurrently. If it has
// a String method, errors use that to name it.
type Store interface {
	// Lock claims the store for one run. Write and Remove are called only under it,
	// and the store may be locked again after unlock. It is of one of two kinds.
	//
	// A store that can tell when a process has died, as a directory can, ends the
	// claim then, and Lock fails at once while another run has it.
	//
	// One that cannot, such as a bucket, takes the claim over at once and fences off
	// the earlier holders, which may only be paused. Once Lock has returned, List and
	// Read give every Write that they were told had succeeded. No Write or Remove of
	// theirs succeeds or takes effect after that: it fails with ErrTakenOver,
	// even if there was nothing to remove.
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
