package planner

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/dfgen/dfgen/planner/code"
)

// A join or lookup is sent, and keeps, only the fields that something reads from its pairs.

// fieldPath leads from a record to a part of it, by the index of each field. An empty one is the whole.
type fieldPath []int

// fieldsRead gives the parts of a stream's records that anything downstream can see.
func fieldsRead(out *output) []fieldPath {
	var paths []fieldPath
	seen := map[*operator]bool{}
	for queue := slices.Clone(out.readers); len(queue) > 0; queue = queue[1:] {
		op := queue[0].op
		if seen[op] {
			continue
		}
		seen[op] = true
		if failed := op.output("failed"); failed != nil && len(failed.readers) > 0 {
			return []fieldPath{nil}
		}
		switch op.kind.name {
		case "count", "discard":
		case "map", "flatmap", "sum", "min", "max":
			paths = append(paths, op.function.fieldsRead()...)
		case "sink":
			if op.function == nil { // a writer or a channel
				return []fieldPath{nil}
			}
			paths = append(paths, op.function.fieldsRead()...)
		case "filter", "key", "delay":
			paths, queue = append(paths, op.function.fieldsRead()...), append(queue, op.readers()...)
		case "merge", "window", "feedback":
			queue = append(queue, op.readers()...)
		default:
			return []fieldPath{nil}
		}
	}
	return paths
}

// fieldsRead gives the parts of the record that a function can see.
func (f *function) fieldsRead() (paths []fieldPath) {
	if f.called {
		return []fieldPath{nil}
	}
	ast.Inspect(f.syntax, func(node ast.Node) bool {
		path, ok := f.pathOf(node)
		if ok {
			paths = append(paths, path)
		}
		return !ok
	})
	return paths
}

// pathOf reports whether some syntax is "it" or a field of that, and gives which.
func (f *function) pathOf(syntax ast.Node) (fieldPath, bool) {
	switch s := syntax.(type) {
	case *ast.Ident:
		return nil, s.Name == "it" && f.isSpecial(s)
	case *ast.SelectorExpr:
		if selection := f.info.Selections[s]; selection != nil && selection.Kind() == types.FieldVal {
			path, ok := f.pathOf(s.X)
			return append(path, selection.Index()...), ok
		}
	}
	return nil, false
}

// keyPath gives the part of a stream's records that is their key, if one is.
func keyPath(out *output) (fieldPath, bool) {
	for out.op.kind.name == "filter" || out.op.kind.name == "window" {
		out = out.op.inputs[0].from
	}
	// Equal keys of other types, such as the two zeros of a float, can be told apart.
	if out.op.kind.name != "key" || !isBasic(out.key, types.IsInteger|types.IsString) {
		return nil, false
	}
	return out.op.function.pathOf(out.op.function.syntax)
}

// narrowing is how one side's records are stored.
type narrowing struct {
	stored types.Type
	pack   func(record code.Expr) code.Expr
	// unpack gives a record with zeros in the fields that nothing reads, or nil if it is all zeros.
	unpack func(stored, key code.Expr) code.Expr
}

func unchanged(record types.Type) narrowing {
	return narrowing{record, func(record code.Expr) code.Expr { return record }, func(stored, _ code.Expr) code.Expr { return stored }}
}

// isDiscardedRest reports whether a lookup's misses are read only because they must be.
func isDiscardedRest(out *output) bool {
	return out.name == "rest" && !slices.ContainsFunc(out.readers, func(in *input) bool { return in.op.kind.name != "discard" })
}

// alias names a type for the generated code.
func (p *planning) alias(hint string, t types.Type) types.Type {
	named := types.NewAlias(types.NewTypeName(token.NoPos, p.Types, hint, nil), t)
	p.aliases = append(p.aliases, code.Alias{Type: named})
	return named
}

// narrow gives the narrowing for an input of a join.
func (p *planning) narrow(in *input) narrowing {
	record := in.from.record
	// Saved state must keep its layout when what reads it is edited.
	if p.decl.Durable || slices.ContainsFunc(in.op.outputs[1:], func(out *output) bool { return len(out.readers) > 0 && !isDiscardedRest(out) }) {
		return unchanged(record)
	}
	var read []fieldPath
	for _, path := range fieldsRead(in.op.outputs[0]) {
		if len(path) == 0 || path[0] == 1+in.index { // after the pair's key
			read = append(read, path[min(1, len(path)):])
		}
	}
	key, isKey := keyPath(in.from)
	nothing := func(code.Expr) code.Expr { return structOf(emptyType) }
	switch {
	case len(read) == 0:
		return narrowing{emptyType, nothing, func(_, _ code.Expr) code.Expr { return nil }}
	case isKey && len(key) == 0:
		return narrowing{emptyType, nothing, func(_, key code.Expr) code.Expr { return key }}
	case !isStruct(record):
		return unchanged(record)
	}
	return p.narrowStruct(in, read, key, isKey && len(key) == 1)
}

func (p *planning) narrowStruct(in *input, read []fieldPath, key fieldPath, hasKey bool) narrowing {
	record := in.from.record
	fields := slices.Collect(record.Underlying().(*types.Struct).Fields())
	var kept []*types.Var
	var places []int
	restoresKey := false
	for i, f := range fields {
		switch {
		case f.Name() == "_" || !slices.ContainsFunc(read, func(path fieldPath) bool { return len(path) == 0 || path[0] == i }):
		case !f.Exported() && f.Pkg() != p.Types || unnameable(f.Type(), p.Types) != nil:
			return unchanged(record)
		case hasKey && key[0] == i:
			restoresKey = true
		default:
			kept, places = append(kept, types.NewField(f.Pos(), p.Types, f.Name(), f.Type(), false)), append(places, i)
		}
	}
	var stored types.Type = types.NewStruct(kept, nil)
	switch {
	case len(kept) == 1:
		stored = kept[0].Type()
	case len(kept) >= len(fields)-1 && restoresKey || len(kept) == len(fields):
		return unchanged(record) // the gain is not worth another type
	case len(kept) > 1:
		stored = p.alias(in.op.hint()+title(in.name), stored)
	}
	return narrowing{stored, func(whole code.Expr) code.Expr {
		var values []code.Expr
		for _, f := range kept {
			values = append(values, field(whole, f.Name()))
		}
		if len(kept) == 1 {
			return values[0]
		}
		return structOf(stored, values...)
	}, func(packed, keyValue code.Expr) code.Expr {
		values := make([]code.Expr, len(fields))
		for i, f := range kept {
			if values[places[i]] = packed; len(kept) > 1 {
				values[places[i]] = field(packed, f.Name())
			}
		}
		if restoresKey {
			values[key[0]] = keyValue
		}
		return structOf(record, values...)
	}}
}
