package planner

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"

	"github.com/dfgen/dfgen/planner/code"
)

// What an argument can do to "it", "now" and "ctx".

// changedSpecial finds a use of "now" or "ctx" as a variable. In generated code they are calls.
func (e *goExpr) changedSpecial() *ast.Ident {
	for ident := range e.changedSpecials() {
		if ident.Name != "it" {
			return ident
		}
	}
	return nil
}

// changesRecord reports whether an argument assigns to "it" or a part of it, or points at one.
func (e *goExpr) changesRecord() bool {
	for ident := range e.changedSpecials() {
		if ident.Name == "it" {
			return true
		}
	}
	return false
}

// capturesRecord reports whether a function literal in an argument may hold on to "it".
func (f *function) capturesRecord() bool {
	for node := range ast.Preorder(f.syntax) {
		if literal, ok := node.(*ast.FuncLit); ok && f.mentionedIn(literal) {
			return true
		}
	}
	return false
}

// mentionedIn reports whether a part of an argument has "it", "now" or "ctx".
func (f *function) mentionedIn(syntax ast.Node) bool {
	for node := range ast.Preorder(syntax) {
		if ident, ok := node.(*ast.Ident); ok && f.isSpecial(ident) {
			return true
		}
	}
	return false
}

// ownRecord gives the value for "it" in a loop. A function that may change it
// gets a copy, since keys and other readers depend on the same variable. So does
// one that may look at it later, if it lies in a batch that will be reused.
func (l *loop) ownRecord(f *function, r record) (code.Expr, steps) {
	v, isVariable := r.value.(*code.Var)
	if inBatch := !isVariable || l.assembled[v] != nil; !f.changesRecord() && (!inBatch || !f.blocks && !f.capturesRecord()) {
		return r.value, nil
	}
	own := variable("copied")
	return own, steps{let(r.value, own)}
}

func (e *goExpr) changedSpecials() iter.Seq[*ast.Ident] {
	return func(yield func(*ast.Ident) bool) {
		for node := range ast.Preorder(e.syntax) {
			for _, target := range e.targets(node) {
				if ident := e.holder(target); ident != nil && e.isSpecial(ident) && !yield(ident) {
					return
				}
			}
		}
	}
}

// targets gives what some syntax assigns to, or takes the address of.
func (e *goExpr) targets(node ast.Node) []ast.Expr {
	switch n := node.(type) {
	case *ast.AssignStmt:
		return n.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{n.X}
	case *ast.RangeStmt:
		return []ast.Expr{n.Key, n.Value}
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			return []ast.Expr{n.X}
		}
	case *ast.SliceExpr:
		if e.isArray(n.X) {
			return []ast.Expr{n.X}
		}
	case *ast.SelectorExpr:
		// A method that the value lacks is one of its address.
		if s := e.info.Selections[n]; s != nil && s.Kind() == types.MethodVal && types.NewMethodSet(s.Recv()).Lookup(s.Obj().Pkg(), s.Obj().Name()) == nil {
			return []ast.Expr{n.X}
		}
	}
	return nil
}

// holder gives the variable that some syntax is, or is a part of, or else nil.
func (e *goExpr) holder(syntax ast.Expr) *ast.Ident {
	switch s := ast.Unparen(syntax).(type) {
	case *ast.Ident:
		return s
	case *ast.SelectorExpr:
		if selection := e.info.Selections[s]; selection != nil && !selection.Indirect() {
			return e.holder(s.X)
		}
	case *ast.IndexExpr:
		if e.isArray(s.X) {
			return e.holder(s.X)
		}
	}
	return nil
}

func (e *goExpr) isArray(syntax ast.Expr) bool {
	t := e.info.TypeOf(syntax)
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(*types.Array)
	return ok
}
