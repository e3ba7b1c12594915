package planner

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/planner/code"
)

// A loop reads a wide record where it lies, and builds one only if something needs it whole.

// widestInRegisters is the size beyond which Go builds a struct in memory. To copy
// one straight afterwards stalls the processor.
const widestInRegisters = 32

func sizeOf(t types.Type) int64 { return types.SizesFor("gc", "amd64").Sizeof(t) }

func isWide(t types.Type) bool { return sizeOf(t) > widestInRegisters }

// elementOf gives the value for a slice's element in a loop over it, and the variable to range with, if any.
func elementOf(list, index *code.Var, element types.Type, hint string) (code.Expr, *code.Var) {
	if isWide(element) {
		return code.Index{X: list, At: index}, nil
	}
	each := variable(hint)
	return each, each
}

// assemble gives the steps for a record that is a struct literal of values with no effect.
// What reads a field of it is given that value, so the record itself may never be built.
func (p *planning) assemble(literal code.Expr, hint string, then func(code.Expr) steps) steps {
	whole := variable(hint)
	if p.assembled == nil {
		p.assembled = map[*code.Var]code.Expr{}
	}
	p.assembled[whole] = literal
	return append(steps{let(literal, whole)}, then(whole)...)
}

// source gives the value from which a field of an assembled record was made, or nil.
func (p *planning) source(record code.Expr, names []string) code.Expr {
	whole, _ := record.(*code.Var)
	value := p.assembled[whole]
	for depth, name := range names {
		if _, isPointedAt := value.(code.Op); isPointedAt {
			return field(value, names[depth:]...)
		}
		literal, _ := value.(code.Composite)
		i := slices.IndexFunc(literal.Fields, func(f code.Field) bool { return f.Name == name })
		if i < 0 {
			return nil
		}
		value = literal.Fields[i].Value
	}
	if _, isLiteral := value.(code.Composite); isLiteral {
		return nil
	}
	return value
}

// part is field, but looks through an assembled record.
func (p *planning) part(record code.Expr, names []string) code.Expr {
	for i := range names {
		if value := p.source(record, names[:i+1]); value != nil {
			return field(value, names[i+1:]...)
		}
	}
	return field(record, names...)
}

// fieldNames gives nil unless some syntax is a field that lies within "it".
func (e *goExpr) fieldNames(syntax ast.Expr) (names []string) {
	for s, ok := syntax.(*ast.SelectorExpr); ok; s, ok = syntax.(*ast.SelectorExpr) {
		if selection := e.info.Selections[s]; selection == nil || selection.Kind() != types.FieldVal || selection.Indirect() {
			return nil
		}
		names, syntax = slices.Insert(names, 0, s.Sel.Name), s.X
	}
	if ident, ok := syntax.(*ast.Ident); !ok || ident.Name != "it" || !e.isSpecial(ident) {
		return nil
	}
	return names
}

// widePart gives the field of a record that a function picks, if that is all it does and the field is wide.
func (p *planning) widePart(f *function, record code.Expr) code.Expr {
	if names := f.fieldNames(f.syntax); names != nil && isWide(f.result()) {
		return p.part(record, names)
	}
	return nil
}

// parcel is the parts of a wide record that a sink reads, which are all that it is sent.
type parcel struct {
	typ    types.Type
	fields []*types.Var
	paths  [][]string // to each, in the record
	// unpack gives the record, with zeros in the rest, from a function that gives each part.
	unpack func(part func(int) code.Expr) code.Expr
}

// parcelFor gives nil if an operator's queue should have whole records.
func (p *planning) parcelFor(op *operator) *parcel {
	if !op.sink || op.function == nil || p.decl.Durable || len(op.output("failed").readers) > 0 || !isWide(op.record()) {
		return nil
	}
	c := new(parcel)
	c.unpack = p.gather(c, op.record(), nil, op.function.fieldsRead())
	if c.typ = types.NewStruct(c.fields, nil); 2*sizeOf(c.typ) > sizeOf(op.record()) || unnameable(c.typ, p.Types) != nil {
		return nil
	}
	c.typ = p.alias(op.hint()+"Part", c.typ)
	return c
}

// gather adds to a parcel what is read of the part of a record at some path, and gives how to rebuild that part.
func (p *planning) gather(c *parcel, t types.Type, at []string, read []fieldPath) func(func(int) code.Expr) code.Expr {
	fields, isStruct := t.Underlying().(*types.Struct)
	if !isStruct || unnameable(t, p.Types) != nil || slices.ContainsFunc(read, func(path fieldPath) bool {
		return len(path) == 0 || !fields.Field(path[0]).Exported() && fields.Field(path[0]).Pkg() != p.Types
	}) {
		i, name := len(c.fields), cmp.Or(strings.Join(at, ""), "record")
		for slices.ContainsFunc(c.fields, func(f *types.Var) bool { return f.Name() == name }) {
			name += "_"
		}
		c.fields, c.paths = append(c.fields, types.NewField(0, p.Types, name, t, false)), append(c.paths, at)
		return func(part func(int) code.Expr) code.Expr { return part(i) }
	}
	builders := map[int]func(func(int) code.Expr) code.Expr{}
	for i := range fields.NumFields() {
		var within []fieldPath
		for _, path := range read {
			if path[0] == i {
				within = append(within, path[1:])
			}
		}
		if f := fields.Field(i); within != nil {
			builders[i] = p.gather(c, f.Type(), append(slices.Clip(at), f.Name()), within)
		}
	}
	return func(part func(int) code.Expr) code.Expr {
		values := make([]code.Expr, fields.NumFields())
		for i, build := range builders {
			values[i] = build(part)
		}
		return structOf(t, values...)
	}
}

func (p *planning) pack(c *parcel, record code.Expr) code.Expr {
	var values []code.Expr
	for _, path := range c.paths {
		values = append(values, p.part(record, path))
	}
	return structOf(c.typ, values...)
}

func (p *planning) unpack(c *parcel, packed code.Expr, then func(code.Expr) steps) steps {
	return p.assemble(c.unpack(func(i int) code.Expr { return field(packed, c.fields[i].Name()) }), "whole", then)
}
