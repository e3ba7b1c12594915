package planner

import (
	"errors"
	"fmt"
	"go/ast"
	"go/scanner"
	"go/types"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/planner/code"
)

// goPackage is what the dataflows of one package share.
type goPackage struct {
	*packages.Package
	runtime     *runtimeAPI
	customKinds map[string]*kind
	goError     string // the first in the package's own Go files
	graphVars   map[string]bool
}

func planPackage(loaded *packages.Package, sources []*source, problems *dsl.Diagnostics) ([]*File, error) {
	runtime, err := findRuntime(loaded)
	if err != nil {
		return nil, err
	}
	pkg := &goPackage{Package: loaded, runtime: runtime, customKinds: map[string]*kind{}, graphVars: map[string]bool{}}
	if !pkg.checkClauses(sources, problems) {
		return nil, nil
	}
	for _, s := range sources {
		pkg.declareOperators(s, problems)
	}
	declared := map[string]dsl.Pos{}
	var files []*File
	for _, s := range sources {
		file := &File{Source: s.Path, Output: s.output, Constraint: s.Constraint, Package: loaded.Types}
		files = append(files, file)
		for _, spec := range s.Imports {
			if spec.Name.Value == "_" {
				file.BlankImports = append(file.BlankImports, spec.Path)
			}
		}
		pkg.reportStubErrors(s, problems)
		for _, d := range s.Dataflows {
			if scope := pkg.scopeOf(s, d, declared, problems); scope != nil {
				p := &planning{goScope: scope, decl: d, problems: problems}
				p.plan = scope.newPlan(d)
				p.plan.planning = p
				file.Plans = append(file.Plans, p.run())
			}
		}
	}
	return files, nil
}

// checkClauses reports whether the package is sound enough to type arguments in.
func (pkg *goPackage) checkClauses(sources []*source, problems *dsl.Diagnostics) bool {
	before := len(*problems)
	isStub := func(path string) bool {
		return slices.ContainsFunc(sources, func(s *source) bool { return s.output == path })
	}
	name, namedBy := sources[0].Package.Value, sources[0].Path
	for _, file := range pkg.Syntax {
		if path := pkg.Fset.File(file.FileStart).Name(); !isStub(path) && file.Name.Name != "" {
			name, namedBy = file.Name.Name, path
			break
		}
	}
	for _, s := range sources {
		if s.Package.Value != name {
			problems.Add(s.Package.Pos, "this file is in package %s, but %s is in package %s", s.Package.Value, filepath.Base(namedBy), name).
				Note("write \"package %s\"", name)
		}
	}
	for _, e := range pkg.TypeErrors {
		if pos := pkg.Fset.Position(e.Pos); !e.Soft && !isStub(pkg.Fset.File(e.Pos).Name()) && pkg.goError == "" {
			pkg.goError = fmt.Sprintf("%s: %s", pos, e.Msg)
		}
	}
	for _, e := range pkg.Errors {
		if e.Kind == packages.ParseError && len(*problems) == before {
			pkg.goError = e.Error()
			break
		}
	}
	return len(*problems) == before
}

// reportStubErrors reports what Go finds wrong with a file's imports and parameters.
func (pkg *goPackage) reportStubErrors(s *source, problems *dsl.Diagnostics) {
	for _, e := range pkg.TypeErrors {
		pos := pkg.Fset.Position(e.Pos)
		if pos.Filename != s.output || e.Soft || strings.HasPrefix(e.Msg, "\t") {
			continue
		}
		pos.Filename = s.Path
		i := slices.IndexFunc(s.Dataflows, func(d *dsl.Dataflow) bool { return within(pos, d.Params.Span) })
		if i >= 0 {
			s.broken[s.Dataflows[i]] = true
			problems.Add(pos, "%s", e.Msg)
		} else if len(s.Imports) > 0 && pos.Line <= s.Imports[len(s.Imports)-1].End.Line && !strings.HasPrefix(e.Msg, "could not import") {
			problems.Add(pos, "%s", e.Msg)
		}
	}
	for _, spec := range s.Imports {
		imported := pkg.Imports[spec.Path]
		switch {
		case spec.Path == "C":
			problems.Add(spec.Pos, "a .df file cannot import \"C\"").Note("wrap the call in a function in a .go file")
		case imported == nil || len(imported.GoFiles) == 0:
			d := problems.Add(spec.Pos, "cannot find package %q", spec.Path)
			if first, _, _ := strings.Cut(spec.Path, "/"); strings.Contains(first, ".") {
				d.Note("Go's tools do not see imports in .df files; run \"go get %s\"", spec.Path)
			}
		case !importable(pkg.PkgPath, spec.Path) || imported.Name == "main":
			problems.Add(spec.Pos, "package %s cannot import %q", pkg.PkgPath, spec.Path)
		default:
			continue
		}
		for _, d := range s.Dataflows {
			s.broken[d] = true
		}
	}
}

