package handle

import (
	"context"
	"sync"
)

// broadcast is a condition variable whose wait a context can end.
type broadcast struct{ waiters chan struct{} }

func (b *broadcast) wait(ctx context.Context, held *sync.Mutex) error {
	if b.waiters == nil {
		b.waiters = make(chan struct{})
	}
	waiters := b.waiters
	held.Unlock()
	defer held.Lock()
	select {
	case <-waiters:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (b *broadcast) notify() {
	if b.waiters != nil {
		close(b.waiters)
		b.waiters = nil
	}
}
