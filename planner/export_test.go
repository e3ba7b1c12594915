package planner

import (
	"context"
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/packages"
)

// Options gives the options of each built-in operator.
func Options() map[string][]string {
	options := map[string][]string{}
	for name, k := range kinds {
		options[name] = k.options
	}
	return options
}

// Preloaded is a Go package whose imports are loaded once, so that many programs
// can be planned in it without the go command.
type Preloaded struct {
	program *goProgram
	root    *packages.Package
	own     []*ast.File
	files   []*token.File
}

// Preload loads a directory that has one .df file, a.df. What that imports is
// all that later programs can.
func Preload(ctx context.Context, dir string) (*Preloaded, error) {
	stubs := overlay{}
	f, err := readFolder(dir, stubs)
	if err != nil {
		return nil, err
	}
	program, err := loadGo(ctx, []string{dir}, stubs)
	if err != nil {
		return nil, err
	}
	root := program.roots[0]
	isStub := func(file *ast.File) bool { return root.Fset.File(file.FileStart).Name() == f.sources[0].output }
	return &Preloaded{program, root, slices.DeleteFunc(slices.Clone(root.Syntax), isStub), slices.Collect(root.Fset.Iterate)}, nil
}

// Plan is Load, as if a.df held text.
func (p *Preloaded) Plan(text []byte) (*File, error) {
	f := &folder{dir: p.root.Dir}
	if f.parse(filepath.Join(f.dir, "a.df"), text); len(f.syntax) > 0 {
		return nil, f.syntax.Err()
	}
	root := p.check(f.sources[0].output, f.sources[0].stub(), parseDeclarations)
	program := &goProgram{roots: []*packages.Package{root}, byPath: maps.Clone(p.program.byPath)}
	program.byPath[root.PkgPath] = root
	problems := f.syntax
	files, err := program.plan(f, &problems)
	if err != nil || len(problems) > 0 {
		return nil, errors.Join(err, problems.Err())
	}
	return files[0], nil
}

// Errors gives what Go finds wrong with the package, if this is a.df's output.
func (p *Preloaded) Errors(output []byte, parse func(*token.FileSet, string, []byte) (*ast.File, error)) []packages.Error {
	return p.check(filepath.Join(p.root.Dir, "a"+outputSuffix), output, parse).Errors
}

// check does the loader's work for the package alone, with one file replaced.
func (p *Preloaded) check(path string, text []byte, parse func(*token.FileSet, string, []byte) (*ast.File, error)) *packages.Package {
	root := *p.root
	root.Fset, root.Errors, root.TypeErrors = token.NewFileSet(), nil, nil
	root.Fset.AddExistingFiles(p.files...)
	file, err := parse(root.Fset, path, text)
	if err != nil {
		root.Errors = append(root.Errors, packages.Error{Pos: path + ":1", Msg: err.Error(), Kind: packages.ParseError})
	}
	root.Syntax, root.Types = append(slices.Clone(p.own), file), types.NewPackage(root.PkgPath, root.Name)
	config := &types.Config{Importer: p, Error: func(err error) {
		e, _ := errors.AsType[types.Error](err)
		root.TypeErrors = append(root.TypeErrors, e)
		root.Errors = append(root.Errors, packages.Error{Pos: e.Fset.Position(e.Pos).String(), Msg: e.Msg, Kind: packages.TypeError})
	}}
	_ = types.NewChecker(config, root.Fset, root.Types, nil).Files(root.Syntax) // config.Error has had them all
	return &root
}

// Import makes p a types.Importer.
func (p *Preloaded) Import(path string) (*types.Package, error) {
	if imported := p.program.byPath[path]; imported != nil && imported != p.root {
		return imported.Types, nil
	}
	return nil, errors.New("it is not preloaded")
}