func within(pos dsl.Pos, span dsl.Span) bool {
	before := func(a, b dsl.Pos) bool { return a.Line < b.Line || a.Line == b.Line && a.Column <= b.Column }
	return before(span.Pos, pos) && before(pos, span.End)
}

// scopeOf gives nil for a dataflow whose heading has a mistake.
func (pkg *goPackage) scopeOf(s *source, d *dsl.Dataflow, declared map[string]dsl.Pos, problems *dsl.Diagnostics) *goScope {
	name := d.Name.Value
	if earlier, taken := declared[name]; taken {
		problems.Add(d.Name.Pos, "dataflow %s is declared twice", name).Note("%s: the other one is here", earlier)
		return nil
	}
	declared[name] = d.Name.Pos
	if name == "_" || name == "init" || name == "main" && pkg.Name == "main" {
		problems.Add(d.Name.Pos, "a dataflow cannot be named %s, which means something else to Go", name)
		return nil
	}
	if other := pkg.declaredInGo(name); other != nil {
		problems.Add(d.Name.Pos, "%s is already declared in this package", name).
			Note("%s: the other one is here", pkg.Fset.Position(other.Pos())).Note("rename one of them")
		return nil
	}
	function, _ := pkg.Types.Scope().Lookup(name).(*types.Func)
	if s.broken[d] || function == nil {
		return nil
	}
	scope := &goScope{goPackage: pkg, function: function, params: map[types.Object]*code.Var{}, declared: map[string]bool{}}
	for param := range function.Signature().Params().Variables() {
		if meaning, special := specialNames[param.Name()]; special {
			pos := pkg.Fset.Position(param.Pos())
			pos.Filename = s.Path
			problems.Add(pos, "a parameter cannot be named %s, which in an argument is %s", param.Name(), meaning).Note("rename it")
			scope = nil
		}
	}
	return scope
}

// declaredInGo finds a package-level name in the user's own Go files.
func (pkg *goPackage) declaredInGo(name string) *ast.Ident {
	for _, file := range pkg.Syntax {
		if len(file.Imports) > 0 && slices.ContainsFunc(file.Imports, func(i *ast.ImportSpec) bool { return i.Name != nil && i.Name.Name == "_dfgen" }) {
			continue
		}
		for _, decl := range file.Decls {
			for _, ident := range declaredBy(decl) {
				if ident.Name == name {
					return ident
				}
			}
		}
	}
	return nil
}

func declaredBy(decl ast.Decl) []*ast.Ident {
	var names []*ast.Ident
	switch d := decl.(type) {
	case *ast.FuncDecl:
		if d.Recv == nil {
			names = append(names, d.Name)
		}
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			switch s := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, s.Name)
			case *ast.ValueSpec:
				names = append(names, s.Names...)
			}
		}
	}
	return names
}

func (s *goScope) newPlan(d *dsl.Dataflow) *Plan {
	signature := s.function.Signature()
	plan := &Plan{Name: d.Name.Value, Variadic: signature.Variadic(), Result: types.NewPointer(s.runtime.flow.typ("Dataflow"))}
	for _, comment := range d.Doc {
		plan.Doc = append(plan.Doc, comment.Value)
	}
	for param := range signature.Params().Variables() {
		s.params[param] = typed(param.Name(), param.Type())
		plan.Params = append(plan.Params, s.params[param])
	}
	base := untitle(plan.Name) + "Graph"
	name := base
	for n := 2; s.graphVars[name] || s.Types.Scope().Lookup(name) != nil; n++ {
		name = base + strconv.Itoa(n)
	}
	s.graphVars[name] = true
	plan.GraphVar = variable(name)
	return plan
}

// firstSyntaxError gives the place and text of a parser's first complaint.
func firstSyntaxError(err error) (offset int, message string) {
	if list, ok := errors.AsType[scanner.ErrorList](err); ok && len(list) > 0 {
		return list[0].Pos.Offset, list[0].Msg
	}
	return 0, err.Error()
}
