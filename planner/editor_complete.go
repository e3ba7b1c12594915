package planner

import (
	"context"
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/dsl"
)

// Completion is a name that can be written at some place.
type Completion struct {
	Name, Detail, Doc string
	Kind              CompletionKind
}

// CompletionKind says what a name stands for.
type CompletionKind int

// The kinds of name.
const (
	KeywordName CompletionKind = iota
	OperatorName
	OptionName
	StreamName
	VariableName
	FieldName
	ConstantName
	FunctionName
	TypeName
	PackageName
)

// placeholder finishes the name that is being typed, or stands for one that is not begun.
// The stubs' own names have it too, so no name that has it is offered.
const placeholder = "_dfgen"

// Complete gives the names that fit at an offset in one of the unsaved files, the
// likeliest first. It leaves to the editor to match them with what is typed there.
func (w *Workspace) Complete(ctx context.Context, unsaved map[string][]byte, path string, offset int) []Completion {
	edited := maps.Clone(unsaved)
	edited[path] = mend(path, unsaved[path], offset)
	a, _ := w.Analyze(ctx, edited) // the syntax alone still gives some
	c := a.cursorAt(path, offset+1)
	switch ref := c.streamRef(); {
	case around(c, c.file.Comments).Value != "", c.custom != nil, around(c, c.file.Imports) != nil:
		return nil
	case !c.decl.Pos.IsValid():
		return keywords("dataflow", "durable", "pipeline", "operator", "import")
	case ref != nil && c.isIn(ref.Port.Span):
		return c.ports(ref.Name.Value)
	case ref != nil && c.arg == nil && c.chain.Name.Value == "":
		return slices.Concat(c.streamNames(), c.operatorNames(true), keywords("loop", "stable"))
	case ref != nil && c.arg == nil:
		return slices.Concat(c.streamNames(), c.operatorNames(true), keywords("stable"))
	case ref != nil:
		return slices.Concat(c.streamNames(), c.options())
	case c.call != nil && c.isIn(c.call.Name.Span):
		return c.operatorNames(c.call == c.chain.Calls[0] && c.chain.Source == nil)
	case c.arg != nil && c.isIn(c.arg.Label.Span):
		return c.options()
	case c.arg != nil && c.arg.Label.Value == "over":
		return keywords("epoch", "all")
	}
	return slices.Concat(c.options(), c.goNames())
}

// mend makes a half-written line parse, if closing a few brackets will do it.
func mend(path string, text []byte, offset int) (best []byte) {
	fewest := 0
	for _, ending := range []string{"", "()", ")", "))", "})", "])", ")))", "}))", ")})"} {
		mended := slices.Concat(text[:offset], []byte(placeholder+ending), text[offset:])
		_, err := dsl.Parse(path, mended)
		if mistakes, _ := errors.AsType[dsl.Diagnostics](err); best == nil || len(mistakes) < fewest {
			best, fewest = mended, len(mistakes)
		}
		if fewest == 0 {
			break
		}
	}
	return best
}

func keywords(words ...string) (list []Completion) {
	for _, word := range words {
		list = append(list, Completion{Name: word, Kind: KeywordName})
	}
	return list
}

func (c *cursor) streamNames() (list []Completion) {
	p, _ := c.operators()
	streams := c.streams()
	for _, name := range slices.Sorted(maps.Keys(streams)) {
		if op := streams[name]; op.hasMainOutput() {
			list = append(list, Completion{Name: name, Detail: p.describeStream(op.outputs[0]), Kind: StreamName})
		}
	}
	return list
}

func (c *cursor) ports(stream string) (list []Completion) {
	p, _ := c.operators()
	if op := c.streams()[stream]; op != nil {
		for _, out := range op.outputs {
			if !out.isMain() && (out.record != nil || !op.checked) {
				list = append(list, Completion{Name: out.name, Detail: p.describeStream(out), Kind: StreamName})
			}
		}
	}
	return list
}

