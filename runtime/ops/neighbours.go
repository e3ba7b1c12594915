package ops

import (
	"reflect"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/dfgen/dfgen/runtime/flow"
)

// Bodies that are small structs, made one after another, share a cache line. Workers that call them at
// once pass that line to and fro for each record, and run several times slower than one worker
// does. The bodies are the user's and cannot be moved, so their workers take turns, a batch each.

const (
	lineBytes = 64
	// longestTurn is about the time of mostPolls. A turn only saves time, so a worker then goes ahead without one.
	longestTurn = 20 * time.Microsecond
	mostPolls   = 1 << 15
)

// neighbours is some bodies that each share a cache line with the next.
type neighbours struct {
	_    margin
	busy atomic.Bool
	_    margin
}

// smallBody is a body that may have neighbours.
type smallBody[T any] struct {
	memory []byte
	split  *split[T]
	reader *bodyReader[T]
	among  *neighbours
}

// addNextTo adds a split, and has it take turns with the one before if they are neighbours.
func addNextTo[T, B any](s *Source[T], added *split[T], reader *bodyReader[T], body B) {
	s.splits = append(s.splits, added)
	value := reflect.ValueOf(body)
	if s.running || !s.run.MaySpin() || value.Kind() != reflect.Pointer || value.IsNil() {
		return
	}
	size := value.Type().Elem().Size()
	if size == 0 || size >= lineBytes {
		return
	}
	last := s.lastBody
	s.lastBody = smallBody[T]{memory: unsafe.Slice((*byte)(value.UnsafePointer()), size), split: added, reader: reader}
	if last.memory == nil || lineOf(&last.memory[len(last.memory)-1]) != lineOf(&s.lastBody.memory[0]) {
		return
	}
	if last.among == nil {
		last.join(new(neighbours))
	}
	s.lastBody.join(last.among)
}

func lineOf(b *byte) uintptr { return uintptr(unsafe.Pointer(b)) / lineBytes }

// join has the body fill its batches in turn, while it changes its own memory and is quick enough to wait for.
func (b *smallBody[T]) join(n *neighbours) {
	fill, memory := b.reader.fill, b.memory
	pays, before := true, uint64(0)
	b.among, b.split.fill = n, nil
	b.reader.fill = func(c *flow.Control, into []T) int {
		if len(into) < timedBatch {
			return fill(c, into)
		}
		taken := pays && n.take()
		start := time.Since(origin)
		signalled := fill(c, into)
		after := fingerprint(memory)
		if taken {
			n.busy.Store(false)
		}
		pays, before = after != before && time.Since(origin)-start < longestTurn, after
		return signalled
	}
}

// fingerprint is only a hint, so it does no harm if another goroutine is writing there.
//
//go:norace
//go:noinline
func fingerprint(memory []byte) (sum uint64) {
	for _, b := range memory {
		sum = sum*33 + uint64(b)
	}
	return sum
}

func (n *neighbours) take() bool {
	for range mostPolls {
		if !n.busy.Load() && n.busy.CompareAndSwap(false, true) {
			return true
		}
	}
	return false
}
