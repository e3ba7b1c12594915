package planner

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/planner/code"
)

// function is an argument that is evaluated for each record, in any of its
// forms: an expression of "it", a function to call, or a plain value.
type function struct {
	*goExpr
	results  []types.Type // without the error
	fallible bool
	blocks   bool

	once    *code.Var // holds the function or value, if that is evaluated once a run
	context *code.Var // what ctx is, if not the run's own
	called  bool
	fills   bool     // it writes its result through a pointer, which is passed before the record
	leads   []string // special names that are passed before the record
}

// value evaluates an argument once a run, and gives the variable that holds it.
func (p *planning) value(op *operator, e *goExpr, hint string) *code.Var {
	v := variable(hint)
	op.setup = append(op.setup, bind(p.pasteOnce(e), v))
	return v
}

func (p *planning) pasteOnce(e *goExpr) code.Expr {
	return p.paste(e, map[string]code.Expr{"ctx": method(p.fused.run, "Context")})
}

// isValue reports it if an expression is anything but one value.
func (p *planning) isValue(op *operator, e *goExpr) bool {
	results, several := e.Type.(*types.Tuple)
	switch {
	case e.IsType():
		p.errorf(e.Pos, "%s needs a value, but %s is a type", op.kind.name, abbreviate(e.Value()))
	case e.IsNil():
		p.errorf(e.Pos, "%s needs a value with a type, not nil", op.kind.name)
	case several:
		p.errorf(e.Pos, "%s needs one value, but %s gives %s", op.kind.name, e.subject(), howMany(results.Len())).
			Note("a call that does not mention \"it\" is made once a run, for its value")
	case !e.IsValue():
		p.errorf(e.Pos, "%s needs one value, which %s is not", op.kind.name, abbreviate(e.Value()))
	default:
		return true
	}
	return false
}

func howMany(n int) string {
	if n == 0 {
		return "none"
	}
	return strconv.Itoa(n)
}

// perRecord types an argument against the operator's records. It gives nil
// after reporting a mistake.
func (p *planning) perRecord(op *operator, arg *dsl.Arg) *function {
	e := p.recordExpr(op, arg)
	if e == nil {
		return nil
	}
	return p.asFunction(op, e)
}

func (p *planning) asFunction(op *operator, e *goExpr) *function {
	f := &function{goExpr: e}
	switch {
	case !p.fitsVariable(e):
		return nil
	case e.mentions["it"]:
		if e.IsType() && !p.isValue(op, e) || p.forgetsToCall(op, e) {
			return nil
		}
		f.setResults(e.Type)
	case e.IsBuiltin() || e.IsType() || signatureOf(e.Type) != nil:
		if f = p.asCall(op, e, op.record()); f == nil {
			return nil
		}
	case len(e.mentions) > 0:
		f.setResults(e.Type)
	case p.isValue(op, e):
		f.setResults(e.Type)
		f.once = p.value(op, e, op.hint()+"Value")
	default:
		return nil
	}
	f.blocks = f.blocks || e.mentions["ctx"]
	op.blocks = op.blocks || f.blocks
	return f
}

// fitsVariable reports it if an untyped number does not suit the type that a variable would give it.
func (p *planning) fitsVariable(e *goExpr) bool {
	if !e.IsValue() || !isBasic(e.Type, types.IsUntyped) || !isBasic(e.Type, types.IsNumeric) {
		return true
	}
	trial := *e
	err := p.check(&trial, &ast.CallExpr{Fun: &ast.InterfaceType{Methods: new(ast.FieldList)}, Args: []ast.Expr{e.syntax}})
	if err != nil {
		p.errorf(e.Pos, "%s does not fit its default type, %s", e.subject(), types.Default(e.Type)).Note("convert the number to the type that you want")
	}
	return err == nil
}

// forgetsToCall reports an expression of "it" whose value is a function, where the result was surely meant.
func (p *planning) forgetsToCall(op *operator, e *goExpr) bool {
	switch s := e.syntax.(type) {
	case *ast.SelectorExpr:
		if selection := e.info.Selections[s]; selection != nil && selection.Kind() == types.MethodVal && signatureOf(e.Type).Params().Len() == 0 {
			p.errorf(e.Pos, "%s is a method, and is not called", e.subject()).Note("write %s()", e.subject())
			return true
		}
	case *ast.FuncLit:
		if params := signatureOf(e.Type).Params(); params.Len() == 1 && types.Identical(params.At(0).Type(), op.record()) {
			p.errorf(e.Pos, "this function mentions \"it\", so %s would not call it", op.kind.name).Note("use its parameter for the record")
			return true
		}
	}
	return false
}

// asCall types an expression as a function that is called with arguments of
// some types, perhaps after a context and a time.
func (p *planning) asCall(op *operator, e *goExpr, args ...types.Type) *function {
	f := &function{goExpr: e, called: true}
	syntax := &ast.CallExpr{Fun: e.syntax, Lparen: e.syntax.End(), Rparen: e.syntax.End()}
	argument := func(name string) { syntax.Args = append(syntax.Args, &ast.Ident{NamePos: e.syntax.Pos(), Name: name}) }
	var signature *types.Signature
	if e.IsValue() {
		signature = signatureOf(e.Type)
	}
	if signature != nil {
		params := typesOf(signature.Params())
		for _, lead := range []string{"ctx", "now"} {
			if special := e.scope.Lookup(lead); special != nil && len(params) > len(args) && types.Identical(params[0], special.Type()) {
				f.leads, f.blocks, params = append(f.leads, lead), f.blocks || lead == "ctx", params[1:]
				argument(lead)
			}
		}
	}
	for i, t := range args {
		name := fmt.Sprint("argument ", i+1) // no identifier, so it hides none
		e.scope.Insert(types.NewVar(token.NoPos, p.Types, name, t))
		argument(name)
	}
	direct := p.isDirect(e)
	if err := p.check(e, syntax); err != nil {
		p.reportCall(op, e, signature, args)
		return nil
	}
	if f.setResults(e.info.Types[syntax].Type); !direct && len(e.mentions) == 0 {
		f.once = p.value(op, e, op.hint()+"Func")
	}
	return f
}

