package ops

import "time"

const (
	// slowBatch is the longest that a record should wait for its batch to fill.
	slowBatch = time.Millisecond
	// timedBatch is the size from which reading the clock costs next to nothing.
	timedBatch = 16
)

// pace sizes a split's batches by how fast its body and its loop are, so that slow
// records do not wait for one another, and cancelling does not wait for many.
type pace struct {
	batch   int
	timed   bool
	started time.Time
}

func (p *pace) start() {
	if p.timed {
		p.started = time.Now()
	}
}

func (p *pace) stop(records, largest int) {
	timed, filled := p.timed, records == p.batch
	p.timed = filled || records >= timedBatch
	if !timed {
		return
	}
	switch took := time.Since(p.started); {
	case took > slowBatch:
		p.batch = max(int(time.Duration(records)*slowBatch/took/2), 1)
	case filled && took < slowBatch/8:
		p.batch = min(4*p.batch, largest)
	}
}
