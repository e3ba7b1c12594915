package disk

import "sync/atomic"

// Op is a kind of file operation.
type Op string

// These are all that a Dir does, but for locking.
const (
	List    Op = "list"
	Read    Op = "read"
	Create  Op = "create"
	Write   Op = "write"
	Sync    Op = "sync"
	Rename  Op = "rename"
	SyncDir Op = "sync directory"
	Remove  Op = "remove"
)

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

// Before is for [Dir.Before].
func (f *Fault) Before(Op, string) error {
	if n := f.seen.Add(1); n == f.N || n > f.N && f.Lasting {
		return f.Err
	}
	return nil
}

// Struck reports whether there have been N operations.
func (f *Fault) Struck() bool { return f.seen.Load() >= f.N }
