package ops

import (
	"iter"

	"github.com/dfgen/dfgen/runtime/engine"
)

// Awaited gives the elements of a sequence that may block, without stalling the
// node's worker.
func Awaited[T any](n *engine.Node, elements iter.Seq[T]) iter.Seq[T] {
	return func(yield func(T) bool) {
		ctx := n.Worker.Context()
		drawn := make(chan T, engine.BatchSize[T](n.Worker))
		n.Worker.Run().Go(n.Site, func() {
			for element := range elements {
				if send(ctx, drawn, element) != nil {
					return
				}
			}
			close(drawn)
		})
		var element T
		for open := true; ; {
			select {
			case element, open = <-drawn:
			default:
				n.Await(func() { element, open = receive(ctx, drawn) })
			}
			if n.Worker.CheckRun(); !open || !yield(element) {
				return
			}
		}
	}
}
