package planner

import (
	"go/token"
	"slices"
)

// infer types each operator once its inputs are known. Round a cycle, a merge
// goes by the inputs that are known first, and is held to that afterwards.
func (p *planning) infer() {
	for _, op := range p.operators {
		p.inside(op.within, func() {
			if !op.broken && op.kind.declare != nil && !op.kind.declare(p, op) {
				op.broken = true
				op.forgetTypes()
			}
		})
	}
	p.markKeyless()
	var guesses []*operator
	guessable := map[*operator]bool{}
	var try func(op *operator, guess bool)
	try = func(op *operator, guess bool) {
		if op.checked || op.broken || p.overwhelmed() || !guess && !op.inputsKnown() {
			return
		}
		p.inside(op.within, func() { p.checkOperator(op) })
		for _, reader := range op.readers() {
			if next := reader.op; next.kind.variadic && reader.known() && !guessable[next] {
				guessable[next], guesses = true, append(guesses, next)
			}
			try(reader.op, false)
		}
	}
	for _, op := range p.operators {
		try(op, false)
		// A custom operator's outputs are known even before it is checked.
		if op.kind.variadic && !guessable[op] && slices.ContainsFunc(op.inputs, (*input).known) {
			guessable[op], guesses = true, append(guesses, op)
		}
	}
	for i := 0; i < len(guesses); i++ {
		try(guesses[i], true)
	}
	for _, op := range p.operators {
		if op.checked && op.kind.variadic {
			p.inside(op.within, func() { p.checkMerged(op) })
		}
	}
	p.reportUntyped()
}

// markKeyless keeps a merge in a cycle from taking the key of its first known
// input, when another input will have none.
func (p *planning) markKeyless() {
	var mark func(out *output)
	mark = func(out *output) {
		if out.keyless {
			return
		}
		out.keyless = true
		for _, reader := range out.readers {
			if reader.op.kind.keepsKey {
				for _, next := range reader.op.outputs {
					mark(next)
				}
			}
		}
	}
	for _, op := range p.operators {
		for _, out := range op.outputs {
			if out.name == "failed" || !op.kind.keepsKey && op.kind.name != "key" {
				mark(out)
			}
		}
	}
}

func (in *input) known() bool { return in.from != nil && in.from.record != nil }

// inputsKnown looks at each known input only once, since a merge can have very many.
func (op *operator) inputsKnown() bool {
	for op.known < len(op.inputs) && op.inputs[op.known].known() {
		op.known++
	}
	return op.known == len(op.inputs)
}

// checkOperator keeps the types that a mistaken operator still gives, so that
// its readers' own mistakes are found too.
func (p *planning) checkOperator(op *operator) {
	op.timed = slices.ContainsFunc(op.timeSources(), (*input).hasEventTime)
	op.checked = op.kind.check(p, op)
	if !p.checkTypeSizes(op) {
		op.checked = false
		op.forgetTypes()
	}
	op.broken = !op.checked
	for _, out := range op.outputs {
		if op.checked && out.record == nil && len(out.readers) > 0 {
			op.broken = true
			p.reportAbsentPort(out)
		}
	}
}

func (op *operator) forgetTypes() {
	for _, out := range op.outputs {
		out.record, out.key = nil, nil
	}
}

func (p *planning) anyBroken() bool {
	return slices.ContainsFunc(p.operators, func(op *operator) bool { return op.broken })
}

// reportUntyped deals with the operators that inference never reached.
func (p *planning) reportUntyped() {
	sound := !p.anyBroken()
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
