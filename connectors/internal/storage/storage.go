// Package storage is what the file formats need of the place that files are in.
// connectors/file has the formats and local disk, and connectors/blob has buckets.
package storage

import (
	"context"
	"io"
	"path/filepath"
	"strings"
)

// Bucket is a place for files other than local disk.
type Bucket interface {
	// Match gives the files that a pattern names, in lexical order, or fails if there
	// are none. Their streams stop waiting when ctx ends.
	Match(ctx context.Context, glob string) ([]File, error)
	Volume
}

// Together is how many files in a bucket are looked at at once, which hides the waits for its server.
const Together = 16

// Choice is embedded in the settings that connectors/file's options change.
type Choice struct {
	Bucket Bucket // nil for local disk
}

func (c *Choice) choose(b Bucket) { c.Bucket = b }

// In gives a read or write option of connectors/file that puts its files in a bucket.
func In[Option ~func(C) error, C interface{ choose(Bucket) }](b Bucket) Option {
	return func(config C) error { config.choose(b); return nil }
}

// File is a file as it was when the run began.
type File struct {
	Path string
	Size int64
	// Version changes with the content of a file in a bucket. On local disk it is zero.
	Version uint64
	Backlog *Backlog // its input's, in a bucket
	// Open gives the bytes from start on, of which those before end are likely to be wanted.
	// It does not wait, and leaves errors to Read.
	Open func(start, end int64) Stream
}

// Remote reports whether each stream of the file starts with a wait for a server.
func (f File) Remote() bool { return f.Version != 0 }

// Stream reads a file, and fails if that has changed.
type Stream interface {
	io.ReadCloser
	// Prefetch says that the stream will soon be read: all of it, or only its start.
	Prefetch(all bool)
	// Rest says that it may be long before the next Read, and that very many streams may be waiting so.
	// It reports whether the stream has kept what it had read ahead.
	Rest() (kept bool, err error)
}

// Hides reports whether a file is left out of a pattern's matches. As in a shell, a
// hidden file matches only a pattern that has its dot, so a sink's unpublished files are not read.
func Hides(glob, path string) bool { return isHidden(path) && !isHidden(glob) }

func isHidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
