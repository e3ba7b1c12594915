package planner

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/dfgen/dfgen/planner/code"
)

// Hashes, copies and orders, written from a type's structure.

// mostUnrolled is the longest array that is taken apart element by element.
const mostUnrolled = 16

// part is a field or element of a value.
type part struct {
	of  func(whole code.Expr) code.Expr
	typ types.Type
}

// parts gives those of a struct or short array that this package can reach, and
// reports whether that is all of them.
func (p *planning) parts(t types.Type) (list []part, all bool) {
	switch u := t.Underlying().(type) {
	case *types.Struct:
		all = true
		for f := range u.Fields() {
			if f.Name() == "_" {
				continue
			}
			if f.Exported() || f.Pkg() == p.Types {
				list = append(list, part{func(x code.Expr) code.Expr { return field(x, f.Name()) }, f.Type()})
			} else {
				all = false
			}
		}
	case *types.Array:
		all = u.Len() <= mostUnrolled && p.leaves(u) <= 4*mostUnrolled
		for i := 0; all && i < int(u.Len()); i++ {
			list = append(list, part{func(x code.Expr) code.Expr { return code.Index{X: x, At: number(i)} }, u.Elem()})
		}
	}
	return list, all
}

func (p *planning) leaves(t types.Type) int64 {
	if array, ok := t.Underlying().(*types.Array); ok {
		return min(array.Len(), 1<<20) * min(p.leaves(array.Elem()), 1<<20)
	}
	return 1
}

// hash gives the hash of a key, which must be a variable.
func (p *planning) hash(key code.Expr, t types.Type) code.Expr {
	words := p.words(key, t)
	if isBasic(t, types.IsInteger) {
		return p.runtime.keyed.call("Integer", words[0])
	}
	if isBasic(t, types.IsString) {
		return words[0]
	}
	if len(words) == 0 {
		words = append(words, number(0))
	}
	hash := number(0)
	for _, word := range words {
		hash = p.runtime.keyed.call("Hash", hash, word)
	}
	return hash
}

// hasher gives hash as a function.
func (p *planning) hasher(t types.Type) code.Expr {
	switch {
	case types.Identical(t, uint64Type):
		return p.runtime.keyed.name("Integer")
	case types.Identical(t, stringType):
		return p.runtime.keyed.name("String")
	}
	key := typed("key", t)
	return lambda(vars(key), uint64Type, code.Return{Value: p.hash(key, t)})
}

func (p *planning) words(x code.Expr, t types.Type) []code.Expr {
	keyed := p.runtime.keyed
	one := func(word code.Expr) []code.Expr { return []code.Expr{word} }
	switch {
	case isBasic(t, types.IsInteger):
		return one(convert(x, t, uint64Type))
	case isBasic(t, types.IsString):
		return one(keyed.call("String", convert(x, t, stringType)))
	case isBasic(t, types.IsBoolean):
		return one(keyed.call("Bool", convert(x, t, boolType)))
	case isBasic(t, types.IsFloat):
		return one(keyed.call("Float", convert(x, t, types.Typ[types.Float64])))
	case p.runtime.time.names(t, "Time"):
		return one(convert(method(x, "UnixNano"), int64Type, uint64Type))
	}
	if array, ok := t.Underlying().(*types.Array); ok && types.Identical(array.Elem(), types.Typ[types.Byte]) {
		return one(keyed.call("Bytes", code.Index{X: x}))
	}
	parts, all := p.parts(t)
	if !all {
		return one(keyed.call("Opaque", x))
	}
	var words []code.Expr
	for _, part := range parts {
		words = append(words, p.words(part.of(x), part.typ)...)
	}
	return words
}

// owner gives a function that copies a key's strings, or nil if it has none.
// A string may be a small part of a large buffer.
func (p *planning) owner(t types.Type) code.Expr {
	clone := p.runtime.strings.name("Clone")
	if types.Identical(t, stringType) {
		return clone
	}
	key := typed("key", t)
	var body steps
	var visit func(x code.Expr, t types.Type)
	visit = func(x code.Expr, t types.Type) {
		if isBasic(t, types.IsString) && unnameable(t, p.Types) == nil {
			body = append(body, assign(convert(call(clone, convert(x, t, stringType)), stringType, t), x))
		}
		parts, _ := p.parts(t)
		for _, part := range parts {
			visit(part.of(x), part.typ)
		}
	}
	if visit(key, t); len(body) == 0 {
		return nil
	}
	return lambda(vars(key), t, append(body, code.Return{Value: key})...)
}

