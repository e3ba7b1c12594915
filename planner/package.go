package planner

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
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
	program     *goProgram
	runtime     *runtimeAPI
	ownFiles    []*ast.File          // the user's Go, without the stubs
	ownNames    map[string]token.Pos // what those declare or import
	otherNames  map[string]bool      // declared by tests, and by files that this build leaves out
	dataflows   map[string]dsl.Pos
	operators   map[string]dsl.Pos
	customKinds map[string]*kind
	graphVars   map[string]bool
	reported    map[string]bool // see isNews
}

// plan gives files that are fit to use only if it finds no problems.
func (g *goProgram) plan(f *folder, problems *dsl.Diagnostics) ([]*File, error) {
	loaded, sources, err := g.packageIn(f)
	if err != nil || len(sources) == 0 {
		return nil, err
	}
	pkg := &goPackage{
		Package: loaded, program: g, otherNames: unloadedNames(loaded),
		dataflows: map[string]dsl.Pos{}, operators: map[string]dsl.Pos{},
		customKinds: map[string]*kind{}, graphVars: map[string]bool{}, reported: map[string]bool{},
	}
	if pkg.readOwnFiles(sources); !pkg.checkClauses(sources, problems) {
		return nil, nil
	}
	if pkg.runtime, err = findRuntime(loaded); err != nil {
		return nil, err
	}
	for _, s := range sources {
		pkg.declareOperators(s, problems)
		pkg.declarePipelines(s, problems)
	}
	var files []*File
	for _, s := range sources {
		var own dsl.Diagnostics
		files = append(files, pkg.planFile(s, &own))
		*problems = append(*problems, capped(own)...)
	}
	return files, nil
}

// isNews is true the first time that it is asked about a mistake. One that is in
// the package's Go shows up at each use, and is reported only at the first.
func (pkg *goPackage) isNews(mistake ...string) bool {
	key := strings.Join(mistake, "\n")
	known := pkg.reported[key]
	pkg.reported[key] = true
	return !known
}

// planFile stops early if the file has more mistakes than will be shown.
func (pkg *goPackage) planFile(s *source, problems *dsl.Diagnostics) *File {
	file := &File{Source: s.Path, Output: s.output, Constraint: s.Constraint, Package: pkg.Types, OtherNames: pkg.otherNames}
	for _, spec := range s.Imports {
		if spec.Name.Value == "_" {
			file.BlankImports = append(file.BlankImports, spec.Path)
		}
	}
	imported := pkg.checkImports(s, problems)
	for _, d := range s.Dataflows {
		if len(*problems) > dsl.MaxErrors {
			break
		}
		if !pkg.checkName(d.Name, problems) || !parseParams(d.Params, problems) || !imported || pkg.reportStubErrors(s, d.Params.Span, problems) {
			continue
		}
		if scope := pkg.scopeOf(s, d.Name.Value, problems); scope != nil {
			p := &planning{goScope: scope, decl: d, problems: new(dsl.Diagnostics), excused: map[string]bool{}, placed: map[*dsl.Diagnostic]bool{}}
			p.plan = scope.newPlan(d)
			p.plan.planning = p
			file.Plans, file.plannings = append(file.Plans, p.run()), append(file.plannings, p)
			*problems = append(*problems, *p.problems...)
		}
	}
	return file
}

func (pkg *goPackage) readOwnFiles(sources []*source) {
	isStub := map[string]bool{}
	for _, s := range sources {
		isStub[s.output] = true
	}
	pkg.ownNames = map[string]token.Pos{}
	for _, file := range pkg.Syntax {
		if isStub[pkg.Fset.File(file.FileStart).Name()] || file.Name.Name == "" {
			continue
		}
		pkg.ownFiles = append(pkg.ownFiles, file)
		for _, ident := range declaredIn(file) {
			pkg.ownNames[ident.Name] = ident.Pos()
		}
		if imports := pkg.Types.Scope().Innermost(file.Package); imports != nil {
			for _, name := range imports.Names() {
				pkg.ownNames[name] = imports.Lookup(name).Pos()
			}
		}
	}
}

// checkClauses reports whether the .df files are all in the package of the Go beside them.
func (pkg *goPackage) checkClauses(sources []*source, problems *dsl.Diagnostics) bool {
	before := len(*problems)
	name, namedBy := sources[0].Package.Value, sources[0].Path
	if len(pkg.ownFiles) > 0 {
		name, namedBy = pkg.ownFiles[0].Name.Name, pkg.Fset.Position(pkg.ownFiles[0].Package).Filename
	}
	for _, s := range sources {
		if s.Package.Value != name {
			problems.Add(s.Package.Pos, "this file is in package %s, but %s is in package %s", s.Package.Value, filepath.Base(namedBy), name).
				Note("write \"package %s\"", name)
		}
	}
	return len(*problems) == before
}

// checkName reports whether a dataflow's function can have its name.
func (pkg *goPackage) checkName(written dsl.Text, problems *dsl.Diagnostics) bool {
	switch name := written.Value; {
	case name == "_" || name == "init" || name == "main" && pkg.Name == "main" || types.Universe.Lookup(name) != nil:
		problems.Add(written.Pos, "a dataflow cannot be named %s, which means something else to Go", name).Note("rename it")
	case pkg.dataflows[name].Line > 0:
		problems.Add(written.Pos, "dataflow %s is declared twice", name).Note("%s: the other one is here", pkg.dataflows[name])
	case pkg.ownNames[name].IsValid():
		problems.Add(written.Pos, "%s is already declared in this package", name).
			Note("%s: the other one is here", pkg.Fset.Position(pkg.ownNames[name])).Note("rename one of them")
	default:
		pkg.dataflows[name] = written.Pos
		return true
	}
	return false
}

// scopeOf gives nil after reporting a parameter that has a special name.
func (pkg *goPackage) scopeOf(s *source, name string, problems *dsl.Diagnostics) *goScope {
	function := pkg.Types.Scope().Lookup(name).(*types.Func)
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

// unloadedNames gives the package-level names of the Go files that were not
// loaded. Generated code is compiled beside those too.
func unloadedNames(loaded *packages.Package) map[string]bool {
	names := map[string]bool{}
	entries, _ := os.ReadDir(loaded.Dir) // it has just been read
	for _, entry := range entries {
		path := filepath.Join(loaded.Dir, entry.Name())
		if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, outputSuffix) || slices.Contains(loaded.GoFiles, path) {
			continue
		}
		// Mistakes in such a file are for the compiler to report.
		file, _ := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if file == nil || file.Name.Name != loaded.Name {
			continue
		}
		for _, ident := range declaredIn(file) {
			names[ident.Name] = true
		}
	}
	return names
}

func declaredIn(file *ast.File) []*ast.Ident {
	var names []*ast.Ident
	for _, decl := range file.Decls {
		names = append(names, declaredBy(decl)...)
	}
	return names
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
	for n := 2; s.graphVars[name] || s.otherNames[name] || s.Types.Scope().Lookup(name) != nil; n++ {
		name = base + strconv.Itoa(n)
	}
	s.graphVars[name] = true
	plan.GraphVar = variable(name)
	return plan
}
