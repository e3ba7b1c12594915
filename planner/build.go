package planner

import (
	"go/token"
	"go/types"
	"unicode"
	"unicode/utf8"

	"github.com/dfgen/dfgen/planner/code"
)

// Short ways to write code.

type steps = []code.Step

func variable(hint string) *code.Var { return &code.Var{Hint: hint} }

func typed(hint string, t types.Type) *code.Var { return &code.Var{Hint: hint, Type: t} }

func call(f code.Expr, args ...code.Expr) code.Expr { return code.Call{Func: f, Args: args} }

func field(x code.Expr, names ...string) code.Expr {
	if op, ok := x.(code.Op); ok && op.X == nil && op.Op == token.MUL && len(names) > 0 {
		x = op.Y // Go follows a pointer to a struct by itself
	}
	for _, name := range names {
		x = code.Select{X: x, Name: name}
	}
	return x
}

func method(x code.Expr, name string, args ...code.Expr) code.Expr {
	return call(field(x, name), args...)
}

func convert(x code.Expr, from, to types.Type) code.Expr {
	if types.Identical(from, to) {
		return x
	}
	return call(code.TypeName{Type: to}, x)
}

func unary(op token.Token, x code.Expr) code.Expr { return code.Op{Op: op, Y: x} }

func binary(x code.Expr, op token.Token, y code.Expr) code.Expr { return code.Op{X: x, Op: op, Y: y} }

func notNil(x code.Expr) code.Expr { return binary(x, token.NEQ, code.Nil) }

func number[N ~int | ~int32](n N) code.Expr { return code.Number(n) }

func truth(b bool) code.Expr {
	if b {
		return code.True
	}
	return code.False
}

// structOf gives a literal with a value for each of a struct's fields, or nil to leave one out.
func structOf(t types.Type, values ...code.Expr) code.Expr {
	literal := code.Composite{Type: t}
	for i, value := range values {
		if value != nil {
			literal.Fields = append(literal.Fields, code.Field{Name: t.Underlying().(*types.Struct).Field(i).Name(), Value: value})
		}
	}
	return literal
}

func lambda(params []*code.Var, result types.Type, body ...code.Step) *code.Func {
	f := &code.Func{Params: params, Body: body}
	if result != nil {
		f.Results = []types.Type{result}
	}
	return f
}

func vars(list ...*code.Var) []*code.Var { return list }

func bind(value code.Expr, to ...*code.Var) code.Step {
	return code.Bind{Vars: to, Values: []code.Expr{value}}
}

// let is bind for a value that need not be worked out unless it is used.
func let(value code.Expr, to ...*code.Var) code.Step {
	return code.Bind{Vars: to, Values: []code.Expr{value}, Pure: true}
}

func assign(value code.Expr, to ...code.Expr) code.Step {
	return code.Assign{Targets: to, Op: token.ASSIGN, Values: []code.Expr{value}}
}

func do(x code.Expr, name string, args ...code.Expr) code.Step {
	return code.Do{Call: method(x, name, args...)}
}

func when(condition code.Expr, then ...code.Step) code.Step {
	return code.Branch{If: condition, Then: then}
}

func title(name string) string { return mapFirst(name, unicode.ToUpper) }

func untitle(name string) string { return mapFirst(name, unicode.ToLower) }

func mapFirst(name string, change func(rune) rune) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(change(first)) + name[size:]
}

func address(x code.Expr) code.Expr {
	if op, ok := x.(code.Op); ok && op.X == nil && op.Op == token.MUL {
		return op.Y
	}
	return unary(token.AND, x)
}

func deref(x code.Expr) code.Expr { return unary(token.MUL, x) }
