package templates

import (
	"go/token"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/dfgen/dfgen/planner/code"
)

// steps prints a block's statements. If they end a loop's body, their last
// branch can leave by "continue", which keeps a long chain flat.
func (p *printer) steps(list []code.Step, endsLoop bool) []jen.Code {
	var written []jen.Code
	for i, step := range list {
		line, back := directives(step)
		written = append(written, line...)
		switch s := step.(type) {
		case code.Branch:
			written = append(written, p.branch(s, endsLoop && i == len(list)-1)...)
		case code.Range:
			written = append(written, p.loop(s, back))
		default:
			written = append(append(written, p.simple(step)), back...)
		}
	}
	return written
}

func (p *printer) block(list []code.Step, endsLoop bool) []jen.Code {
	defer p.scope()()
	return p.steps(list, endsLoop)
}

func (p *printer) simple(step code.Step) jen.Code {
	switch s := step.(type) {
	case code.Bind:
		values := p.exprs(s.Values)
		names, op := make([]jen.Code, len(s.Vars)), "="
		for i, v := range s.Vars {
			if names[i] = jen.Id(p.define(v)); v.Used {
				op = ":="
			}
		}
		return jen.List(names...).Op(op).List(values...)
	case code.Alias:
		p.aliases[s.Type] = p.define(&code.Var{Hint: s.Type.Obj().Name(), Used: true})
		return jen.Type().Id(p.aliases[s.Type]).Op("=").Add(p.typ(s.Type.Rhs()))
	case code.Declare:
		return jen.Var().Id(p.define(s.Var)).Add(p.typ(s.Var.Type))
	case code.Assign:
		if s.Op == token.ADD_ASSIGN && isOne(s.Values[0]) {
			return p.expr(s.Targets[0]).Op("++")
		}
		return jen.List(p.exprs(s.Targets)...).Op(s.Op.String()).List(p.exprs(s.Values)...)
	case code.Do:
		return p.expr(s.Call)
	case code.Return:
		if s.Err != nil {
			return jen.Return(p.expr(s.Value), p.expr(s.Err))
		}
		return jen.Return(p.expr(s.Value))
	case code.Break:
		return jen.Break()
	case code.Comment:
		return jen.Comment("// " + string(s))
	case code.Gap:
		return jen.Empty()
	}
	panic("a plan has an unknown step")
}

// isOne sees through a conversion.
func isOne(e code.Expr) bool {
	if call, ok := e.(code.Call); ok {
		_, converts := call.Func.(code.TypeName)
		return converts && isOne(call.Args[0])
	}
	n, ok := e.(code.Number)
	return ok && n == 1
}

func (p *printer) branch(s code.Branch, endsLoop bool) []jen.Code {
	flatten := endsLoop && len(s.Else) > 1
	if len(s.Then) == 0 && !flatten {
		s.If, s.Then, s.Else = negate(s.If), s.Else, nil
	}
	end := p.scope()
	var header []jen.Code
	if s.Init != nil {
		header = append(header, p.simple(s.Init))
	}
	written := jen.If(append(header, p.expr(s.If))...)
	then := p.block(s.Then, endsLoop && !flatten)
	if flatten {
		end()
		return append([]jen.Code{written.Block(append(then, jen.Continue())...)}, p.steps(s.Else, true)...)
	}
	written.Block(then...)
	if next, alone := loneBranch(s.Else); alone {
		written.Else().Add(p.branch(next, false)...)
	} else if len(s.Else) > 0 {
		written.Else().Block(p.block(s.Else, endsLoop)...)
	}
	end()
	return []jen.Code{written}
}

// loneBranch finds the steps that can follow "else" without braces. Their comments are dropped.
func loneBranch(list []code.Step) (code.Branch, bool) {
	list = slices.DeleteFunc(slices.Clone(list), func(step code.Step) bool {
		_, isComment := step.(code.Comment)
		return isComment
	})
	if len(list) != 1 {
		return code.Branch{}, false
	}
	branch, ok := list[0].(code.Branch)
	return branch, ok
}

func (p *printer) loop(s code.Range, first []jen.Code) jen.Code {
	// A composite literal in the user's text would be taken for the loop's body.
	// Formatting drops the parentheses where there is none.
	over := jen.Range().Parens(p.expr(s.Over))
	defer p.scope()()
	switch index, value := p.define(s.Index), p.define(s.Value); {
	case value != "_":
		over = jen.List(jen.Id(index), jen.Id(value)).Op(":=").Add(over)
	case index != "_":
		over = jen.Id(index).Op(":=").Add(over)
	}
	return jen.For(over).Block(slices.Concat(first, p.steps(s.Body, true))...)
}
