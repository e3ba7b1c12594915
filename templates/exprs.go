package templates

import (
	"go/token"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/dfgen/dfgen/planner/code"
)

func (p *printer) expr(expr code.Expr) *jen.Statement {
	switch e := expr.(type) {
	case nil:
		return jen.Id("_")
	case *code.Var:
		return jen.Id(p.of[e])
	case code.Pasted:
		return p.pasted(e)
	case code.Symbol:
		return p.instance(e.Package, e.Name, e.TypeArgs)
	case code.TypeName:
		return p.typ(e.Type)
	case code.Call:
		return p.operand(e.Func).Call(p.exprs(e.Args)...)
	case code.Select:
		return p.operand(e.X).Dot(e.Name)
	case code.Index:
		if e.At == nil {
			return p.operand(e.X).Index(jen.Empty(), jen.Empty())
		}
		if e.Prefix {
			return p.operand(e.X).Index(jen.Empty(), p.expr(e.At))
		}
		return p.operand(e.X).Index(p.expr(e.At))
	case code.Op:
		if e.X == nil {
			return jen.Op(e.Op.String()).Add(p.operand(e.Y))
		}
		return p.operand(e.X).Op(e.Op.String()).Add(p.operand(e.Y))
	case code.Composite:
		fields := make([]jen.Code, len(e.Fields))
		for i, field := range e.Fields {
			if fields[i] = p.expr(field.Value); field.Name != "" {
				fields[i] = jen.Id(field.Name).Op(":").Add(fields[i])
			}
		}
		return p.typ(e.Type).Values(fields...)
	case *code.Func:
		return p.literal(e)
	case code.Number:
		return jen.Id(strconv.FormatUint(uint64(e), 10))
	case code.Text:
		return jen.Lit(string(e))
	case code.Predeclared:
		return p.predeclared(string(e))
	}
	panic("a plan has an unknown expression")
}

func (p *printer) exprs(list []code.Expr) []jen.Code {
	written := make([]jen.Code, len(list))
	for i, e := range list {
		written[i] = p.expr(e)
	}
	return written
}

// operand puts an expression in parentheses if it would not hold together.
func (p *printer) operand(expr code.Expr) *jen.Statement {
	_, isOp := expr.(code.Op)
	if pasted, ok := expr.(code.Pasted); isOp || ok && !pasted.Primary {
		return jen.Parens(p.expr(expr))
	}
	return p.expr(expr)
}

func (p *printer) pasted(e code.Pasted) *jen.Statement {
	written, from := jen.Null(), 0
	for _, hole := range e.Holes {
		written.Id(e.Text[from:hole.Start]).Add(p.operand(hole.Value))
		from = hole.End
	}
	return written.Id(e.Text[from:])
}

func (p *printer) literal(f *code.Func) *jen.Statement {
	defer p.scope()()
	params := make([]jen.Code, len(f.Params))
	for i, param := range f.Params {
		params[i] = jen.Id(p.define(param)).Add(p.typ(param.Type))
	}
	written := jen.Func().Params(params...)
	results := make([]jen.Code, len(f.Results))
	for i, result := range f.Results {
		results[i] = p.typ(result)
	}
	written.Params(results...) // formatting drops the parentheses round one or none
	return written.Block(p.steps(f.Body, false)...)
}

var opposites = map[token.Token]token.Token{token.EQL: token.NEQ, token.NEQ: token.EQL, token.GEQ: token.LSS}

func negate(condition code.Expr) code.Expr {
	op, isOp := condition.(code.Op)
	if isOp && op.Op == token.NOT {
		return op.Y
	}
	if opposite, ok := opposites[op.Op]; ok {
		return code.Op{X: op.X, Op: opposite, Y: op.Y}
	}
	return code.Op{Op: token.NOT, Y: condition}
}
