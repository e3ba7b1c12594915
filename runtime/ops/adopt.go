package ops

import (
	"io"
	"reflect"

	"github.com/dfgen/dfgen/runtime/engine"
)

// adopted is a user's value that a run will close.
type adopted struct {
	lock  engine.Lock
	first bool         // no earlier operator has the value
	close func() error // nil if there is nothing to do; only the first call counts
}

// adopt has a value closed once, however the run ends. Operators that were given
// values of one identity, unless that is nil, share the lock and the closing.
func adopt[V any](run *engine.Run, site string, value V, identity any) adopted {
	a := adopted{lock: make(engine.Lock, 1), first: true}
	if identity != nil {
		a.lock, a.first = run.Claim(identity)
	}
	if a.first {
		a.close = closeOnce(value)
	}
	if a.close != nil {
		run.OnEnd(site, func(error) error { return a.close() })
	}
	return a
}

// closeOnce gives nil for a value that has no Close.
func closeOnce[V any](value V) func() error {
	var closeValue func() error
	switch closer := any(value).(type) {
	case io.Closer:
		closeValue = closer.Close
	case interface{ Close() }:
		closeValue = func() error { closer.Close(); return nil }
	default:
		return nil
	}
	closed := false
	return func() error {
		if closed {
			return nil
		}
		closed = true
		return closeValue()
	}
}

// adoptBody is adopt for bodies, which may be equal and still be separate splits.
func adoptBody[B any](run *engine.Run, site string, body B) adopted {
	if v := reflect.ValueOf(body); v.Kind() == reflect.Pointer && v.Type().Elem().Size() > 0 {
		return adopt(run, site, body, body)
	}
	return adopt(run, site, body, nil)
}

// identityOf gives something that is equal for two copies of one sink, or nil.
func identityOf[T any](writer Writer[T]) any {
	switch v := reflect.ValueOf(writer); {
	case v.Kind() == reflect.Map:
		return reference{v.UnsafePointer(), v.Type()}
	case v.Comparable():
		return writer
	}
	return nil
}

// sinkText is the identity of a function that is a sink.
type sinkText string

// SinkLock gives the lock of the blocking sinks that are written alike.
func SinkLock(run *engine.Run, text string) engine.Lock {
	lock, _ := run.Claim(sinkText(text))
	return lock
}
