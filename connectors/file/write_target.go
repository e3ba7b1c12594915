package file

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"sync"

	"github.com/dfgen/dfgen/connectors/file/internal/publish"
	"github.com/dfgen/dfgen/connectors/internal/storage"
)

// target is where a run's files go, one after another.
type target interface {
	begin() (io.Writer, error)
	end(ctx context.Context) error
	// largest gives the size at which a file must end, before compression.
	largest() int64
	// empty reports whether no file was begun.
	empty() bool
	// live reports whether a reader sees bytes as they are written.
	live() bool
	prepare(id uint64) (token []byte, err error)
	commit(ctx context.Context, token []byte) error
	abort(ctx context.Context, after uint64) error
	close(ctx context.Context) error
}

func openTarget(ctx context.Context, path string, config writeConfig, checkpoints bool) (target, error) {
	if config.Bucket != nil {
		return openFiles(ctx, config.Bucket, path, config.rolls, checkpoints)
	}
	info, missing := os.Stat(path)
	standard := map[string]*os.File{"-": os.Stdout, "/dev/stdout": os.Stdout, "/dev/stderr": os.Stderr}[path]
	switch {
	case path == "":
		return nil, errors.New(`the path is empty; standard output is "-"`)
	case standard == nil && (os.IsPathSeparator(path[len(path)-1]) || missing == nil && info.IsDir()):
		return nil, errors.New("that is a directory; name a file in it")
	case standard == nil && (missing != nil || info.Mode().IsRegular()):
		return openFiles(ctx, publish.Disk{}, path, config.rolls, checkpoints)
	case config.rolls:
		return nil, errors.New("standard output, a pipe or a device cannot be rolled into parts")
	case standard != nil:
		return &streamTarget{file: standard}, nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	return &streamTarget{file: file, owned: true}, nil
}

// streamTarget is standard output, a pipe or a device. Nothing can be taken back.
type streamTarget struct {
	file         *os.File
	owned, begun bool
}

func (t *streamTarget) begin() (io.Writer, error)            { t.begun = true; return t.file, nil }
func (t *streamTarget) largest() int64                       { return math.MaxInt64 }
func (t *streamTarget) end(context.Context) error            { return nil }
func (t *streamTarget) empty() bool                          { return !t.begun }
func (t *streamTarget) live() bool                           { return true }
func (t *streamTarget) prepare(uint64) ([]byte, error)       { return nil, nil }
func (t *streamTarget) commit(context.Context, []byte) error { return nil }
func (t *streamTarget) abort(context.Context, uint64) error  { return nil }

func (t *streamTarget) close(context.Context) error {
	if t.owned {
		return t.file.Close()
	}
	return nil
}

// claimed has the places that this process is writing. Of two sinks with one path,
// the later would replace the other's records.
var claimed sync.Map

type place struct {
	volume storage.Volume
	path   string
}

// fileTarget is one file, or with parts, a series.
type fileTarget struct {
	place
	parts       *publish.Parts
	checkpoints bool
	draft       storage.Draft
	begun       bool
}

func openFiles(ctx context.Context, volume storage.Volume, path string, rolls, checkpoints bool) (target, error) {
	path, err := volume.Resolve(ctx, path)
	if err != nil {
		return nil, err
	}
	t := &fileTarget{place: place{volume, path}, checkpoints: checkpoints}
	if rolls || checkpoints {
		t.parts = publish.NewParts(volume, path, extension)
	} else if _, local := volume.(publish.Disk); local {
		if linked, err := filepath.EvalSymlinks(path); err == nil {
			t.path = linked
		}
	}
	if rolls && !checkpoints {
		if err := t.parts.StartAfresh(ctx); err != nil {
			return nil, err
		}
	}
	if _, taken := claimed.LoadOrStore(t.place, true); taken {
		return nil, errors.New("another sink is writing the same path; merge their streams, or give each a path of its own")
	}
	return t, nil
}

func (t *fileTarget) begin() (_ io.Writer, err error) {
	if t.begun = true; t.parts != nil {
		t.draft, err = t.parts.NewDraft()
	} else {
		t.draft, err = publish.NewDraft(t.volume, t.path)
	}
	return t.draft, err
}

func (t *fileTarget) end(ctx context.Context) error {
	switch err := t.draft.Seal(); {
	case err != nil || t.parts == nil:
		return err
	case t.checkpoints:
		return t.parts.Stage(ctx, t.draft)
	}
	return t.parts.Publish(ctx, t.draft)
}

func (t *fileTarget) largest() int64 {
	if t.checkpoints {
		return t.volume.LargestMove() / 5 * 4 // which leaves room for the last record, or row group
	}
	return math.MaxInt64
}

func (t *fileTarget) empty() bool { return !t.begun }
func (t *fileTarget) live() bool  { return false }

func (t *fileTarget) prepare(id uint64) ([]byte, error) {
	if t.checkpoints {
		return t.parts.Prepare(id)
	}
	return nil, nil
}

func (t *fileTarget) commit(ctx context.Context, token []byte) error {
	switch {
	case t.checkpoints && len(token) > 0:
		return t.parts.Commit(ctx, token)
	case t.parts != nil || t.draft == nil:
		return nil
	}
	if err := t.draft.Publish(ctx, t.path); err != nil {
		return err
	}
	t.draft = nil
	return nil
}

func (t *fileTarget) abort(ctx context.Context, after uint64) error {
	if !t.checkpoints {
		return errors.New("a run with checkpoints must call Abort before Write")
	}
	return t.parts.Abort(ctx, after)
}

func (t *fileTarget) close(ctx context.Context) (err error) {
	defer claimed.Delete(t.place)
	if t.draft != nil {
		err = t.draft.Discard()
	}
	if t.checkpoints {
		err = errors.Join(err, t.parts.Close(ctx))
	}
	return err
}
