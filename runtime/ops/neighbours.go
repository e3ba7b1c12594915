package ops

import (
	"reflect"
	"sync/atomic"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

// Bodies that are small structs, made one after another, share a cache line. Workers that call them at
// once pass that line to and fro for each record, and run several times slower than one worker
// does. The bodies are the user's and cannot be moved, so their workers take turns, a batch each.

const (
	lineBytes = 64
	// A worker waits about longestTurn, which is mostPolls. A turn only saves time, so it then goes ahead without one.
	longestTurn = 20 * time.Microsecond
	mostPolls   = 1 << 15
)

// neighbours is the bodies on one cache line.
type neighbours struct {
	_    margin
	busy atomic.Bool
	_    margin
}

// lastBody is where the body that a source was last given lies.
type lastBody[T any] struct {
	line   uintptr
	split  *split[T]
	reader *bodyReader[T]
	shared *neighbours // once another is on its line
}

// addNextTo adds a split, and has it take turns with the one before if they are neighbours.
func addNextTo[T, B any](s *Source[T], added *split[T], reader *bodyReader[T], body B) {
	s.splits = append(s.splits, added)
	value := reflect.ValueOf(body)
	if s.running || !s.run.MaySpin() || value.Kind() != reflect.Pointer || value.Type().Elem().Size() >= lineBytes {
		return
	}
	last := &s.lastBody
	if line := value.Pointer() / lineBytes; line != last.line || last.split == nil {
		*last = lastBody[T]{line: line, split: added, reader: reader}
		return
	}
	if last.shared == nil {
		last.shared = new(neighbours)
		last.split.fill, last.reader.fill = nil, inTurns(last.shared, last.reader.fill)
	}
	added.fill, reader.fill = nil, inTurns(last.shared, reader.fill)
}

// inTurns gives a fill that waits for a turn, unless its body is so slow that waiting would cost more.
func inTurns[T any](n *neighbours, fill Fill[T]) Fill[T] {
	quick := true
	return func(c *flow.Control, into []T) int {
		if len(into) < timedBatch {
			return fill(c, into)
		}
		taken := quick && n.take()
		start := time.Since(origin)
		signalled := fill(c, into)
		if taken {
			n.busy.Store(false)
		}
		quick = time.Since(origin)-start < longestTurn
		return signalled
	}
}

func (n *neighbours) take() bool {
	for range mostPolls {
		if !n.busy.Load() && n.busy.CompareAndSwap(false, true) {
			return true
		}
	}
	return false
}
