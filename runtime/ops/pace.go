package ops

import "time"

const (
	// slowBatch is the longest that a record should wait for its batch to fill.
	slowBatch = time.Millisecond
	// timedBatch is the size from which reading the clock costs next to nothing.
	timedBatch = 16
	// Numbers are cheap to draw and to buffer. While the steps that draw them take
	// under quickStep, they grow to mostStretched records, and so share the cost of a step.
	quickStep     = 4 * time.Microsecond
	mostStretched = 8 << 10
	// leastStretched leaves alone the small batches that a simulation asks for.
	leastStretched = 1 << 10
)

// pace sizes a split's batches by how fast its body and its loop are, so that slow
// records do not wait for one another, and cancelling does not wait for many.
type pace struct {
	batch   int
	timed   bool
	started time.Duration // since origin
}

// origin lets a pace read one clock, where time.Now reads two.
var origin = time.Now()

func (p *pace) start() {
	if p.timed {
		p.started = time.Since(origin)
	}
}

func (p *pace) stop(records, largest int, stretches bool) {
	timed, filled := p.timed, records == p.batch
	p.timed = filled || records >= timedBatch
	if !timed {
		return
	}
	switch took := time.Since(origin) - p.started; {
	case took > slowBatch:
		p.batch = max(int(time.Duration(records)*slowBatch/took/2), 1)
	case filled && stretches && p.batch >= largest && took < quickStep:
		p.batch = min(2*p.batch, max(mostStretched, largest))
	case p.batch > largest && took > 8*quickStep:
		p.batch = max(p.batch/2, largest)
	case filled && p.batch < largest && took < slowBatch/8:
		p.batch = min(4*p.batch, largest)
	}
}
