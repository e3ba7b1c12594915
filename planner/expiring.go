package planner

import (
	"go/types"
	"slices"

	"github.com/dfgen/dfgen/planner/code"
)

// The option ttl: on the operators that take over: all.

// ttl needs event time on some inputs, and gives nil after a mistake.
func (p *planning) ttl(op *operator, timed ...*input) code.Expr {
	if arg := op.options["ttl"]; arg != nil {
		// Records without event time would be forgotten before the first that has it.
		op.timed = !slices.ContainsFunc(timed, func(in *input) bool { return !in.hasEventTime() })
		if !p.needEventTime(op, arg.Pos, "ttl:") {
			return nil
		}
	}
	return p.optionalDuration(op, "ttl", 1)
}

// ttlOverAll is ttl for an operator whose state otherwise ends with its time.
func (p *planning) ttlOverAll(op *operator) code.Expr {
	if over := op.options["over"]; over == nil || over.Text.Value != "all" {
		p.errorf(op.options["ttl"].Pos, "ttl: limits state that is kept across all times, so %s needs over: all too", op.kind.name)
		return nil
	}
	return p.ttl(op, op.inputs...)
}

// expireFold replaces the placement and lowering of an aggregate.
func (p *planning) expireFold(op *operator, f *folding, unwrap []string) bool {
	ttl := p.ttlOverAll(op)
	op.place = placeStateful
	op.lower = f.sendEach
	op.wire = func(n *node) {
		same, clone := p.changeDetection(f)
		p.buildKeyed(n, f.key, p.runtime.ops.name("NewExpiringFold", f.key, f.value, f.total), ttl, same, clone)
		n.build = append(n.build, assign(p.foldKernel(op, f), field(n.self, "Add")))
		p.readTimedPart(op.outputs[0], field(n.self, "Out"), p.runtime.flow.typ("Keyed", f.key, f.total), unwrap...)
		p.readFoldFailures(op, f)
	}
	return ttl != nil
}

// expireDistinct replaces the node of a distinct. holder names the field of an entry that is the record.
func (p *planning) expireDistinct(op *operator, key, value types.Type, holder string) bool {
	ttl := p.ttlOverAll(op)
	p.wireTimedDistinct(op, "NewExpiringDistinct", key, value, holder, ttl)
	return ttl != nil
}

func (p *planning) wireTimedDistinct(op *operator, constructor string, key, value types.Type, holder string, span code.Expr) {
	op.wire = func(n *node) {
		p.buildKeyed(n, key, p.runtime.ops.name(constructor, key, value), span)
		p.readTimedPart(op.outputs[0], field(n.self, "Out"), p.runtime.keyed.typ("Entry", key, value), holder)
	}
}

func checkExpiringJoin(p *planning, op *operator) bool {
	ttl := p.ttlOverAll(op)
	_, leftFits := p.windowOf(op.inputs[0])
	if !p.pairUp(op, nil) || ttl == nil || !leftFits || !p.needInstantAlone(op, op.options["ttl"].Pos, "a join with ttl:") {
		return false
	}
	_, rightFits := p.windowOf(op.inputs[1])
	p.wireTimedJoin(op, "NewExpiringJoin", ttl)
	return rightFits
}