// operatorNames gives those that can start a chain, or else those that can continue one.
func (c *cursor) operatorNames(atStart bool) (list []Completion) {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		if k := kinds[name]; k.variadic || atStart == (len(k.inputs) == 0) {
			names = append(names, name)
		}
	}
	for _, s := range c.sources {
		for _, decl := range s.Operators {
			names = append(names, decl.Name.Value)
		}
		for _, decl := range s.Pipelines {
			if !atStart {
				names = append(names, decl.Name.Value)
			}
		}
	}
	for _, name := range names {
		d := c.describeOperator(name)
		list = append(list, Completion{name, d.Code, d.Doc, OperatorName})
	}
	return list
}

// options gives the labels that the call still lacks, if the cursor is in an argument's first word.
func (c *cursor) options() (list []Completion) {
	op := c.operator()
	if op == nil || c.arg == nil {
		return nil
	}
	colon := ""
	if ref, ok := dsl.ParseStreamRef(c.arg.Text); ok && ref.Port.Value == "" && c.arg.Label.Value == "" {
		colon = ": "
	} else if !c.isIn(c.arg.Label.Span) {
		return nil
	}
	options := op.kind.options
	if op.kind.custom {
		for _, input := range op.kind.inputs {
			options = append(options, option{usage: input + ": stream"})
		}
	}
	for _, o := range options {
		if !slices.ContainsFunc(c.call.Args, func(arg *dsl.Arg) bool { return arg.Label.Value == o.label() }) {
			list = append(list, Completion{o.label() + colon, o.usage, plainText(o.doc), OptionName})
		}
	}
	return list
}

func (c *cursor) goNames() (list []Completion) {
	e := c.goExpr()
	if e == nil {
		return nil
	}
	p, _ := c.operators()
	seen := map[string]bool{}
	for _, object := range c.candidates(p, e) {
		name := object.Name()
		usable := object.Exported() || object.Pkg() == p.Types || object.Pkg() == nil
		if usable && !seen[name] && name != "_" && !strings.Contains(name, placeholder) && token.IsIdentifier(name) {
			seen[name], list = true, append(list, p.completion(object))
		}
	}
	return list
}

// candidates gives what follows a dot, or else all that is in scope, the nearest first.
func (c *cursor) candidates(p *planning, e *goExpr) (objects []types.Object) {
	addAll := func(scope *types.Scope) {
		for _, name := range scope.Names() {
			objects = append(objects, scope.Lookup(name))
		}
	}
	ident, selector := c.identIn(e)
	switch {
	case ident == nil:
		return nil
	case selector == nil:
		for scope := e.scope.Innermost(ident.Pos()); scope != nil; scope = scope.Parent() {
			addAll(scope)
		}
		return objects
	}
	qualifier, _ := selector.X.(*ast.Ident)
	if imported, ok := e.info.Uses[qualifier].(*types.PkgName); ok {
		addAll(imported.Imported().Scope())
		return objects
	}
	operand := e.info.TypeOf(selector.X)
	for _, name := range p.selectable(operand) {
		if object, _, _ := types.LookupFieldOrMethod(operand, true, p.Types, name); object != nil {
			objects = append(objects, object)
		}
	}
	return objects
}

func (s *goScope) completion(object types.Object) Completion {
	item := Completion{Name: object.Name(), Detail: s.describe(object.Type()), Kind: ConstantName}
	switch o := object.(type) {
	case *types.PkgName:
		item.Kind, item.Detail = PackageName, o.Imported().Path()
	case *types.TypeName:
		item.Kind, item.Detail = TypeName, ""
	case *types.Builtin:
		item.Kind, item.Detail = FunctionName, ""
	case *types.Func:
		item.Kind = FunctionName
	case *types.Var:
		if item.Kind = VariableName; o.IsField() {
			item.Kind = FieldName
		}
	}
	return item
}
