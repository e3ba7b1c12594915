package templates

import (
	"go/token"
	"go/types"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/dfgen/dfgen/planner"
	"github.com/dfgen/dfgen/planner/code"
)

// names picks every name in a file, so that none hides another.
type names struct {
	outer    *types.Scope    // the package's
	unloaded map[string]bool // in the package's tests, and its files for other builds
	reserved map[string]bool // by the user: parameters, and what arguments declare
	imports  map[string]string
	imported map[string]bool
	ever     map[string]bool // every name that a variable has had
	visible  map[string]bool
	order    []string // of the visible ones, so that a scope can end
	hints    []string // that they came from
	of       map[*code.Var]string
	aliases  map[*types.Alias]string
	next     map[string]int // for each hint, a suffix below which all are taken
}

func newNames(file *planner.File) *names {
	n := &names{
		outer: file.Package.Scope(), unloaded: file.OtherNames, reserved: map[string]bool{}, imports: map[string]string{}, imported: map[string]bool{},
		ever: map[string]bool{}, visible: map[string]bool{}, of: map[*code.Var]string{}, next: map[string]int{},
		aliases: map[*types.Alias]string{},
	}
	for _, plan := range file.Plans {
		n.of[plan.GraphVar], n.visible[plan.GraphVar.Hint], n.ever[plan.GraphVar.Hint] = plan.GraphVar.Hint, true, true
		for _, name := range plan.Declared {
			n.reserved[name] = true
		}
		for _, param := range plan.Params {
			n.reserved[param.Hint] = true
		}
	}
	// Packages get the first choice, because their names are the familiar ones.
	for _, plan := range file.Plans {
		code.Walk(plan.Body, func(e code.Expr) {
			if symbol, ok := e.(code.Symbol); ok {
				n.nameImport(symbol.Package.Path(), symbol.Package.Name())
			}
		})
	}
	return n
}

// taken allows a variable to hide a package-level name that the code does not use.
func (n *names) taken(name string) bool {
	_, isType := n.outer.Lookup(name).(*types.TypeName)
	return n.reserved[name] || n.imported[name] || n.visible[name] || token.IsKeyword(name) || isType || types.Universe.Lookup(name) != nil
}

func numbered(hint string, n int) string {
	if n < 2 {
		return hint
	}
	if last := hint[len(hint)-1]; '0' <= last && last <= '9' {
		hint += "_"
	}
	return hint + strconv.Itoa(n)
}

func (n *names) nameImport(path, hint string) string {
	for i := 1; n.imports[path] == ""; i++ {
		if name := numbered(hint, i); !n.taken(name) && n.outer.Lookup(name) == nil && !n.unloaded[name] && !n.ever[name] && !jen.IsReservedWord(name) {
			n.imports[path], n.imported[name] = name, true
		}
	}
	return n.imports[path]
}

// define names a variable, in the current scope.
func (n *names) define(v *code.Var) string {
	if v == nil || !v.Used {
		return "_"
	}
	i := max(n.next[v.Hint], 1)
	for n.taken(numbered(v.Hint, i)) {
		i++
	}
	n.next[v.Hint] = i + 1
	return n.bind(v, numbered(v.Hint, i))
}

func (n *names) bind(v *code.Var, name string) string {
	n.of[v], n.visible[name], n.ever[name] = name, true, true
	n.order = append(n.order, name)
	n.hints = append(n.hints, v.Hint)
	return name
}

// nameParam keeps a parameter's name, unless it hides something that generated code may need.
func (n *names) nameParam(v *code.Var) string {
	if v.Hint == "" || v.Hint == "_" {
		return "_"
	}
	_, hidesType := n.outer.Lookup(v.Hint).(*types.TypeName)
	_, isBuiltin := types.Universe.Lookup(v.Hint).(*types.Builtin)
	if hidesType || n.visible[v.Hint] || types.Universe.Lookup(v.Hint) != nil && !isBuiltin {
		return n.define(v)
	}
	return n.bind(v, v.Hint)
}

// scope starts a block, and gives the function that ends it.
func (n *names) scope() (end func()) {
	start := len(n.order)
	return func() {
		for i := start; i < len(n.order); i++ {
			delete(n.visible, n.order[i])
			delete(n.next, n.hints[i])
		}
		n.order, n.hints = n.order[:start], n.hints[:start]
	}
}
