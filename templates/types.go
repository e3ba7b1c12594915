package templates

import (
	"go/types"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/dfgen/dfgen/planner"
)

func (p *printer) typ(t types.Type) *jen.Statement {
	switch t := t.(type) {
	case *types.Basic:
		if t.Kind() == types.UnsafePointer {
			return p.qualified("unsafe", "unsafe", "Pointer")
		}
		return p.predeclared(t.Name())
	case *types.Alias:
		if name := p.aliases[t]; name != "" {
			return jen.Id(name)
		}
		if !planner.Visible(t.Obj(), p.pkg) {
			return p.typ(t.Rhs())
		}
		return p.typeName(t.Obj(), t.TypeArgs())
	case *types.Named:
		return p.typeName(t.Obj(), t.TypeArgs())
	case *types.Pointer:
		return jen.Op("*").Add(p.typ(t.Elem()))
	case *types.Slice:
		return jen.Index().Add(p.typ(t.Elem()))
	case *types.Array:
		return jen.Index(jen.Id(strconv.FormatInt(t.Len(), 10))).Add(p.typ(t.Elem()))
	case *types.Map:
		return jen.Map(p.typ(t.Key())).Add(p.typ(t.Elem()))
	case *types.Chan:
		return p.channel(t)
	case *types.Signature:
		return jen.Func().Add(p.signature(t))
	case *types.Struct:
		return p.structure(t)
	case *types.Interface:
		var methods []jen.Code
		for method := range t.Methods() {
			methods = append(methods, jen.Id(method.Name()).Add(p.signature(method.Signature())))
		}
		return jen.Interface(methods...)
	}
	panic("a plan has the type " + t.String())
}

// predeclared refers to one of Go's own names, even if the package hides it.
func (p *printer) predeclared(name string) *jen.Statement {
	if p.outer.Lookup(name) != nil {
		return p.runtime("predeclared", strings.ToUpper(name[:1])+name[1:])
	}
	return jen.Id(name)
}

func (p *printer) typeName(name *types.TypeName, args *types.TypeList) *jen.Statement {
	if name.Pkg() == nil {
		return p.predeclared(name.Name())
	}
	var list []types.Type
	for t := range args.Types() {
		list = append(list, t)
	}
	return p.instance(name.Pkg(), name.Name(), list)
}

func (p *printer) instance(pkg *types.Package, name string, args []types.Type) *jen.Statement {
	written := make([]jen.Code, len(args))
	for i, t := range args {
		written[i] = p.typ(t)
	}
	if len(args) == 0 {
		return p.qualified(pkg.Path(), pkg.Name(), name)
	}
	return p.qualified(pkg.Path(), pkg.Name(), name).Types(written...)
}

func (p *printer) channel(t *types.Chan) *jen.Statement {
	element := p.typ(t.Elem())
	if _, nested := t.Elem().(*types.Chan); nested {
		element = jen.Parens(element)
	}
	switch t.Dir() {
	case types.RecvOnly:
		return jen.Op("<-").Chan().Add(element)
	case types.SendOnly:
		return jen.Chan().Op("<-").Add(element)
	default:
		return jen.Chan().Add(element)
	}
}

func (p *printer) structure(t *types.Struct) *jen.Statement {
	fields := make([]jen.Code, t.NumFields())
	for i := range fields {
		field := p.typ(t.Field(i).Type())
		if !t.Field(i).Embedded() {
			field = jen.Id(t.Field(i).Name()).Add(field)
		}
		if tag := t.Tag(i); tag != "" && strconv.CanBackquote(tag) {
			field.Id("`" + tag + "`")
		} else if tag != "" {
			field.Lit(tag)
		}
		fields[i] = field
	}
	return jen.Struct(fields...)
}

func (p *printer) signature(t *types.Signature) *jen.Statement {
	tuple := func(list *types.Tuple, variadic bool) []jen.Code {
		written := make([]jen.Code, list.Len())
		for i := range written {
			written[i] = jen.Id(list.At(i).Name()).Add(p.paramType(list.At(i).Type(), variadic && i == len(written)-1))
		}
		return written
	}
	params := jen.Params(tuple(t.Params(), t.Variadic())...)
	if t.Results().Len() == 0 {
		return params
	}
	return params.Params(tuple(t.Results(), false)...)
}

func (p *printer) paramType(t types.Type, variadic bool) *jen.Statement {
	if variadic {
		return jen.Op("...").Add(p.typ(t.(*types.Slice).Elem()))
	}
	return p.typ(t)
}
