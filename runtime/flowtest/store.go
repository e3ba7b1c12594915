package flowtest

import (
	"context"
	"io"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/dfgen/dfgen/runtime/checkpoint"
)

// bucket is storage that simulated processes share. The network's mutex guards it.
type bucket struct {
	files  map[string][]byte
	holder *member
}

// store is one process's way to a bucket. Its lock takes over, and fences the last holder.
type store struct {
	*bucket
	from *member
}

func (s store) reach(do func() error) error {
	n := s.from.net
	n.mutex.Lock()
	defer n.mutex.Unlock()
	for time.Now().Before(s.from.thawed) && !s.from.dead {
		n.wait(context.Background(), s.from.thawed)
	}
	if s.from.dead {
		return errKilled
	}
	return do()
}

func (s store) change(do func()) error {
	return s.reach(func() error {
		if s.holder != s.from {
			return checkpoint.ErrTakenOver
		}
		do()
		return nil
	})
}

func (s store) Lock(context.Context) (func() error, error) {
	return func() error { return nil }, s.reach(func() error {
		s.holder = s.from
		return nil
	})
}

func (s store) List(context.Context) (names []string, err error) {
	err = s.reach(func() error {
		names = slices.Sorted(maps.Keys(s.files))
		return nil
	})
	return names, err
}

func (s store) Read(_ context.Context, name string) (content []byte, err error) {
	err = s.reach(func() error {
		if content = slices.Clone(s.files[name]); content == nil {
			return fs.ErrNotExist
		}
		return nil
	})
	return content, err
}

func (s store) Write(_ context.Context, name string, from io.Reader) error {
	content, err := io.ReadAll(from)
	if err != nil {
		return err
	}
	return s.change(func() { s.files[name] = content })
}

func (s store) Remove(_ context.Context, name string) error {
	return s.change(func() { delete(s.files, name) })
}
