package ops

import (
	"math"

	"github.com/dfgen/dfgen/runtime/keyed"
)

// How an input's splits are shared among workers, which may be in several processes.

// deal gives the number of the worker for a split, modulo their count. Inputs start
// from different workers, so that those with one split spread out.
func (in *Input[T]) deal(split int) int {
	turn := split + in.node.Index()
	switch s := in.source.splits[split]; {
	case s.private:
		first, count := in.source.run.Local()
		return first + turn%count
	case len(in.source.splits) == 1 && (!s.finite || s.named != nil && s.size == 0):
		// It may be reading standard input. Only a named split's size is the same in every process.
		return turn % in.source.run.Leaders()
	}
	return turn
}

// receives reports whether a split that is dealt to a worker is this one's.
func (in *Input[T]) receives(s *split[T], worker int) bool {
	run := in.source.run
	if first, count := run.Local(); worker%run.Workers() < first || worker%run.Workers() >= first+count {
		s.elsewhere.Store(true)
		s.clock.away.Store(true) // its process's beacon speaks for it
	}
	return in.node.Inherits(worker)
}

// keepPrivate says that the split which was just added has this process's own records.
func (s *Source[T]) keepPrivate() { s.splits[len(s.splits)-1].private = true }

// digest sums up the splits that every process must have alike.
func (s *Source[T]) digest() (count int, hash uint64) {
	for _, split := range s.splits {
		if split.private {
			continue
		}
		count, hash = count+1, keyed.Hash(hash, keyed.String(split.label))
		if split.named != nil {
			hash = keyed.Hash(hash, keyed.String(split.named.Name()))
		}
		// The size of any other body may depend on how far this process has read it.
		if _, isSlice := split.reader.(*sliceReader[T]); isSlice || split.named != nil {
			hash = keyed.Hash(hash, uint64(split.size))
		}
	}
	return count, hash
}

// noLeader is the least watermark of no splits.
const noLeader = math.MaxUint64

// slowestHeard gives the least watermark of this process's splits that are not silent.
func (s *Source[T]) slowestHeard() uint64 {
	least := uint64(noLeader)
	for _, split := range s.splits {
		if shown := split.clock.shown.Load(); !split.clock.away.Load() {
			least = min(least, shown)
		}
	}
	return least
}
