package planner

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/dfgen/dfgen/planner/code"
)

// A filter on a lookup's pairs is apt to go either way at random. If it only compares
// numbers, a pass with no branch drops what it rejects, before the loop proper.

// earlyFilter gives the one reader of a stream if that is such a filter, and otherwise nil.
func earlyFilter(out *output) *operator {
	if len(out.readers) != 1 {
		return nil
	}
	op := out.readers[0].op
	if op.kind.name != "filter" || op.relay != nil || op.scope != out.scope || op.block != out.op.block || len(op.output("rest").readers) > 0 {
		return nil
	}
	if f := op.function; f.called || !f.mentions["it"] || !f.isHarmless(f.syntax) {
		return nil
	}
	return op
}

// isHarmless reports whether a part of an argument is cheap, and can neither panic nor have an effect.
func (e *goExpr) isHarmless(syntax ast.Expr) bool {
	known := e.info.Types[syntax]
	if known.Type == nil || !isBasic(known.Type, types.IsInteger|types.IsFloat|types.IsBoolean) {
		return false
	}
	if known.Value != nil {
		return true
	}
	switch s := syntax.(type) {
	case *ast.ParenExpr:
		return e.isHarmless(s.X)
	case *ast.UnaryExpr:
		return s.Op != token.ARROW && e.isHarmless(s.X)
	case *ast.BinaryExpr:
		return !slices.Contains([]token.Token{token.QUO, token.REM, token.SHL, token.SHR}, s.Op) && e.isHarmless(s.X) && e.isHarmless(s.Y)
	case *ast.Ident:
		return e.params[e.info.Uses[s]] != nil
	}
	return e.fieldNames(syntax) != nil
}

// filterFirst has a loop first keep only the elements that pass a filter. judge gives the steps that find the record in one.
func (l *loop) filterFirst(filter *operator, judge func(element code.Expr, then func(record code.Expr) steps) steps) {
	l.operators = append(l.operators, filter)
	kept, each := variable("kept"), variable("candidate")
	l.before = append(l.before, code.Comment(filter.quote()), bind(number(0), kept),
		code.Range{Value: each, Over: l.records, Body: judge(each, func(record code.Expr) steps {
			return steps{
				assign(each, code.Index{X: l.records, At: kept}),
				code.Assign{Targets: []code.Expr{kept}, Op: token.ADD_ASSIGN, Values: []code.Expr{l.asBit(filter.function.goExpr, filter.function.syntax, record)}},
			}
		})},
		assign(code.Index{X: l.records, At: kept, Prefix: true}, l.records))
}

// asBit gives a condition as 1 or 0.
func (p *planning) asBit(e *goExpr, condition ast.Expr, record code.Expr) code.Expr {
	if s, ok := ast.Unparen(condition).(*ast.BinaryExpr); ok && (s.Op == token.LAND || s.Op == token.LOR) {
		op := token.AND
		if s.Op == token.LOR {
			op = token.OR
		}
		return binary(p.asBit(e, s.X, record), op, p.asBit(e, s.Y, record))
	}
	part := *e
	part.syntax = condition
	pasted := p.paste(&part, map[string]code.Expr{"it": record}).(code.Pasted)
	start, end := e.file.Offset(condition.Pos()), e.file.Offset(condition.End())
	pasted.Pos, pasted.Text = e.position(start), pasted.Text[start:end]
	for i := range pasted.Holes {
		pasted.Holes[i].Start -= start
		pasted.Holes[i].End -= start
	}
	return p.runtime.ops.call("Bit", pasted)
}
