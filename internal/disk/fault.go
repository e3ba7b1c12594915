package disk

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync/atomic"
)

// Op is a kind of file operation.
type Op string

// These are all that a Dir or a file sink does, but for locking.
const (
	List    Op = "list"
	Stat    Op = "stat"
	Read    Op = "read"
	Create  Op = "create"
	Write   Op = "write"
	Sync    Op = "sync"
	Rename  Op = "rename"
	SyncDir Op = "sync directory"
	Remove  Op = "remove"
)

// Hook is called ahead of each file operation, from any goroutine. It may be nil. An
// error fails the operation, which is then not done.
type Hook func(op Op, path string) error

// Do does an operation, unless the hook fails it.
func (h Hook) Do(op Op, path string, operation func() error) error {
	if h != nil {
		if err := h(op, path); err != nil {
			return fmt.Errorf("%s %s: %w", op, path, err)
		}
	}
	return operation()
}

// SyncDir makes the names in a directory durable.
func (h Hook) SyncDir(path string) error {
	return h.Do(SyncDir, path, func() error {
		if runtime.GOOS == "windows" {
			return nil // it cannot
		}
		dir, err := os.Open(path)
		if err != nil {
			return err
		}
		return errors.Join(dir.Sync(), dir.Close())
	})
}

// Fault fails one file operation, for a test:
//
//	fault := &disk.Fault{N: n, Err: syscall.ENOSPC}
//	store := &disk.Dir{Path: dir, Before: fault.Before}
type Fault struct {
	N       int64 // which operation, from 1
	Err     error
	Lasting bool // all later ones fail too, as if the process had died

	seen atomic.Int64
}

// Before is a [Hook].
func (f *Fault) Before(Op, string) error {
	if n := f.seen.Add(1); n == f.N || n > f.N && f.Lasting {
		return f.Err
	}
	return nil
}

// Struck reports whether there have been N operations.
func (f *Fault) Struck() bool { return f.seen.Load() >= f.N }
