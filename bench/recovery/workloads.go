package main

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/dfgen/dfgen/bench/internal/paired"
	"github.com/dfgen/dfgen/bench/internal/workload"
	"github.com/dfgen/dfgen/runtime/flow"
)

const (
	perEpoch   = 100_000
	hotRecords = 500_000_000
)

// span is an input body that counts in steps.
type span struct {
	next, step, end uint64
	_               [104]byte // two spans must not share a cache line
}

func (s *span) Next(c *flow.Control) uint64 {
	if s.next >= s.end {
		c.Stop()
	}
	s.next += s.step
	return s.next - s.step
}

// summing deals the numbers below a bound to the workers in turn.
func summing(below uint64, dataflow func([]*span, func(uint64)) *flow.Dataflow, options func() []flow.Option) paired.Work {
	return func(workers int) (paired.Trial, func() error) {
		return func() (took time.Duration, checksum uint64, err error) {
			spans := make([]*span, workers)
			for i := range spans {
				spans[i] = &span{next: uint64(i), step: uint64(workers), end: below}
			}
			all := []flow.Option{flow.Workers(workers)}
			if options != nil {
				all = append(all, options()...)
			}
			runtime.GC()
			start := time.Now()
			err = dataflow(spans, func(term uint64) { checksum += term }).Run(context.Background(), all...)
			return time.Since(start), checksum, err
		}, func() error { return nil }
	}
}

func hotKey(i uint64) uint64 {
	if i < workload.LargeKeys {
		return i
	}
	return workload.Mix(i) % (workload.LargeKeys / 100) * 100
}

const (
	rollbackSections = 2000
	keysWritten      = 100
)

// loader gives every key in its first epoch, and a few of them in each later one.
type loader struct{ keys, given uint64 }

func (l *loader) Next(c *flow.Control) uint64 {
	if l.given++; l.given <= l.keys {
		return l.given - 1
	}
	later := l.given - l.keys - 1
	if later == rollbackSections*keysWritten {
		c.Stop()
	}
	c.Advance(1 + later/keysWritten)
	return workload.Mix(later) % l.keys
}

// timeRollback gives the time that a section takes which is rolled back once, over so many keys.
func timeRollback(keys uint64, workers int) (time.Duration, error) {
	var failed atomic.Uint64
	check := func(at flow.Time, written int64) (int64, error) {
		if failed.Swap(at.Epoch()) != at.Epoch() {
			return 0, flow.Stabilize(errors.New("first attempt"))
		}
		return written, nil
	}
	var first, last time.Time
	done := func(at flow.Time, _ int64) {
		if last = time.Now(); at.Epoch() == 0 {
			first = last
		}
	}
	err := rollbacks(&loader{keys: keys}, check, done).Run(context.Background(), flow.Workers(workers))
	return last.Sub(first) / rollbackSections, err
}
