package planner

import (
	"cmp"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"github.com/dfgen/dfgen/dsl"
)

// The passes that find streams and keys that nothing uses.

// checkReaders finds the streams that nobody reads.
func (p *planning) checkReaders() {
	for _, op := range p.operators {
		if !op.checked {
			p.excuseMentions(op.call)
		}
	}
	for _, op := range p.operators {
		for _, out := range op.outputs {
			if len(out.readers) == 0 && !out.optional && !op.broken && !p.excused[op.name] {
				p.inside(cmp.Or(op.expands, op.within), func() { p.reportUnread(out) })
			}
		}
	}
}

// excuseMentions counts the streams that a mistaken call mentions as read.
func (p *planning) excuseMentions(call *dsl.Call) {
	p.excused[call.Name.Value] = true
	for _, arg := range call.Args {
		for word := range strings.FieldsFuncSeq(arg.Text.Value, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }) {
			p.excused[word] = true
		}
	}
}

func (p *planning) reportUnread(out *output) {
	switch op := out.op; {
	case op.name != "" || op.expands != nil:
		p.errorf(op.namedAt, "nothing reads %s", out.subject()).Note("send it to a sink, or add \"%s | discard()\"", out.subject())
	case out == op.outputs[0]:
		p.errorf(op.pos(), "nothing reads %s", out.subject()).Note("end the chain with \"| sink(...)\" or \"| discard()\"")
	default:
		p.errorf(op.pos(), "nothing reads output %s of %s", out.name, op.kind.name).Note("end a named chain here, and read NAME.%s", out.name)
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
		switch {
		case !op.checked || op.broken || p.overwhelmed():
		case op.kind.name == "key" && !op.keyUsed:
			p.inside(op.within, func() { p.reportUnusedKey(op) })
		case op.kind.variadic && op.keyUsed && op.outputs[0].key != nil:
			key := op.outputs[0].key
			if i := slices.IndexFunc(op.inputs, func(in *input) bool { return in.known() && !sameKey(in.from.key, key) }); i >= 0 {
				p.errorf(op.inputs[i].pos, "merge needs every stream keyed by %s, but %s is not", key, op.inputs[i].from.subject()).
					Note("put the key after the merge")
			}
		}
	}
}

// sameKey compares two key types, either of which may be nil.
func sameKey(a, b types.Type) bool { return a == b || a != nil && b != nil && types.Identical(a, b) }

// followKey gives the first operator that drops a key. It reports false if
// another mistake downstream may be why nothing uses the key.
func (p *planning) followKey(key *operator) (dropper *operator, sure bool) {
	seen := map[*operator]bool{key: true}
	for queue := []*operator{key}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if p.excused[at.name] || at.hasMainOutput() && len(at.outputs[0].readers) == 0 && len(*p.problems) > 0 {
			return nil, false
		}
		for _, reader := range at.readers() {
			op := reader.op
			if !op.checked || op.broken {
				return nil, false
			}
			if dropper == nil && (op.kind == key.kind || !op.hasMainOutput() || op.outputs[0].key == nil) {
				dropper = op
			}
			if !seen[op] && op.kind != key.kind {
				seen[op], queue = true, append(queue, op)
			}
		}
	}
	return dropper, true
}

func (p *planning) reportUnusedKey(key *operator) {
	dropper, sure := p.followKey(key)
	if !sure {
		return
	}
	d := p.errorf(key.pos(), "nothing groups by this key")
	switch {
	case dropper == nil || !dropper.hasMainOutput():
		d.Note("follow it with an aggregate, distinct, top, sort, join or a custom operator")
	case dropper.kind == key.kind:
		d.Note("%s: this key replaces it", dropper.pos()).Note("to group by several values, make one key of them: a struct or an array")
	case dropper.kind.variadic:
		d.Note("%s: this merge drops it, because not all its streams are keyed alike", dropper.pos()).Note("put the key after the merge")
	default:
		d.Note("%s: this %s drops it", dropper.pos(), dropper.kind.name).Note("put the key just before the operator that groups by it")
	}
}
