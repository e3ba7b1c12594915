package planner

import (
	"go/types"
	"slices"
	"strings"
)

var (
	boolType   = types.Typ[types.Bool]
	intType    = types.Typ[types.Int]
	int64Type  = types.Typ[types.Int64]
	uint64Type = types.Typ[types.Uint64]
	stringType = types.Typ[types.String]
	errorType  = types.Universe.Lookup("error").Type()
	emptyType  = types.NewStruct(nil, nil)
)

func isBasic(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

func isError(t types.Type) bool { return types.Identical(t, errorType) }

func signatureOf(t types.Type) *types.Signature {
	signature, _ := t.Underlying().(*types.Signature)
	return signature
}

func typesOf(tuple *types.Tuple) []types.Type {
	var list []types.Type
	for v := range tuple.Variables() {
		list = append(list, v.Type())
	}
	return list
}

// methodOf gives the signature of a method in t's method set, or nil.
func methodOf(t types.Type, name string) *types.Signature {
	if found := types.NewMethodSet(t).Lookup(nil, name); found != nil {
		return signatureOf(found.Type())
	}
	return nil
}

// sliceElement and seqElement give nil for any other type.
func sliceElement(t types.Type) types.Type {
	if slice, ok := t.Underlying().(*types.Slice); ok {
		return slice.Elem()
	}
	return nil
}

func seqElement(t types.Type) types.Type {
	seq := signatureOf(t)
	if seq == nil || seq.Params().Len() != 1 || seq.Results().Len() != 0 {
		return nil
	}
	yield, _ := types.Unalias(seq.Params().At(0).Type()).(*types.Signature) // as in iter.Seq, not a named type
	if yield == nil || yield.Variadic() || yield.Params().Len() != 1 || yield.Results().Len() != 1 || !types.Identical(yield.Results().At(0).Type(), boolType) {
		return nil
	}
	return yield.Params().At(0).Type()
}

// isFlat reports whether a value refers to nothing that can change, so that
// assignment copies it and == compares it.
func isFlat(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Kind() != types.UnsafePointer
	case *types.Array:
		return isFlat(u.Elem())
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return !isFlat(f.Type()) })
	}
	return false
}

// writtenParts gives the types that are spelt out when t is written.
func writtenParts(t types.Type) []types.Type {
	switch t := t.(type) {
	case *types.Named:
		return slices.Collect(t.TypeArgs().Types())
	case *types.Alias:
		return slices.Collect(t.TypeArgs().Types())
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		return []types.Type{t.Elem()}
	case *types.Signature:
		return append(typesOf(t.Params()), typesOf(t.Results())...)
	case *types.Tuple:
		return typesOf(t)
	}
	var parts []types.Type
	for _, member := range members(t) {
		parts = append(parts, member.Type())
	}
	return parts
}

// members gives the fields or methods of a struct or interface literal.
func members(t types.Type) []types.Object {
	var list []types.Object
	switch t := t.(type) {
	case *types.Struct:
		for f := range t.Fields() {
			list = append(list, f)
		}
	case *types.Interface:
		for m := range t.Methods() {
			list = append(list, m)
		}
	}
	return list
}

// isInvalid reports whether a type rests on Go code that does not compile.
func isInvalid(t types.Type) bool {
	return t.Underlying() == types.Typ[types.Invalid] || slices.ContainsFunc(writtenParts(t), isInvalid)
}

// unnameable gives the part of a type that code in a package cannot write, or nil.
func unnameable(t types.Type, from *types.Package) types.Type {
	switch named := t.(type) {
	case *types.Alias:
		if !Visible(named.Obj(), from) {
			return unnameable(named.Rhs(), from)
		}
	case *types.Named:
		if !Visible(named.Obj(), from) {
			return t
		}
	}
	if slices.ContainsFunc(members(t), func(m types.Object) bool { return !m.Exported() && m.Pkg() != from }) {
		return t
	}
	for _, part := range writtenParts(t) {
		if culprit := unnameable(part, from); culprit != nil {
			return culprit
		}
	}
	return nil
}

// Visible reports whether a package can refer to a type's name.
func Visible(name *types.TypeName, from *types.Package) bool {
	switch pkg := name.Pkg(); {
	case pkg == nil:
		return true
	case pkg.Scope().Lookup(name.Name()) != name || strings.HasPrefix(name.Name(), "_Ctype_"):
		return false
	default:
		return pkg == from || name.Exported() && importable(from.Path(), pkg.Path())
	}
}

// importable applies Go's rule for internal packages.
func importable(from, path string) bool {
	i := strings.LastIndex("/"+path+"/", "/internal/")
	return i < 0 || i > 0 && strings.HasPrefix(from+"/", path[:i])
}
