package engine

import (
	"sync/atomic"

	"github.com/dfgen/dfgen/runtime/progress"
)

// Counting gives a copy of a program that counts its workers' broadcasts of progress.
func (p *Program) Counting(messages *atomic.Int64) *Program {
	return p.tampered(func(w *Worker) { w.net = counting{w.net, messages} })
}

type counting struct {
	transport
	messages *atomic.Int64
}

func (c counting) broadcast(changes []progress.Change) {
	if len(changes) > 0 {
		c.messages.Add(1)
	}
	c.transport.broadcast(changes)
}
