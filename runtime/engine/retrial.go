package engine

import "time"

// Retrial is what an inspection knows of work that has failed, and is being tried
// again. Nothing changes one that has been published.
type Retrial struct {
	Failures    uint64
	Err         error // the last
	First, Last time.Time

	gap time.Duration // between the last two
}

// After gives the retrial that follows one more failure. r is nil before the first.
func (r *Retrial) After(err error) *Retrial {
	now := time.Now()
	if r == nil {
		return &Retrial{Failures: 1, Err: err, First: now, Last: now}
	}
	return &Retrial{r.Failures + 1, err, r.First, now, now.Sub(r.Last)}
}

// recurring reports whether the present attempt has yet to get much further than the one before.
func (r *Retrial) recurring() bool {
	return r.Failures > 1 && time.Since(r.Last) < 2*r.gap+time.Second
}

// setback is the retrial of a section, and the node that failed last.
type setback struct {
	*Retrial
	section sectionOf
	node    *Node
}

func (c *crew) noteFailure(f fault) {
	var before *Retrial
	section := f.thread.sectionIn(f.block)
	if last := c.setback.Load(); last != nil && last.section == section {
		before = last.Retrial
	}
	c.setback.Store(&setback{before.After(f.err), section, f.thread.node})
}
