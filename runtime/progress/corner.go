package progress

import (
	"math"

	"github.com/dfgen/dfgen/runtime/lattice"
)

// A corner stands for an antichain. Nearly every one is empty, or is a single time
// of at most two coordinates, and then a frontier is a few comparisons of integers.
type corner struct {
	epoch, second uint64
	shape         shape
}

type shape uint64

const (
	empty shape = iota
	single
	intricate // or not known: see the antichain itself
)

func cornerAt(t lattice.Time) corner {
	if t.Shallow() {
		return corner{t.Epoch(), t.Second(), single}
	}
	return corner{shape: intricate}
}

func cornerOf(times lattice.Antichain) corner {
	switch len(times) {
	case 0:
		return corner{}
	case 1:
		return cornerAt(times[0])
	}
	return corner{shape: intricate}
}

// covers reports whether the corner is a single time, at or before t.
func (c *corner) covers(t lattice.Time) bool {
	return c.shape == single && c.epoch <= t.Epoch() && c.second <= t.Second()
}

// is reports whether a single corner is the time t.
func (c *corner) is(t lattice.Time) bool { return lattice.Pair(c.epoch, c.second) == t }

// A term is a [Path], as it acts on corners.
type term struct {
	from          int32 // an index into the tracker's corners
	deep          bool  // it adds to a coordinate after the second
	kept          uint64
	epoch, second uint64
}

func termOf(p Path, from int) term {
	t := term{from: int32(from), deep: !p.Add.Shallow() || p.Keep == 0, epoch: p.Add.Epoch(), second: p.Add.Second()}
	if p.Keep > 1 {
		t.kept = math.MaxUint64
	}
	return t
}

// meet gives the frontier that follows from some terms.
func meet(terms []term, corners []corner) (least corner) {
	for i := range terms {
		p := &terms[i]
		c := &corners[p.from]
		if c.shape == empty {
			continue
		}
		if c.shape == intricate || p.deep {
			return corner{shape: intricate}
		}
		switch epoch, second := c.epoch+p.epoch, c.second&p.kept+p.second; {
		case epoch < p.epoch || second < p.second: // a summary that overflows gives no result
		case least.shape == empty || epoch <= least.epoch && second <= least.second:
			least = corner{epoch, second, single}
		case epoch < least.epoch || second < least.second:
			return corner{shape: intricate}
		}
	}
	return least
}
