package storage

import (
	"context"
	"io"
)

// Volume is where a sink's files go. Values for the same place are equal.
type Volume interface {
	// Resolve checks that a file could be written at path. It gives the name that other methods take.
	Resolve(ctx context.Context, path string) (string, error)
	// NewDraft starts a file that is meant for path. If it needs a name meanwhile, that is temporary.
	NewDraft(path, temporary string) (Draft, error)
	// LargestMove gives the size of the largest file that Move takes.
	LargestMove() int64

	// List gives the files in one folder whose paths start with prefix.
	List(ctx context.Context, prefix string) ([]string, error)
	// Exists gives an error where it cannot tell. To guess could lose a part.
	Exists(ctx context.Context, path string) (bool, error)
	// Read gives all of a small file, and Write makes one.
	Read(ctx context.Context, path string) ([]byte, error)
	Write(ctx context.Context, path string, data []byte) error
	// Move renames a file. It fails with fs.ErrNotExist if there is none, and with
	// fs.ErrExist if another has the new name. A crash may leave it with both names,
	// and two processes may make the same move at once.
	Move(ctx context.Context, from, to string) error
	// Remove deletes a file, if it is there.
	Remove(ctx context.Context, path string) error
	// Sync makes the names in a file's folder durable.
	Sync(path string) error
}

// Draft is a file that readers cannot see yet.
type Draft interface {
	io.Writer
	// Seal ends the writing.
	Seal() error
	// Publish durably gives a sealed draft a name, in place of any file that has it.
	Publish(ctx context.Context, path string) error
	// Discard removes the draft, unless it was published.
	Discard() error
}
