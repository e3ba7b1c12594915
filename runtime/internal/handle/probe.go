package handle

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/dfgen/dfgen/runtime/lattice"
)

// Probe is the state behind a flow.Probe.
type Probe struct {
	mutex     sync.Mutex
	frontiers []lattice.Antichain // one for each sink that it is
	running   int                 // how many of those have not ended
	failure   error
	changed   broadcast
}

// Attach adds a sink and gives its number. The first of a run starts the probe afresh.
func (p *Probe) Attach() int {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.running == 0 {
		p.frontiers, p.failure = nil, nil
	}
	p.running++
	p.frontiers = append(p.frontiers, lattice.Antichain{{}})
	return len(p.frontiers) - 1
}

// Detach says that a sink's run has ended.
func (p *Probe) Detach(outcome error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.running--
	if outcome != nil {
		p.failure = fmt.Errorf("the dataflow has stopped: %w", outcome)
	}
	p.changed.notify()
}

// Publish sets a sink's frontier.
func (p *Probe) Publish(sink int, frontier lattice.Antichain) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.frontiers[sink] = append(p.frontiers[sink][:0], frontier...)
	p.changed.notify()
}

// Complete reports whether no sink can still receive t or earlier.
func (p *Probe) Complete(t lattice.Time) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.complete(t)
}

func (p *Probe) complete(t lattice.Time) bool {
	return len(p.frontiers) > 0 && !slices.ContainsFunc(p.frontiers, func(f lattice.Antichain) bool { return f.LessEq(t) })
}

// Wait returns once t is complete, or can no longer become so.
func (p *Probe) Wait(ctx context.Context, t lattice.Time) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for !p.complete(t) {
		if p.failure != nil {
			return p.failure
		}
		if err := p.changed.wait(ctx, &p.mutex); err != nil {
			return err
		}
	}
	return nil
}
