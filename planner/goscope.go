package planner

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"time"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/planner/code"
)

// specialNames make an argument one that is evaluated for each record.
var specialNames = map[string]string{"it": "the record", "now": "the record's time", "ctx": "the run's context"}

// goScope is where one dataflow's arguments are typed.
type goScope struct {
	*goPackage
	function *types.Func
	params   map[types.Object]*code.Var
	declared map[string]bool // inside arguments
}

// describeTypes writes types as the user would.
func (s *goScope) describeTypes(args []any) []any {
	args = slices.Clone(args)
	for i, arg := range args {
		if t, ok := arg.(types.Type); ok {
			args[i] = s.describe(t)
		}
	}
	return args
}

func (s *goScope) describe(t types.Type) string { return types.TypeString(t, s.qualify) }

func (s *goScope) qualify(p *types.Package) string {
	if p == s.Types {
		return ""
	}
	return p.Name()
}

// goExpr is an argument that has been parsed as Go, and then typed.
type goExpr struct {
	dsl.Text
	syntax ast.Expr
	file   *token.File
	scope  *types.Scope
	info   *types.Info
	types.TypeAndValue
	mentions map[string]bool // special names
	params   map[types.Object]*code.Var
}

func parseGo(fset *token.FileSet, text dsl.Text, problems *dsl.Diagnostics) (*goExpr, bool) {
	syntax, err := parser.ParseExprFrom(fset, text.Pos.Filename, text.Value, parser.SkipObjectResolution)
	e := &goExpr{Text: text, syntax: syntax}
	if err != nil {
		offset, message := firstSyntaxError(err)
		d := problems.Add(e.position(offset), "%s", strings.ReplaceAll(message, "'EOF'", "the argument's end"))
		if _, err := time.ParseDuration(text.Value); err == nil {
			d.Note("write a duration as in Go: 5*time.Second")
		}
		return nil, false
	}
	e.file = fset.File(syntax.Pos())
	return e, true
}

// position gives the place in the .df file of an offset in the text.
func (e *goExpr) position(offset int) dsl.Pos {
	pos, before := e.Pos, e.Value()[:min(offset, len(e.Value()))]
	if lines := strings.Count(before, "\n"); lines > 0 {
		pos.Line, pos.Column = pos.Line+lines, len(before)-strings.LastIndex(before, "\n")
	} else {
		pos.Column += len(before)
	}
	return pos
}

// Value gives the text.
func (e *goExpr) Value() string { return e.Text.Value }

// goExpr types an argument, in which "it" is a record of the given type, if any.
// It gives nil after reporting a mistake.
func (p *planning) goExpr(text dsl.Text, record types.Type) *goExpr {
	e, ok := parseGo(p.Fset, text, p.problems)
	if !ok {
		return nil
	}
	e.params = p.params
	// The checker finds a scope by position, so each argument has one over its own text.
	e.scope = types.NewScope(p.Types.Scope(), token.Pos(e.file.Base()), token.Pos(e.file.Base()+e.file.Size()+1), "argument")
	special := map[string]types.Type{"ctx": p.runtime.context.typ("Context")}
	if record != nil {
		special["it"], special["now"] = record, p.runtime.flow.typ("Time")
	}
	for name, t := range special {
		e.scope.Insert(types.NewVar(token.NoPos, p.Types, name, t))
	}
	for _, outer := range []*types.Scope{p.function.Scope(), p.function.Scope().Parent()} {
		for _, name := range outer.Names() {
			// The package's own "flow" comes before the implicit import.
			if name != "flow" || outer == p.function.Scope() || p.Types.Scope().Lookup(name) == nil {
				e.scope.Insert(outer.Lookup(name))
			}
		}
	}
	p.goExprs = append(p.goExprs, e)
	if err := p.check(e, e.syntax); err != nil {
		p.reportGo(e, err)
		return nil
	}
	e.TypeAndValue, e.mentions = e.info.Types[e.syntax], map[string]bool{}
	for ident, object := range e.info.Uses {
		if special[ident.Name] != nil && object.Parent() == e.scope {
			e.mentions[ident.Name] = true
		} else if object.Parent() == p.Types.Scope() {
			p.declared[ident.Name] = true
		}
	}
	for ident := range e.info.Defs {
		p.declared[ident.Name] = true
	}
	if !e.IsBuiltin() && (e.Type == nil || isInvalid(e.Type)) {
		p.reportBadGo(e.Pos, e.subject())
		return nil
	}
	if target := e.changedSpecial(); target != nil {
		p.errorf(e.position(e.file.Offset(target.Pos())), "%s is not a variable, so it cannot be assigned to or pointed at", target.Name).
			Note("copy it to one first")
		return nil
	}
	return e
}

func (e *goExpr) isSpecial(ident *ast.Ident) bool {
	object := e.info.Uses[ident]
	return e.mentions[ident.Name] && object != nil && object.Parent() == e.scope
}

func (p *planning) check(e *goExpr, syntax ast.Expr) error {
	e.info = &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{},
		Defs: map[*ast.Ident]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
	return types.CheckExpr(p.Fset, p.Types, token.Pos(e.file.Base()), syntax, e.info)
}

// paste gives an argument as code, with values for its special names.
func (p *planning) paste(e *goExpr, special map[string]code.Expr) code.Expr {
	pasted := code.Pasted{Pos: e.Pos, Text: e.Value()}
	switch e.syntax.(type) {
	case *ast.Ident, *ast.SelectorExpr, *ast.CallExpr, *ast.IndexExpr, *ast.IndexListExpr, *ast.ParenExpr, *ast.FuncLit, *ast.BasicLit:
		pasted.Primary = true
	}
	hole := func(node ast.Node, value code.Expr) {
		pasted.Holes = append(pasted.Holes, code.Hole{Start: e.file.Offset(node.Pos()), End: e.file.Offset(node.End()), Value: value})
	}
	ast.Inspect(e.syntax, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.SelectorExpr:
			if value := p.source(special["it"], e.fieldNames(n)); value != nil {
				hole(n, value)
				return false
			}
			qualifier, _ := n.X.(*ast.Ident)
			if name, ok := e.info.Uses[qualifier].(*types.PkgName); ok {
				hole(n, code.Symbol{Package: name.Imported(), Name: n.Sel.Name})
				return false
			}
		case *ast.Ident:
			switch object := e.info.Uses[n]; {
			case object == nil || object.Pkg() == nil:
			case e.params[object] != nil:
				hole(n, e.params[object])
			case e.isSpecial(n):
				hole(n, special[n.Name])
			case object.Pkg() != p.Types && object.Parent() == object.Pkg().Scope(): // from a dot import
				hole(n, code.Symbol{Package: object.Pkg(), Name: n.Name})
			}
		}
		return true
	})
	return pasted
}

// abbreviate fits a piece of source into a message or a comment.
func abbreviate(text string) string {
	const most = 72
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > most {
		return string(runes[:most-3]) + "..."
	}
	return string(runes)
}
