package planner

import (
	"slices"
)

// formConvoys has the inputs with event time keep pace if their records meet in
// an operator with state, where those of the one that is ahead would pile up.
func (p *planning) formConvoys() {
	open := map[*operator]bool{} // has event time, leads to state, and is in no convoy yet
	var mark func(*operator)
	mark = func(op *operator) {
		if op.timed && !open[op] {
			open[op] = true
			for _, in := range op.timeSources() {
				mark(in.from.op)
			}
		}
	}
	for _, op := range p.operators {
		if op.node != nil && !op.sink && slices.ContainsFunc(op.node.inputs, func(at int) bool { return op.node.locations[at].observed }) {
			mark(op)
		}
	}
	for _, op := range p.operators {
		if op.source != nil && open[op] {
			p.formConvoy(connectedInputs(op, open))
		}
	}
}

// connectedInputs takes all that is connected to an operator out of a set, and gives the inputs among them.
func connectedInputs(first *operator, open map[*operator]bool) (inputs []*operator) {
	for queue := []*operator{first}; len(queue) > 0; queue = queue[1:] {
		op := queue[0]
		if !open[op] {
			continue
		}
		if delete(open, op); op.source != nil {
			inputs = append(inputs, op)
		}
		for _, in := range op.timeSources() {
			queue = append(queue, in.from.op)
		}
		for _, reader := range op.readers() {
			queue = append(queue, reader.op)
		}
		queue = append(queue, op.after...)
	}
	return inputs
}

// formConvoy counts on the first input's arguments being evaluated first.
func (p *planning) formConvoy(inputs []*operator) {
	if len(inputs) < 2 {
		return
	}
	convoy := variable("convoy")
	inputs[0].setup = append(inputs[0].setup, bind(p.runtime.ops.call("NewConvoy"), convoy))
	for _, op := range inputs {
		op.setup = append(op.setup, do(op.source, "KeepPace", convoy, number(op.node.outputs[0])))
	}
}
