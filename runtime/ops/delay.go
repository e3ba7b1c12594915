package ops

import (
	"fmt"

	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/internal/handle"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Delay moves a time to a later epoch.
func Delay[N Integer](at lattice.Time, epoch N) (lattice.Time, error) {
	if epoch < 0 || uint64(epoch) < at.Epoch() {
		return at, fmt.Errorf("time cannot go back from epoch %d to %d", at.Epoch(), epoch)
	}
	return at.WithEpoch(uint64(epoch)), nil
}

// DelayUntil moves a time to the epoch of a later instant.
func DelayUntil(at lattice.Time, epoch uint64) (lattice.Time, error) {
	if epoch < at.Epoch() {
		return at, goingBack{at.Epoch(), epoch}
	}
	return at.WithEpoch(epoch), nil
}

// goingBack is a type of its own so that DelayUntil inlines.
type goingBack struct{ from, to uint64 }

func (g goingBack) Error() string {
	return fmt.Sprintf("time cannot go back from %v to %v", lattice.Wall(g.from), lattice.Wall(g.to))
}

// DelayTo moves a time to a later one. Rounds that the new time leaves out are kept.
func DelayTo(at lattice.Time, depth int, t flow.Time) (lattice.Time, error) {
	to := lattice.Scoped(t).Time().Join(at.Suffix(t.Len()))
	return to, handle.CheckAdvance(at, to, depth)
}
