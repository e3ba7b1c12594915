package planner

import (
	"go/types"
	"slices"

	"github.com/dfgen/dfgen/planner/code"
)

// verify makes sure that the plan can be written as Go in the user's package.
func (p *planning) verify() {
	if p.Types.Scope().Lookup("nil") != nil {
		p.errorf(p.decl.Name.Pos, "this package declares nil, which generated code needs").Note("rename it")
	}
	reported := map[string]bool{}
	inspect := func(op *operator, written steps) {
		code.Walk(written, func(e code.Expr) {
			for _, t := range typesWritten(e) {
				culprit := unnameable(t, p.Types)
				if culprit == nil || reported[culprit.String()] {
					continue
				}
				reported[culprit.String()] = true
				p.errorf(p.origin(culprit, op).pos(), "generated code must name the type %s, which this package cannot", culprit).
					Note("export the type or an alias for it, or turn the value into another type within one argument")
			}
		})
	}
	for _, op := range p.operators {
		inspect(op, op.setup)
	}
	for _, n := range p.nodes {
		inspect(n.op, slices.Concat(n.build, n.body))
	}
}

// origin gives the first operator whose records or keys hold an unnameable type.
func (p *planning) origin(culprit types.Type, otherwise *operator) *operator {
	for _, op := range p.operators {
		for _, out := range op.outputs {
			for _, t := range []types.Type{out.record, out.key} {
				if t != nil && unnameable(t, p.Types) == culprit {
					return op
				}
			}
		}
	}
	return otherwise
}

func typesWritten(expr code.Expr) []types.Type {
	switch e := expr.(type) {
	case code.Symbol:
		return e.TypeArgs
	case code.TypeName:
		return []types.Type{e.Type}
	case code.Composite:
		return []types.Type{e.Type}
	case *code.Func:
		written := slices.Clone(e.Results)
		for _, param := range e.Params {
			written = append(written, param.Type)
		}
		return written
	}
	return nil
}
