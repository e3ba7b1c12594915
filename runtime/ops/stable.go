package ops

import (
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// FailedSections gives the .failed output of a stable block.
func FailedSections(h *engine.Host) *engine.Outlet[flow.Failed[flow.Time]] {
	out := new(engine.Outlet[flow.Failed[flow.Time]])
	out.Init(h.Node)
	h.GiveUp = func(at lattice.Time, err error) {
		out.Begin(at)
		out.Push(flow.Failed[flow.Time]{Record: flow.Time(at.In(h.Depth)), Err: err})
	}
	return out
}
