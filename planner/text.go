package planner

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/dfgen/dfgen/planner/code"
)

// What the planner knows of package strings.

var (
	// normalisers have no effect, cannot fail, and seldom give one result for many texts.
	normalisers = []string{
		"ToLower", "ToUpper", "ToTitle", "ToValidUTF8", "ReplaceAll",
		"Trim", "TrimLeft", "TrimRight", "TrimPrefix", "TrimSuffix", "TrimSpace",
	}
	splitters = []string{"Fields", "FieldsSeq"}
)

// recipe is how normalisers make a variable's value from some text.
type recipe struct {
	text  code.Expr
	apply func(text code.Expr) code.Expr
	name  string // the same for recipes that do the same
}

// isOneOf reports whether some syntax names one of the given functions of package strings.
func (p *planning) isOneOf(names []string, f *function, syntax ast.Expr) bool {
	if selector, ok := ast.Unparen(syntax).(*ast.SelectorExpr); ok {
		callee, ok := f.info.Uses[selector.Sel].(*types.Func)
		return ok && callee.Pkg() == p.runtime.strings.Package && callee.Signature().Recv() == nil && slices.Contains(names, callee.Name())
	}
	return false
}

// textOf gives the first argument, if some syntax is a call of one of those functions whose others are constants.
func (p *planning) textOf(names []string, f *function, syntax ast.Expr) ast.Expr {
	call, ok := ast.Unparen(syntax).(*ast.CallExpr)
	if !ok || f.called || f.once != nil || f.blocks || !p.isOneOf(names, f, call.Fun) || f.changesRecord() || f.capturesRecord() ||
		!types.Identical(f.info.TypeOf(call.Args[0]), stringType) || slices.ContainsFunc(call.Args[1:], f.needsLoop) {
		return nil
	}
	return call.Args[0]
}

// needsLoop is false for a constant, unless that names the record, as the length of an array can.
func (f *function) needsLoop(syntax ast.Expr) bool {
	return f.mentionedIn(syntax) || f.info.Types[syntax].Value == nil
}

// cut gives a part of a pasted argument, and a function that puts something else in its place.
func (f *function) cut(whole code.Expr, syntax ast.Expr) (part code.Expr, replace func(code.Expr) code.Expr) {
	pasted, start, end := whole.(code.Pasted), f.file.Offset(syntax.Pos()), f.file.Offset(syntax.End())
	inner := code.Pasted{Pos: f.position(start), Text: pasted.Text[start:end]}
	var before, after []code.Hole
	for _, hole := range pasted.Holes {
		switch {
		case hole.End <= start:
			before = append(before, hole)
		case hole.Start >= end:
			after = append(after, hole)
		default:
			inner.Holes = append(inner.Holes, code.Hole{Start: hole.Start - start, End: hole.End - start, Value: hole.Value})
		}
	}
	return inner, func(other code.Expr) code.Expr {
		changed := pasted
		changed.Holes = slices.Concat(before, []code.Hole{{Start: start, End: end, Value: other}}, after)
		return changed
	}
}

// fieldsOf gives the runtime's faster equal of a function that splits text at spaces, or nil for any other.
func (l *loop) fieldsOf(op *operator, f *function, r record) code.Expr {
	if f.called && l.isOneOf(splitters, f, f.syntax) {
		return l.runtime.ops.call("Fields", r.value)
	}
	if syntax := l.textOf(splitters, f, f.syntax); syntax != nil {
		text, _ := f.cut(l.expr(f, r.at, op.scope.depth, r.value), syntax)
		return l.runtime.ops.call("Fields", text)
	}
	return nil
}

// compute is evaluate, but notes the recipe of a result that is normalised
// text, and leaves it out if nothing needs it for each record.
func (l *loop) compute(op *operator, f *function, r record, hint string, then func(result code.Expr) steps) steps {
	if part := l.widePart(f, r.value); part != nil {
		return then(part)
	}
	own, first := l.recipeOf(op, f, r)
	if own == nil {
		return l.evaluate(op, f, r, hint, then)
	}
	result := variable(hint)
	first = append(first, let(own.apply(own.text), result))
	if earlier, known := l.recipeFor(own.text); known {
		apply := own.apply
		own = &recipe{earlier.text, func(text code.Expr) code.Expr { return apply(earlier.apply(text)) }, earlier.name + " | " + own.name}
	}
	if l.recipes == nil {
		l.recipes = map[*code.Var]recipe{}
	}
	l.recipes[result] = *own
	return append(first, then(result)...)
}

func (l *loop) recipeFor(value code.Expr) (recipe, bool) {
	v, _ := value.(*code.Var)
	known, ok := l.recipes[v]
	return known, ok
}

// recipeOf gives a function's recipe, if it has one, and the steps that find its text.
func (l *loop) recipeOf(op *operator, f *function, r record) (*recipe, steps) {
	if f.called && l.isOneOf(normalisers, f, f.syntax) {
		return &recipe{r.value, func(text code.Expr) code.Expr { return l.expr(f, r.at, op.scope.depth, text) }, op.label()}, nil
	}
	syntax := f.syntax
	for l.textOf(normalisers, f, syntax) != nil {
		syntax = l.textOf(normalisers, f, syntax)
	}
	ident, _ := syntax.(*ast.Ident)
	isRecord := ident != nil && ident.Name == "it" && f.isSpecial(ident)
	if _, known := l.recipeFor(r.value); syntax == f.syntax && (!isRecord || !known) {
		return nil, nil
	}
	part, replace := f.cut(l.expr(f, r.at, op.scope.depth, r.value), syntax)
	if isRecord {
		return &recipe{r.value, replace, op.label()}, nil
	}
	text := variable("text")
	return &recipe{text, replace, op.label()}, steps{bind(part, text)}
}

// earlyGroups is what a combiner groups by. If the key is normalised text, that
// is the text as it stands, which is then normalised once for each group.
type earlyGroups struct {
	hashing
	raw   hashing // for a record that is not combined; its steps follow the others
	rekey code.Expr
	name  string
}

func (l *loop) groupEarly(f *folding, h hashing, value code.Expr) earlyGroups {
	made, known := l.recipeFor(h.key)
	if !known || f.inPlace { // a fold may depend on the order of its records
		raw := h
		raw.steps = nil
		return earlyGroups{hashing: h, raw: raw}
	}
	key := variable("key")
	raw := l.hashed(key, stringType, value)
	raw.steps = append(steps{bind(made.apply(made.text), key)}, raw.steps...)
	text, result := typed("text", stringType), variable("key")
	return earlyGroups{l.hashed(made.text, stringType, value), raw, &code.Func{
		Params: vars(text), Results: []types.Type{uint64Type, stringType},
		Body: steps{bind(made.apply(text), result), code.Return{Value: l.hash(result, stringType), Err: result}},
	}, made.name}
}

func (e earlyGroups) wire(combiner code.Expr) steps {
	if e.rekey == nil {
		return nil
	}
	return steps{assign(e.rekey, field(combiner, "Rekey"))}
}
