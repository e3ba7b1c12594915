package engine

import "sync"

type barrier struct {
	mutex            sync.Mutex
	parties, arrived int
	passed           chan struct{}
}

// wait is for the workers of every process. It does not return if the run ends first.
func (b *barrier) wait(w *Worker) {
	b.mutex.Lock()
	passed := b.passed
	b.arrived++
	last := b.arrived == b.parties
	if last {
		b.arrived, b.passed = 0, make(chan struct{})
	}
	if b.mutex.Unlock(); last {
		w.run.cluster.meet(barrierTopic)
		close(passed)
	}
	select {
	case <-passed:
	case <-w.run.ctx.Done():
		panic(unwind{})
	}
}
