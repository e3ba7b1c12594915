package publish

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

// Abort begins a run from a checkpoint, and removes what it can of earlier ones.
// It refuses if output of a later checkpoint is published.
func (p *Parts) Abort(ctx context.Context, after uint64) error {
	found, err := p.listHidden(ctx)
	if err != nil {
		return err
	}
	if p.mark = found.mark; found.mark != nil {
		if found.mark.checkpoint > after {
			return repeats(after, fmt.Sprintf("output of checkpoint %d", found.mark.checkpoint), p.pattern()+" and "+p.markPath(*found.mark))
		}
		p.last = max(p.last, found.mark.last)
	}
	if newest, err := p.newestVisible(ctx); err != nil {
		return err
	} else if newest > p.last {
		return repeats(after, p.visible(newest), p.pattern())
	}
	p.run, p.safe, p.prepared, p.published = run{after, rand.Uint64() | 1}, after, p.last, p.last
	// A run from the same checkpoint may be the one that has taken over from this.
	// If this one's next checkpoint is safe, it was not.
	for _, u := range found.unfinished {
		p.rivals = p.rivals || !p.dead(u)
	}
	if err := p.sweep(ctx, found, p.dead); err != nil || found.mark != nil {
		return err
	}
	return p.setMark(ctx, mark{after, p.last}, p.run)
}

func repeats(after uint64, published, files string) error {
	if after == 0 {
		return fmt.Errorf("%s was already published, and a run that starts afresh would repeat it; resume from that run's checkpoints, write to another path, or remove %s",
			published, files)
	}
	return fmt.Errorf("%s was already published, and a run from checkpoint %d would repeat it; resume from the later checkpoint, or start again after removing the checkpoints, %s",
		published, after, files)
}

// dead reports whether no run will publish a file. A later run than this starts from
// the safe checkpoint or beyond, and all that is safe of earlier ones is published.
func (p *Parts) dead(u unfinished) bool {
	if u.run == p.run {
		return u.number > 0 && u.number <= p.published // an upload that was given up, and arrived after all
	}
	return u.run == run{} || u.run.From < p.safe
}

func (p *Parts) sweep(ctx context.Context, found listing, dead func(unfinished) bool) error {
	for _, u := range found.unfinished {
		if dead(u) {
			if err := p.volume.Remove(ctx, u.path); err != nil {
				return err
			}
		}
	}
	for _, m := range found.oldMarks {
		if err := p.volume.Remove(ctx, p.markPath(m)); err != nil {
			return err
		}
	}
	return nil
}

func (p *Parts) tidy(ctx context.Context) error {
	found, err := p.listHidden(ctx)
	if err != nil {
		return err
	}
	return p.sweep(ctx, found, p.dead)
}

// closePatience bounds the tidying at the end of a run, when a server may be down.
const closePatience = 5 * time.Second

// Close removes the staged parts that no token covers, or that a later run has made
// useless. What it has no time for, the next run removes.
func (p *Parts) Close(ctx context.Context) error {
	if p.run == (run{}) && p.last == p.prepared {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closePatience)
	defer cancel()
	found, err := p.listHidden(ctx)
	succeeded := false
	if err == nil && p.prepared > p.published {
		succeeded, err = p.succeeded(ctx, found.mark)
	}
	if err == nil {
		err = p.sweep(ctx, found, func(u unfinished) bool {
			if u.run != p.run {
				return p.run != run{} && p.dead(u)
			}
			return succeeded || u.number > p.prepared || p.dead(u)
		})
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return err
}

// succeeded reports whether a mark is a later run's. That has published any of this one's parts that were safe.
func (p *Parts) succeeded(ctx context.Context, m *mark) (bool, error) {
	if m == nil || m.checkpoint <= p.run.From {
		return false, nil
	}
	text, err := p.volume.Read(ctx, p.markPath(*m))
	var by run
	_, unreadable := fmt.Sscanf(string(text), runFormat+"\n", &by.From, &by.ID)
	return unreadable == nil && by != p.run, unlessMissing(err)
}
