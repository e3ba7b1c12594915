package planner

import (
	"go/constant"
	"go/types"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/planner/code"
)

// once types an argument that is evaluated once a run. It gives nil after a mistake.
func (p *planning) once(op *operator, arg *dsl.Arg) *goExpr {
	if e := p.goExpr(arg.Text, nil); e != nil && p.isValue(op, e) {
		return e
	}
	return nil
}

// count gives a variable that holds a whole number, checked against its least value.
func (p *planning) count(op *operator, e *goExpr, what string, least int64) *code.Var {
	if e == nil {
		return nil
	}
	value, known := p.pasteOnce(e), e.TypeAndValue.Value
	if known != nil {
		known = constant.ToInt(known)
	}
	untyped := isBasic(e.Type, types.IsUntyped) && known != nil && known.Kind() == constant.Int
	if !untyped && !isBasic(e.Type, types.IsInteger) {
		p.errorf(e.Pos, "%s must be an integer, but %s has type %s", what, e.subject(), types.Default(e.Type))
		return nil
	}
	v := variable(op.hint() + title(what))
	if known == nil {
		op.setup = append(op.setup, bind(p.runtime.ops.call("AtLeast", p.fused.run, op.site(), code.Text(what), value, code.Number(least)), v))
		return v
	}
	if n, fits := constant.Uint64Val(known); !fits || n < uint64(least) {
		p.errorf(e.Pos, "%s is %s, but must be at least %d and fit in 64 bits", what, abbreviate(known.ExactString()), least)
		return nil
	}
	op.setup = append(op.setup, bind(convert(value, e.Type, uint64Type), v))
	return v
}

// stateScope reads over:, and gives how many coordinates the times that share state have in common.
func (p *planning) stateScope(op *operator) (int, bool) {
	over := op.options["over"]
	switch {
	case over == nil:
		return op.scope.depth, true
	case over.Text.Value == "all":
		return 0, true
	case over.Text.Value != "epoch":
		d := p.errorf(over.Text.Pos, "over: must be epoch or all, not %s", abbreviate(over.Text.Value))
		suggest(d, over.Text.Value, []string{"epoch", "all"})
		return 0, false
	case op.scope.outer != nil:
		return op.scope.outer.depth, true
	}
	return 1, true
}