// hasOrder reports whether values of a type can be told apart by order.
func (p *planning) hasOrder(t types.Type) bool {
	return len(p.comparisons(variable("a"), variable("b"), t)) > 0
}

// comparer gives a function that orders two values, field by field.
func (p *planning) comparer(t types.Type) code.Expr {
	if isBasic(t, types.IsOrdered) {
		return p.runtime.cmp.name("Compare", t)
	}
	a, b := typed("a", t), typed("b", t)
	return comparing(a, b, p.comparisons(a, b, t))
}

// comparing gives the function of a and b that goes by the first comparison to tell them apart.
func comparing(a, b *code.Var, comparisons []code.Expr) code.Expr {
	if len(comparisons) == 0 {
		comparisons = []code.Expr{number(0)}
	}
	var body steps
	last := len(comparisons) - 1
	for _, comparison := range comparisons[:last] {
		order := variable("order")
		body = append(body, code.Branch{Init: bind(comparison, order), If: binary(order, token.NEQ, number(0)), Then: steps{code.Return{Value: order}}})
	}
	return lambda(vars(a, b), intType, append(body, code.Return{Value: comparisons[last]})...)
}

func (p *planning) comparisons(a, b code.Expr, t types.Type) []code.Expr {
	switch {
	case isBasic(t, types.IsOrdered):
		return []code.Expr{p.runtime.cmp.call("Compare", a, b)}
	case isBasic(t, types.IsBoolean):
		return []code.Expr{p.runtime.cmp.call("Compare", p.words(a, t)[0], p.words(b, t)[0])}
	}
	if array, ok := t.Underlying().(*types.Array); ok {
		x, y := typed("a", array.Elem()), typed("b", array.Elem())
		inner := p.comparisons(x, y, array.Elem())
		if len(inner) == 0 {
			return nil
		}
		compare := comparing(x, y, inner)
		if isBasic(array.Elem(), types.IsOrdered) {
			compare = p.comparer(array.Elem())
		}
		return []code.Expr{p.runtime.slices.call("CompareFunc", code.Index{X: a}, code.Index{X: b}, compare)}
	}
	parts, all := p.parts(t)
	// A struct that hides its fields, such as time.Time or netip.Addr, may say how it is ordered.
	if compare := methodOf(t, "Compare"); !all && len(parts) == 0 && compare != nil && isStruct(t) &&
		types.Identical(compare.Params(), types.NewTuple(types.NewParam(0, nil, "", t))) &&
		types.Identical(compare.Results(), types.NewTuple(types.NewParam(0, nil, "", intType))) {
		return []code.Expr{method(a, "Compare", b)}
	}
	var list []code.Expr
	for _, part := range parts {
		list = append(list, p.comparisons(part.of(a), part.of(b), part.typ)...)
	}
	return list
}

// lead tells a sort the part of a value that [planning.comparer] goes by first, if a radix can order that.
func (p *planning) lead(sort code.Expr, whole types.Type) steps {
	by := typed("by", whole)
	x, t := code.Expr(by), whole
	for {
		parts, _ := p.parts(t)
		first := slices.IndexFunc(parts, func(part part) bool { return p.hasOrder(part.typ) })
		if first < 0 {
			break
		}
		x, t = parts[first].of(x), parts[first].typ
	}
	name, result := "LeadNumber", types.Type(uint64Type)
	var toNumber code.Expr
	switch {
	case isBasic(t, types.IsUnsigned):
		x = convert(x, t, uint64Type)
	case isBasic(t, types.IsBoolean):
		toNumber, x = p.runtime.keyed.name("Bool"), convert(x, t, boolType)
	case isBasic(t, types.IsInteger):
		toNumber, x = p.runtime.ops.name("IntLead"), convert(x, t, int64Type)
	case isBasic(t, types.IsFloat):
		toNumber, x = p.runtime.ops.name("FloatLead"), convert(x, t, types.Typ[types.Float64])
	case p.runtime.time.names(t, "Time"):
		toNumber = p.runtime.ops.name("TimeLead")
	case isBasic(t, types.IsString):
		name, result, x = "LeadText", stringType, convert(x, t, stringType)
	default:
		return nil
	}
	if toNumber != nil && x == code.Expr(by) {
		return steps{assign(toNumber, field(sort, name))}
	} else if toNumber != nil {
		x = call(toNumber, x)
	}
	return steps{assign(lambda(vars(by), result, code.Return{Value: x}), field(sort, name))}
}

func isStruct(t types.Type) bool {
	_, ok := t.Underlying().(*types.Struct)
	return ok
}
