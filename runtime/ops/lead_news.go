package ops

import (
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
)

// news is how a convoy's splits keep pace with those of other processes. The beacon shows
// twice the draws, plus one if a split is silent.
type news struct {
	beacon *engine.Beacon // nil in a run of one process
	// The beacon guards these.
	shown   uint64
	shownAt time.Time
}

// newsPeriod is short enough that a process which is drawing is heard of within patience.
const newsPeriod = patience / 4

// tellOthers follows each time that a split is asked. Silence is told at once, since a
// silent split may not be asked again.
func (c *Convoy) tellOthers() {
	now := time.Now()
	c.beacon.Show(func() uint64 {
		silent := uint64(min(c.silent.Load(), 1))
		if silent > c.shown&1 || now.Sub(c.shownAt) >= newsPeriod {
			c.shown, c.shownAt = c.draws.Load()<<1|silent, now
		}
		return c.shown
	})
}

// everywhere gives the draws of all the processes, and whether any has a silent split.
func (c *Convoy) everywhere() (draws uint64, silent bool) {
	draws, silent = c.draws.Load(), c.silent.Load() > 0
	for theirs := range c.beacon.Others {
		draws, silent = draws+theirs>>1, silent || theirs&1 == 1
	}
	return draws, silent
}
