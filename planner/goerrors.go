package planner

import (
	"errors"
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/dfgen/dfgen/dsl"
)

// Go's own complaints, put in terms of the .df file.

const fileConnectorPath = modulePath + "/connectors/file"

var cannotInfer = regexp.MustCompile(`^in call to (\S+), cannot infer (\w+)`)

// reportGo reports what the type checker found wrong with an argument.
func (p *planning) reportGo(e *goExpr, err error) {
	problem, _ := errors.AsType[types.Error](err)
	if strings.Contains(problem.Msg, "invalid type") {
		p.reportBadGo(e.Pos, e.subject())
		return
	}
	pos := e.Pos
	if p.Fset.File(problem.Pos) == e.file {
		pos = e.position(e.file.Offset(problem.Pos))
	}
	lines := strings.Split(strings.ReplaceAll(problem.Msg, `"`+flowPath+`"`, "flow"), "\n")
	d := p.errorf(pos, "%s", lines[0])
	for _, line := range lines[1:] {
		d.Note("%s", strings.TrimSpace(line))
	}
	name, undefined := strings.CutPrefix(lines[0], "undefined: ")
	selector, record := selectorAt(e.syntax, problem.Pos), e.scope.Lookup("it")
	uninferred := cannotInfer.FindStringSubmatch(lines[0])
	switch {
	case undefined && specialNames[name] != "":
		d.Message = "there is no " + name + " here: this argument is evaluated once, not for each record"
	case undefined && slices.ContainsFunc(p.operators, func(op *operator) bool { return op.name == name }):
		d.Message = name + " is a stream, and this argument must be Go"
		d.Note("to read the stream, start a chain with it; to pair its records with these, use join")
	case undefined && record != nil && slices.Contains(p.selectable(record.Type()), name):
		d.Note("did you mean it.%s?", name)
	case undefined && record != nil && len(name) == 1:
		d.Note("the record is called \"it\"")
	case undefined:
		var locals []string
		for ident := range e.info.Defs {
			locals = append(locals, ident.Name)
		}
		p.explainUndefined(d, name, selector != nil && selector.Sel.Pos() != problem.Pos, e.scope, locals)
	case uninferred != nil:
		d.Message = uninferred[1] + " needs a type for " + uninferred[2]
		if record != nil {
			d.Note("if that is the record's, write %s[%s](...)", uninferred[1], p.describe(record.Type()))
		} else {
			d.Note("write it in brackets: %s[YourType](...)", uninferred[1])
		}
	case selector != nil && strings.Contains(lines[0], "has no field or method") && !strings.Contains(lines[0], "but does have"):
		offer(d, selector.Sel.Name, p.selectable(e.info.TypeOf(selector.X)))
	}
}

// recordExpr is goExpr for an argument that sees an operator's records.
func (p *planning) recordExpr(op *operator, arg *dsl.Arg) *goExpr {
	known := len(*p.problems)
	e := p.goExpr(arg.Text, op.record())
	for _, d := range (*p.problems)[known:] {
		explainRecord(d, op)
	}
	return e
}

// explainRecord adds to a complaint about "it" that the operator before gives
// something other than it seems to.
func explainRecord(d *dsl.Diagnostic, op *operator) {
	if len(op.inputs) == 0 {
		return
	}
	from := op.inputs[0].from
	if from == nil || from.record == nil || !from.isMain() {
		return
	}
	before := from.op
	wantsPair := strings.HasPrefix(d.Message, "it.Key undefined") || strings.HasPrefix(d.Message, "it.Value undefined")
	_, isSlice := from.record.Underlying().(*types.Slice)
	switch {
	case wantsPair && before.foldTime != nil && before.inputs[0].from.key == nil && before.inputs[0].from.window == nil:
		d.Note("%s: this %s has no key, so it gives a bare value; to group its records, put key(...) before it", before.pos(), before.kind.name)
	case strings.HasPrefix(d.Message, "cannot use it ") && before.kind.name == "map" && (isSlice || strings.HasPrefix(from.record.String(), "iter.Seq[")):
		d.Note("%s: this map gives all the elements as one record; for a record each, use flatmap", before.pos())
	}
}

