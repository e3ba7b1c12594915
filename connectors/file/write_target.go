package file

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/dfgen/dfgen/connectors/file/internal/publish"
)

// target is where a run's files go, one after another.
type target interface {
	begin() (io.Writer, error)
	end() error
	// empty reports whether no file was begun.
	empty() bool
	// live reports whether a reader sees bytes as they are written.
	live() bool
	prepare(id uint64) (token []byte, err error)
	commit(token []byte) error
	abort(after uint64) error
	close() error
}

func openTarget(path string, rolls, checkpoints bool) (target, error) {
	info, missing := os.Stat(path)
	standard := map[string]*os.File{"-": os.Stdout, "/dev/stdout": os.Stdout, "/dev/stderr": os.Stderr}[path]
	switch {
	case path == "":
		return nil, errors.New(`the path is empty; standard output is "-"`)
	case standard == nil && (os.IsPathSeparator(path[len(path)-1]) || missing == nil && info.IsDir()):
		return nil, errors.New("that is a directory; name a file in it")
	case standard == nil && (missing != nil || info.Mode().IsRegular()):
		return openDisk(path, rolls, checkpoints)
	case rolls:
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

func (t *streamTarget) begin() (io.Writer, error)      { t.begun = true; return t.file, nil }
func (t *streamTarget) end() error                     { return nil }
func (t *streamTarget) empty() bool                    { return !t.begun }
func (t *streamTarget) live() bool                     { return true }
func (t *streamTarget) prepare(uint64) ([]byte, error) { return nil, nil }
func (t *streamTarget) commit([]byte) error            { return nil }
func (t *streamTarget) abort(uint64) error             { return nil }

func (t *streamTarget) close() error {
	if t.owned {
		return t.file.Close()
	}
	return nil
}

// claimed has the paths that this process is writing. Of two sinks with one path,
// the later would replace the other's records.
var claimed sync.Map

// diskTarget is one file, or with parts, a series.
type diskTarget struct {
	path        string
	parts       *publish.Parts
	checkpoints bool
	draft       *publish.Draft
	begun       bool
}

func openDisk(path string, rolls, checkpoints bool) (target, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return nil, fmt.Errorf("its directory: %w", err)
	}
	t := &diskTarget{path: path, checkpoints: checkpoints}
	if rolls || checkpoints {
		t.parts = publish.NewParts(path, extension(path))
	} else if linked, err := filepath.EvalSymlinks(path); err == nil {
		t.path = linked
	}
	if rolls && !checkpoints {
		if err := t.parts.StartAfresh(); err != nil {
			return nil, err
		}
	}
	if _, taken := claimed.LoadOrStore(t.path, true); taken {
		return nil, errors.New("another sink is writing the same path; merge their streams, or give each a path of its own")
	}
	return t, nil
}

func (t *diskTarget) begin() (_ io.Writer, err error) {
	t.begun = true
	t.draft, err = publish.NewDraft(t.path)
	return t.draft, err
}

func (t *diskTarget) end() error {
	switch err := t.draft.Seal(); {
	case err != nil || t.parts == nil:
		return err
	case t.checkpoints:
		return t.parts.Stage(t.draft)
	}
	return t.parts.Publish(t.draft)
}

func (t *diskTarget) empty() bool { return !t.begun }
func (t *diskTarget) live() bool  { return false }

func (t *diskTarget) prepare(id uint64) ([]byte, error) {
	if t.checkpoints {
		return t.parts.Prepare(id)
	}
	return nil, nil
}

func (t *diskTarget) commit(token []byte) error {
	switch {
	case t.checkpoints && len(token) > 0:
		return t.parts.Commit(token, extension)
	case t.parts != nil || t.draft == nil:
		return nil
	}
	if err := t.draft.Publish(t.path); err != nil {
		return err
	}
	t.draft = nil
	return nil
}

func (t *diskTarget) abort(after uint64) error {
	if !t.checkpoints {
		return errors.New("a run with checkpoints must call Abort before Write")
	}
	return t.parts.Abort(after)
}

func (t *diskTarget) close() (err error) {
	defer claimed.Delete(t.path)
	if t.draft != nil {
		err = t.draft.Discard()
	}
	if t.checkpoints {
		err = errors.Join(err, t.parts.DiscardUnprepared())
	}
	return err
}
