package planner

import (
	"go/token"
	"go/types"
	"slices"
)

// infer types each operator once its inputs are known. Round a cycle, a merge
// goes by the inputs that are known first, and is held to that afterwards.
func (p *planning) infer() {
	before := len(*p.problems)
	for _, op := range p.operators {
		if !op.broken && op.kind.declare != nil && !op.kind.declare(p, op) {
			op.broken = true
		}
	}
	known := func(in *input) bool { return in.from != nil && in.from.record != nil }
	unknown := func(in *input) bool { return !known(in) }
	var guesses []*operator
	var try func(op *operator, guess bool)
	try = func(op *operator, guess bool) {
		if op.checked || op.broken {
			return
		}
		if !guess && slices.ContainsFunc(op.inputs, unknown) {
			if op.kind.variadic && slices.ContainsFunc(op.inputs, known) {
				guesses = append(guesses, op)
			}
			return
		}
		p.checkOperator(op)
		for _, reader := range op.readers() {
			try(reader.op, false)
		}
	}
	for _, op := range p.operators {
		try(op, false)
	}
	for i := 0; i < len(guesses); i++ {
		try(guesses[i], true)
	}
	for _, op := range p.operators {
		if op.checked && op.kind.variadic {
			p.checkMerged(op)
		}
	}
	p.reportUntyped(len(*p.problems) == before)
}

func (p *planning) checkOperator(op *operator) {
	if op.checked = op.kind.check(p, op); !op.checked {
		op.broken = true
		for _, out := range op.outputs {
			if op.kind.declare == nil {
				out.record = nil
			}
		}
		return
	}
	for _, out := range op.outputs {
		if out.record == nil && len(out.readers) > 0 {
			op.broken = true
			p.errorf(out.readers[0].pos, "%s has no records, because %s", out.label(), whyEmpty[out.name])
		}
	}
}

var whyEmpty = map[string]string{
	"failed": "nothing in that operator gives an error",
	"rest":   "that feedback has no limit:",
	"final":  "that aggregate is not in a loop with \"over: epoch\"",
}

func (p *planning) anyBroken() bool {
	return slices.ContainsFunc(p.operators, func(op *operator) bool { return op.broken })
}

// reportUntyped deals with the operators that inference never reached.
func (p *planning) reportUntyped(sound bool) {
	sound = sound && !p.anyBroken()
	for _, op := range p.operators {
		if op.checked || op.broken {
			continue
		}
		for _, arg := range op.args {
			parseGo(token.NewFileSet(), arg.Text, p.problems)
		}
		if sound {
			sound = false
			p.untyped = op
		}
	}
}

// checkReaders finds the streams that nobody reads.
func (p *planning) checkReaders() {
	for _, op := range p.operators {
		if op.broken || slices.Contains(p.excused, op.name) {
			continue
		}
		for _, out := range op.outputs {
			if len(out.readers) > 0 || out.optional {
				continue
			}
			d := p.errorf(op.pos(), "nothing reads %s", out.subject())
			switch {
			case op.name != "":
				d.Note("send it to a sink, or add \"%s | discard()\"", out.subject())
			case out == op.outputs[0]:
				d.Note("end the chain with \"| sink(...)\" or \"| discard()\"")
			default:
				d.Message = "nothing reads output " + out.name + " of " + op.kind.name
				d.Note("end a named chain here, and read NAME.%s", out.name)
			}
		}
	}
}

// useKey gives the key type of an input, or nil, and marks that key as used.
func useKey(in *input) types.Type {
	if in.from.key != nil {
		markKey(in.from.op)
	}
	return in.from.key
}

func markKey(op *operator) {
	if op.keyUsed {
		return
	}
	op.keyUsed = true
	for _, in := range op.inputs {
		if op.kind.name != "key" && in.from != nil {
			markKey(in.from.op)
		}
	}
}

// checkKeys finds keys that are lost before anything groups by them.
func (p *planning) checkKeys() {
	for _, op := range p.operators {
		if op.kind.name == "key" && !op.keyUsed {
			p.errorf(op.pos(), "nothing groups by this key").
				Note("a key is for the aggregate, distinct, top, sort, join or custom operator that reads it").
				Note("it lasts through filter, inspect, and a merge of streams that are keyed alike; put it after any other operator")
		}
		for _, in := range op.inputs {
			if out := op.outputs; op.kind.variadic && op.keyUsed && (in.from.key == nil || !types.Identical(in.from.key, out[0].key)) {
				p.errorf(in.pos, "merge needs every stream keyed by %s, but %s is not", out[0].key, in.from.subject()).
					Note("put the key after the merge")
			}
		}
	}
}