func (p *planning) reportCall(op *operator, e *goExpr, signature *types.Signature, args []types.Type) {
	given := make([]string, len(args))
	for i, t := range args {
		given[i] = p.describe(t)
	}
	with := "(" + strings.Join(given, ", ") + ")"
	if len(args) == 1 {
		with = "a record of type " + given[0]
	}
	if e.IsType() {
		p.errorf(e.Pos, "%s cannot convert %s to %s", op.kind.name, with, e.subject())
		return
	}
	d := p.errorf(e.Pos, "%s cannot call %s with %s", op.kind.name, e.subject(), with)
	if signature != nil {
		d.Note("it is a %s", p.describe(signature))
	}
	if _, literal := e.syntax.(*ast.FuncLit); literal {
		d.Note("%s", op.kind.manual())
	} else if len(args) == 1 {
		d.Note("to pass it something else, write the call, with \"it\" for the record")
	}
}

// subject names an expression in a message.
func (e *goExpr) subject() string {
	if _, literal := e.syntax.(*ast.FuncLit); literal {
		return "this function"
	}
	if specialNames[e.Value()] != "" {
		return strconv.Quote(e.Value())
	}
	return abbreviate(e.Value())
}

// isDirect reports whether a function can be written at each call, where Go may inline it.
func (p *planning) isDirect(e *goExpr) bool {
	syntax := ast.Unparen(e.syntax)
	switch s := syntax.(type) {
	case *ast.IndexExpr:
		syntax = s.X
	case *ast.IndexListExpr:
		syntax = s.X
	}
	var object types.Object
	switch s := syntax.(type) {
	case *ast.FuncLit:
		return true
	case *ast.Ident:
		object = e.info.Uses[s]
	case *ast.SelectorExpr:
		if selection := e.info.Selections[s]; selection != nil {
			return selection.Kind() == types.MethodExpr
		}
		object = e.info.Uses[s.Sel]
	}
	_, declared := object.(*types.Func)
	return declared || !e.IsValue() || p.params[object] != nil && syntax == e.syntax
}

func (f *function) setResults(t types.Type) {
	f.results = []types.Type{types.Default(t)}
	if tuple, ok := t.(*types.Tuple); ok {
		f.results = typesOf(tuple)
	}
	if last := len(f.results) - 1; last > 0 && isError(f.results[last]) {
		f.results, f.fallible = f.results[:last], true
	}
}

// forEffect takes a lone error as failure, where no result is wanted.
func (f *function) forEffect() {
	if len(f.results) == 1 && !f.fallible && isError(f.results[0]) {
		f.results, f.fallible = nil, true
	}
}

// oneResult is perRecord for an argument that must give one value.
func (p *planning) oneResult(op *operator, arg *dsl.Arg) *function {
	return p.givingOne(op, p.perRecord(op, arg))
}

func (p *planning) givingOne(op *operator, f *function) *function {
	if f == nil {
		return nil
	}
	if len(f.results) != 1 {
		d := p.errorf(f.Pos, "%s needs one value for each record, but %s gives %s", op.kind.name, f.subject(), howMany(len(f.results)))
		if len(f.results) == 0 {
			d.Note("to call something for its effect, use inspect or sink")
		} else {
			d.Note("only an error may follow the value, so put the others in a struct")
		}
		return nil
	}
	p.mayFail(op, f)
	op.function = f
	return f
}

func (f *function) result() types.Type { return f.results[0] }

// mayFail gives the operator's .failed output its type, if f can fail.
func (p *planning) mayFail(op *operator, f *function) {
	if f.fallible {
		op.output("failed").record = p.runtime.flow.typ("Failed", op.record())
	}
}

// expr gives the code that applies f to some arguments, of which "it" is the last.
func (p *planning) expr(f *function, at code.Expr, depth int, args ...code.Expr) code.Expr {
	special := map[string]code.Expr{
		"it":  args[len(args)-1],
		"now": call(code.TypeName{Type: p.runtime.flow.typ("Time")}, method(at, "In", number(depth))),
		"ctx": method(p.fused.run, "Context"),
	}
	if f.context != nil {
		special["ctx"] = f.context
	} else if n := p.writing; n != nil && n.op.block != nil {
		special["ctx"] = method(n.handle, "Context")
	}
	applied := p.paste(f.goExpr, special)
	if f.once != nil {
		// Pasted, so that a panic still names the argument's line.
		applied = code.Pasted{Pos: f.Pos, Primary: true, Holes: []code.Hole{{Value: f.once}}}
	}
	if !f.called {
		return applied
	}
	var all []code.Expr
	for _, lead := range f.leads {
		all = append(all, special[lead])
	}
	return call(applied, append(all, args...)...)
}

// isCall reports whether an expression is a call that can have an effect.
func (f *function) isCall() bool {
	call, ok := ast.Unparen(f.syntax).(*ast.CallExpr)
	if !ok || len(f.mentions) == 0 {
		return false
	}
	callee := f.info.Types[call.Fun]
	return !callee.IsType() && (!callee.IsBuiltin() || len(f.results) == 0 || types.ExprString(call.Fun) == "copy")
}
