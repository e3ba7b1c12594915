package engine

import "github.com/dfgen/dfgen/runtime/lattice"

// What keeps a stable block from closing a section.

// hosted gives the survey of the block that a node is the host of, or nil.
func (q *inquiry) hosted(spec *NodeSpec) *survey {
	for _, v := range q.surveys[1:] {
		if spec == &q.surveys[0].graph.Nodes[v.graph.Host] {
			return v
		}
	}
	return nil
}

func (q *inquiry) sectionsOf(block *survey) (open []openSection) {
	if workers := q.surveys[0].workers; len(workers) > 0 && q.fresh(workers[0]) != nil {
		for _, s := range q.fresh(workers[0]).sections {
			if s.crew.run.graph == block.graph {
				open = append(open, s)
			}
		}
	}
	return open
}

// inside gives what keeps a stable block at a time, or nil if it only waits for input.
func (q *inquiry) inside(block *survey, t lattice.Time) *Hold {
	if known, found := block.inside[t]; found {
		return known
	}
	var best *Hold
	depth := block.graph.Table.Ports[gate].Depth
	for _, reaches := range block.placed {
		for _, r := range reaches {
			if r.hold.Root().Kind != HeldByState && r.time.Prefix(depth).LessEq(t) {
				best = weightier(best, r.hold.Root())
			}
		}
	}
	for _, w := range block.workers {
		if code := q.busy[w.host.Worker]; code != nil && code.node.Worker == w {
			best = weightier(best, code)
		}
	}
	for _, s := range q.sectionsOf(block) {
		if s.at == t && (s.rollingBack || s.setback != nil && s.setback.recurring()) {
			best = q.rollbackOf(s, depth, best)
		}
	}
	block.inside[t] = best
	return best
}

// rollbackOf gives a hold that lasts through a section's attempts, and lies with the node that fails.
func (q *inquiry) rollbackOf(s openSection, depth int, within *Hold) *Hold {
	h := q.newHold(HeldByRollback, s.crew.leader)
	h.Time, h.Depth, h.Block = s.at, depth, s.crew.block.site
	if s.rollingBack && within != nil && within.Kind <= HeldByCall {
		h.Cause = within // a rollback waits for calls to return
	}
	if s.setback != nil {
		h.Retrial, h.Node = s.setback.Retrial, s.setback.node.NodeSpec
		if s.crew.block.Concurrency == 0 {
			h.Worker = s.setback.node.Worker.index
		}
	}
	return h
}