// explainUndefined notes what a name, which may be "package.Name", should have been.
func (pkg *goPackage) explainUndefined(d *dsl.Diagnostic, name string, isQualifier bool, scope *types.Scope, candidates []string) {
	if qualifier, member, qualified := strings.Cut(name, "."); qualified {
		_, object := scope.LookupParent(qualifier, token.NoPos)
		if imported, ok := object.(*types.PkgName); ok && token.IsIdentifier(member) {
			suggest(d, member, slices.DeleteFunc(imported.Imported().Scope().Names(), func(s string) bool { return !token.IsExported(s) }))
		}
		return
	}
	for ; scope != nil; scope = scope.Parent() {
		for _, candidate := range scope.Names() {
			_, isPackage := scope.Lookup(candidate).(*types.PkgName)
			if isQualifier && scope != types.Universe || !isQualifier && !isPackage {
				candidates = append(candidates, candidate)
			}
		}
	}
	switch syntax := firstError(pkg.Package, packages.ParseError); {
	case syntax != "":
		d.Note("a syntax error may hide it: %s", syntax)
	case isQualifier && name == "file":
		d.Note("import %q in this file", fileConnectorPath)
	case isQualifier && pkg.program.byPath[name] != nil:
		d.Note("import %q in this file", name)
	case isQualifier && !suggest(d, name, candidates):
		d.Note("if %s is a package, import it in this file", name)
	case !isQualifier:
		suggest(d, name, candidates)
	}
}

// selectorAt gives the selector that has a name at a position, on either side of its dot.
func selectorAt(root ast.Node, pos token.Pos) *ast.SelectorExpr {
	for node := range ast.Preorder(root) {
		if s, ok := node.(*ast.SelectorExpr); ok {
			if _, isName := s.X.(*ast.Ident); s.Sel.Pos() == pos || isName && s.X.Pos() == pos {
				return s
			}
		}
	}
	return nil
}

// selectable gives the fields and methods of a type that this package can use.
func (pkg *goPackage) selectable(t types.Type) []string {
	if t == nil {
		return nil
	}
	holder := t.Underlying()
	if pointer, ok := holder.(*types.Pointer); ok {
		holder = pointer.Elem().Underlying()
	}
	objects := members(holder)
	for _, selection := range typeutil.IntuitiveMethodSet(t, nil) {
		objects = append(objects, selection.Obj())
	}
	var names []string
	for _, object := range objects {
		if (object.Exported() || object.Pkg() == pkg.Types) && !slices.Contains(names, object.Name()) {
			names = append(names, object.Name())
		}
	}
	return names
}

// reportBadGo reports that a mistake in a .go file is in the way. It does so
// once a package, since one such mistake can spoil many arguments.
func (p *planning) reportBadGo(pos dsl.Pos, subject string) {
	if !p.isNews("bad Go") {
		return
	}
	d := p.errorf(pos, "%s depends on Go code that does not compile", subject)
	for _, loaded := range slices.Backward(slices.Collect(packages.Postorder([]*packages.Package{p.Package}))) {
		for _, kind := range []packages.ErrorKind{packages.ParseError, packages.TypeError} {
			if cause := firstError(loaded, kind); cause != "" {
				d.Note("%s", cause)
				return
			}
		}
	}
}

// firstError gives a package's first error of one kind, other than those that
// come of stubs and of dropping function bodies.
func firstError(loaded *packages.Package, kind packages.ErrorKind) string {
	for _, e := range loaded.Errors {
		artificial := strings.Contains(e.Pos, implicitFile+":") || strings.Contains(e.Pos, outputSuffix+":") ||
			isUnusedImport(e.Msg) || strings.Contains(e.Msg, "already declared through") || strings.HasPrefix(e.Msg, "\t")
		if e.Kind == kind && !artificial {
			message, _, _ := strings.Cut(e.Msg, "\n")
			return fmt.Sprintf("%s: %s", e.Pos, message)
		}
	}
	return ""
}

func isUnusedImport(message string) bool {
	return strings.Contains(message, " imported ") && strings.HasSuffix(message, "and not used")
}

// firstSyntaxError gives the place and text of a parser's first complaint.
func firstSyntaxError(err error) (offset int, message string) {
	if list, ok := errors.AsType[scanner.ErrorList](err); ok && len(list) > 0 {
		return list[0].Pos.Offset, list[0].Msg
	}
	return 0, err.Error()
}
