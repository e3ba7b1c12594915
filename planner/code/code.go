// Package code is the small part of Go that a plan is written in: a few kinds
// of step over a few kinds of expression. The planner builds it and package
// templates prints it. Variables are values here, and get their names last.
package code

import (
	"go/token"
	"go/types"
)

// Expr is an expression.
type Expr interface{ isExpr() }

type (
	// Var is a variable.
	Var struct {
		Hint string     // the name that it should have if that is free
		Type types.Type // needed where the type is written: a parameter or a Declare
		Used bool       // set by Prune
	}

	// Pasted is the user's own Go.
	Pasted struct {
		Pos     token.Position
		Text    string
		Holes   []Hole // in order
		Primary bool   // it needs no parentheses as an operand
	}

	// Symbol is a package's exported name.
	Symbol struct {
		Package  *types.Package
		Name     string
		TypeArgs []types.Type
	}

	// TypeName is a type, as in a conversion.
	TypeName struct{ Type types.Type }

	// Call is a call or a conversion.
	Call struct {
		Func Expr
		Args []Expr
	}

	// Select is X.Name.
	Select struct {
		X    Expr
		Name string
	}

	// Index is X[At], or X[:] if At is nil.
	Index struct {
		X, At  Expr
		Prefix bool // makes it X[:At]
	}

	// Op is a binary operation, or a unary one if X is nil.
	Op struct {
		X  Expr
		Op token.Token
		Y  Expr
	}

	// Composite is a literal of a struct or slice type.
	Composite struct {
		Type   types.Type
		Fields []Field
	}

	// Func is a function literal.
	Func struct {
		Params  []*Var
		Results []types.Type
		Body    []Step
	}

	// Number is an integer constant.
	Number uint64
	// Text is a string constant.
	Text string
	// Predeclared is nil, true or false.
	Predeclared string
)

// The predeclared values.
const (
	Nil   Predeclared = "nil"
	True  Predeclared = "true"
	False Predeclared = "false"
)

// Hole is a range of pasted text that is replaced: "it", a parameter, or a
// name from an import.
type Hole struct {
	Start, End int
	Value      Expr
}

// Field is one element of a Composite. Name is empty in a slice.
type Field struct {
	Name  string
	Value Expr
}

// Step is a statement.
type Step interface{ isStep() }

type (
	// Bind defines variables.
	Bind struct {
		Vars   []*Var
		Values []Expr
		Pure   bool // it may be left out if none of them is used
	}

	// Declare defines a variable as its zero value.
	Declare struct{ Var *Var }

	// Alias gives a short name to a type that has none.
	Alias struct{ Type *types.Alias }

	// Assign is Targets Op Values, or Targets++. A nil target is the blank one.
	Assign struct {
		Targets []Expr
		Op      token.Token
		Values  []Expr
	}

	// Do evaluates a call.
	Do struct{ Call Expr }

	// Branch is an if. Where there is a short way out, Then is it.
	Branch struct {
		Init       Step // a Bind, or nil
		If         Expr // free of effects
		Then, Else []Step
	}

	// Range is a loop over a slice or an iterator. Index and Value may be nil.
	Range struct {
		Index, Value *Var
		Over         Expr
		Body         []Step
	}

	// Return returns a value, and an error unless Err is nil.
	Return struct{ Value, Err Expr }

	// Break leaves the innermost Range.
	Break struct{}

	// Comment is a line of explanation.
	Comment string

	// Gap is a blank line.
	Gap struct{}
)

func (*Var) isExpr()        {}
func (Pasted) isExpr()      {}
func (Symbol) isExpr()      {}
func (TypeName) isExpr()    {}
func (Call) isExpr()        {}
func (Select) isExpr()      {}
func (Index) isExpr()       {}
func (Op) isExpr()          {}
func (Composite) isExpr()   {}
func (*Func) isExpr()       {}
func (Number) isExpr()      {}
func (Text) isExpr()        {}
func (Predeclared) isExpr() {}

func (Bind) isStep()    {}
func (Declare) isStep() {}
func (Alias) isStep()   {}
func (Assign) isStep()  {}
func (Do) isStep()      {}
func (Branch) isStep()  {}
func (Range) isStep()   {}
func (Return) isStep()  {}
func (Break) isStep()   {}
func (Comment) isStep() {}
func (Gap) isStep()     {}
