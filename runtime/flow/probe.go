package flow

import (
	"context"

	"github.com/dfgen/dfgen/runtime/internal/handle"
)

// Probe is a sink that keeps no records and tells how far its stream has got.
// The zero value is ready. Given to several sinks, it waits for them all. It
// starts afresh when a later run begins.
type Probe struct {
	state handle.Probe
}

// Wait returns once t is complete: no record at or before it can still reach
// the probe. It fails if ctx ends or the run fails first.
func (p *Probe) Wait(ctx context.Context, t Time) error { return p.state.Wait(ctx, t.coords()) }

// Complete reports whether Wait would return nil at once.
func (p *Probe) Complete(t Time) bool { return p.state.Complete(t.coords()) }
