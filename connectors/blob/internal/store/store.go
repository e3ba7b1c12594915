// Package store is a checkpoint.Store in a bucket, which the latest Lock holds.
//
// Each file's content is an object with a key of its own, and counts only while the
// newest index names it. Every change, Lock too, creates the next index on condition
// that there is none of that number, so of two holders only one can go on from any
// state. Old indexes are deleted, which lets a holder that was paused create one of
// them again. That changes nothing, because it is not the newest, and the holder
// finds out because it lists the indexes before it reports success.
package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"gocloud.dev/blob"

	"github.com/dfgen/dfgen/connectors/blob/internal/remote"
)

// Store is the store in one folder.
type Store struct {
	folder folder
	busy   atomic.Bool // from the start of Lock to unlock
	claim  atomic.Pointer[claim]
}

// New makes no request.
func New(bucket *blob.Bucket, name string) *Store {
	if name = strings.Trim(name, "/"); name != "" {
		name += "/"
	}
	return &Store{folder: folder{remote.New(bucket), name}}
}

func (s *Store) String() string {
	return fmt.Sprintf("the bucket's folder %q", remote.Redact(s.folder.prefix))
}

var errUnlocked = errors.New("the store is not locked")

// Lock takes the store over, and deletes what earlier holders left half done.
func (s *Store) Lock(ctx context.Context) (unlock func() error, err error) {
	if name := s.folder.prefix; name != "" && !remote.IsPlain(strings.TrimSuffix(name, "/")) {
		return nil, errors.New(`give the folder within the bucket, such as "state/totals"`)
	}
	// Write could not tell two holders of one value apart.
	if s.busy.Swap(true) {
		return nil, errors.New("another run is using this store; give each run a value of its own")
	}
	c, err := takeOver(ctx, s.folder)
	if err != nil {
		s.busy.Store(false)
		return nil, err
	}
	s.claim.Store(c)
	return func() error {
		if s.claim.CompareAndSwap(c, nil) {
			c.release(ctx)
			s.busy.Store(false)
		}
		return nil
	}, nil
}

func (s *Store) index(ctx context.Context) (index, error) {
	if c := s.claim.Load(); c != nil {
		return *c.head.Load(), nil
	}
	return s.folder.newest(ctx)
}

// List gives the names of the files.
func (s *Store) List(ctx context.Context) ([]string, error) {
	x, err := s.index(ctx)
	return slices.Collect(maps.Keys(x.Files)), err
}

// Read gives a file's content.
func (s *Store) Read(ctx context.Context, name string) ([]byte, error) {
	for gone := ""; ; {
		x, err := s.index(ctx)
		if err != nil {
			return nil, err
		}
		f, ok := x.Files[name]
		if !ok || f.Object == gone {
			return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
		}
		data, err := s.folder.Get(ctx, s.folder.prefix+f.Object, f.Size)
		if !errors.Is(err, fs.ErrNotExist) {
			return data, err
		}
		if c := s.claim.Load(); c != nil {
			if err := c.check(ctx); err != nil {
				return nil, err
			}
		}
		gone = f.Object // the file may have been replaced
	}
}

// Write makes or replaces a file.
func (s *Store) Write(ctx context.Context, name string, content io.Reader) error {
	c := s.claim.Load()
	if c == nil {
		return errUnlocked
	}
	var data bytes.Buffer
	size, err := io.Copy(&data, content)
	if err != nil {
		return err
	}
	f := file{numbered(filePrefix, c.holder.Since) + "-" + rand.Text() + "-" + name, size}
	if err := s.folder.Put(ctx, s.folder.prefix+f.Object, bytes.NewReader(data.Bytes()), nil); err != nil {
		return err
	}
	return c.set(ctx, name, f)
}

// Remove deletes a file, if it is there.
func (s *Store) Remove(ctx context.Context, name string) error {
	c := s.claim.Load()
	if c == nil {
		return errUnlocked
	}
	return c.set(ctx, name, file{})
}
