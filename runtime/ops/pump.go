package ops

import (
	"context"

	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/internal/handle"
)

// pump calls a body that may block, and writes what it gives to a relay.
type pump[T any] struct {
	source *Source[T]
	next   func(context.Context, *flow.Control) T
	close  func() error
	woken  chan struct{} // by a body that called Wait
	relay  relay[T]
}

// start is given the split's control, which the body's begins as.
func (p *pump[T]) start(from *handle.Control) {
	run, site := p.source.run, p.source.site
	p.woken = make(chan struct{}, 1)
	c := &handle.Control{Depth: from.Depth, At: from.At, Wake: func() { nudge(p.woken) }}
	run.Go(site, func() {
		if err := p.run(run.Context(), c); err != nil {
			run.Fail(site, err)
		}
	})
}

func (p *pump[T]) run(ctx context.Context, c *handle.Control) error {
	r, paced := &p.relay, p.source.Ahead > 0
	for inEpoch := uint64(0); ; c.Signal = 0 {
		slot, err := r.reserve(ctx)
		if err != nil {
			return err
		}
		r.records[slot] = p.next(ctx, handle.Cast[flow.Control](c))
		if err := ctx.Err(); err != nil {
			return err // even if the body stopped: the input was cut short
		}
		if c.Signal&handle.Failed != 0 {
			return c.Err
		}
		if r.signals[slot] = c.Signal; r.cursors != nil {
			if r.cursors[slot], err = r.cursor.append(r.cursors[slot][:0]); err != nil {
				return err
			}
		}
		if c.Signal == 0 && !paced {
			r.publish()
		} else if err := p.obey(ctx, c, slot, &inEpoch); err != nil || c.Signal&handle.Stopped != 0 {
			return err
		}
	}
}

// obey publishes a call that needs more than that.
func (p *pump[T]) obey(ctx context.Context, c *handle.Control, slot int, inEpoch *uint64) error {
	r, stopped, advanced := &p.relay, c.Signal&handle.Stopped != 0, c.Signal&handle.Advanced != 0
	if c.Signal&(handle.Advanced|handle.Rejected|handle.CaughtUp) != 0 {
		r.remark(slot, c)
	}
	if stopped && p.close != nil {
		if err := p.close(); err != nil {
			return err
		}
	}
	if r.publish(); stopped {
		return nil
	}
	if advanced {
		*inEpoch = 0
	}
	if c.HasRecord() {
		*inEpoch++
	}
	// An input that may pause must not read on past the start of an epoch.
	if every := p.source.Every; p.source.Ahead > 0 && (advanced || every > 0 && *inEpoch%every == 0) {
		if err := r.awaitDemand(ctx); err != nil {
			return err
		}
	}
	if c.Signal&handle.Starved != 0 {
		receive(ctx, p.woken)
	}
	if c.Signal&handle.Idled != 0 {
		return sleep(ctx, c.Pause)
	}
	return ctx.Err()
}
