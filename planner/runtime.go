package planner

import (
	"errors"
	"fmt"
	"go/types"

	"golang.org/x/tools/go/packages"

	"github.com/dfgen/dfgen/planner/code"
)

// ErrNoRuntime says that a package is in a module that does not require dfgen.
var ErrNoRuntime = errors.New("lacks dfgen's runtime")

const (
	modulePath = "github.com/dfgen/dfgen"
	flowPath   = modulePath + "/runtime/flow"
	opsPath    = modulePath + "/runtime/ops"
	// fitsName is the constant by which a runtime says that it fits this generator.
	fitsName = "FitsVersion2"
)

// runtimeAPI has the packages that generated code calls, as the user's module sees them.
type runtimeAPI struct {
	flow, ops, engine, keyed, lattice   api
	cmp, context, slices, strings, time api
}

type api struct{ *types.Package }

func findRuntime(root *packages.Package) (*runtimeAPI, error) {
	byPath := map[string]*types.Package{}
	for p := range packages.Postorder([]*packages.Package{root}) {
		if len(p.GoFiles) > 0 {
			byPath[p.PkgPath] = p.Types
		}
	}
	r := new(runtimeAPI)
	for path, into := range map[string]*api{
		flowPath: &r.flow, opsPath: &r.ops, modulePath + "/runtime/engine": &r.engine,
		modulePath + "/runtime/keyed": &r.keyed, modulePath + "/runtime/lattice": &r.lattice,
		"cmp": &r.cmp, "context": &r.context, "slices": &r.slices, "strings": &r.strings, "time": &r.time,
	} {
		if into.Package = byPath[path]; into.Package == nil {
			return nil, fmt.Errorf("the module of %s %w", root.Dir, ErrNoRuntime)
		}
	}
	if r.engine.Scope().Lookup(fitsName) == nil {
		return nil, fmt.Errorf("the runtime that %s uses does not fit this dfgen; run \"go tool dfgen\", which has the module's own version", root.Dir)
	}
	return r, nil
}

// typ gives one of the package's types, instantiated if it is generic.
func (a api) typ(name string, args ...types.Type) types.Type {
	t := a.Scope().Lookup(name).Type()
	if len(args) > 0 {
		t, _ = types.Instantiate(nil, t, args, false) // it fails only if asked to validate
	}
	return t
}

func (a api) pointer(name string, args ...types.Type) types.Type {
	return types.NewPointer(a.typ(name, args...))
}

func (a api) name(name string, typeArgs ...types.Type) code.Expr {
	return code.Symbol{Package: a.Package, Name: name, TypeArgs: typeArgs}
}

func (a api) call(name string, args ...code.Expr) code.Expr { return call(a.name(name), args...) }

// is reports whether t is the package's type of that name, and gives its type arguments.
func (a api) is(t types.Type, name string) (*types.TypeList, bool) {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() != a.Package || named.Obj().Name() != name {
		return nil, false
	}
	return named.TypeArgs(), true
}

func (a api) names(t types.Type, name string) bool {
	_, ok := a.is(t, name)
	return ok
}

// pointsTo is like is, for a pointer to the type.
func (a api) pointsTo(t types.Type, name string) (*types.TypeList, bool) {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		return a.is(pointer.Elem(), name)
	}
	return nil, false
}
