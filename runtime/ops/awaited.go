package ops

import (
	"iter"

	"github.com/dfgen/dfgen/runtime/engine"
)

// Awaited gives the elements of a sequence that may block, without stalling the
// node's worker.
func Awaited[T any](n *engine.Node, elements func(yield func(T) bool)) iter.Seq[T] {
	return func(yield func(T) bool) {
		ctx := n.Context()
		drawn := make(chan T, engine.BatchSize[T](n.Worker))
		n.Go(func() {
			for element := range elements {
				if send(ctx, drawn, element) != nil {
					return
				}
			}
			close(drawn)
		})
		var element T
		// Looking only after a wait keeps the helper's speed from changing a simulation.
		for open, ready := true, 0; ; {
			if ready > 0 {
				element, ready = <-drawn, ready-1
			} else {
				n.Await(func() { element, open = receive(ctx, drawn) })
				ready = len(drawn)
			}
			if n.Worker.CheckRun(); !open || !yield(element) {
				return
			}
		}
	}
}
