package engine

import "sync"

type barrier struct {
	mutex            sync.Mutex
	parties, arrived int
	passed           chan struct{}
}

// wait does not return if the run ends first.
func (b *barrier) wait(w *Worker) {
	b.mutex.Lock()
	passed := b.passed
	if b.arrived++; b.arrived == b.parties {
		b.arrived, b.passed = 0, make(chan struct{})
		close(passed)
	}
	b.mutex.Unlock()
	select {
	case <-passed:
	case <-w.run.ctx.Done():
		panic(unwind{})
	}
}
