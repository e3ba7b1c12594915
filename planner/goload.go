package planner

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
)

// goProgram is the Go packages that hold the .df files, and all that they import.
type goProgram struct {
	roots  []*packages.Package
	byPath map[string]*packages.Package
}

// loadGo reads source, not export data, so nothing has to compile. An imported
// package may have output that is not generated yet, so it gets stubs as well.
func loadGo(ctx context.Context, dirs []string, stubs overlay) (*goProgram, error) {
	config := &packages.Config{
		Context: ctx, Dir: dirs[0], Overlay: stubs, ParseFile: parseDeclarations,
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps |
			packages.NeedTypes | packages.NeedSyntax | packages.NeedModule,
	}
	read := map[string]bool{}
	for _, dir := range dirs {
		read[dir] = true
	}
	for {
		roots, err := packages.Load(config, dirs...)
		if err != nil {
			return nil, err
		}
		program, stubbed := newGoProgram(roots), len(stubs)
		for _, dir := range program.ownDirs() {
			if read[dir] {
				continue
			}
			read[dir] = true
			if _, err := readFolder(dir, stubs); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
		if len(stubs) == stubbed {
			return program, nil
		}
	}
}

func newGoProgram(roots []*packages.Package) *goProgram {
	program := &goProgram{roots: roots, byPath: map[string]*packages.Package{}}
	for p := range packages.Postorder(roots) {
		program.byPath[p.PkgPath] = p
	}
	return program
}

// ownDirs gives the directories of the packages in the user's own modules. To
// the go command, one that has only .df files is a missing package.
func (g *goProgram) ownDirs() []string {
	var dirs, missing []string
	modules := map[string]string{}
	for path, p := range g.byPath {
		if p.Module != nil && p.Module.Main {
			dirs, modules[p.Module.Path] = append(dirs, p.Dir), p.Module.Dir
		} else if len(p.GoFiles) == 0 {
			missing = append(missing, path)
		}
	}
	for _, path := range missing {
		for module, root := range modules {
			if rest, inside := strings.CutPrefix(path+"/", module+"/"); inside && (rest == "" || filepath.IsLocal(rest)) {
				dirs = append(dirs, filepath.Join(root, rest))
			}
		}
	}
	return dirs
}

// packageIn gives the package of a folder, and the sources that build constraints leave in it.
func (g *goProgram) packageIn(f *folder) (*packages.Package, []*source, error) {
	i := slices.IndexFunc(g.roots, func(p *packages.Package) bool { return p.Dir == f.dir })
	if i < 0 {
		return nil, nil, g.notLoaded(f.dir)
	}
	loaded := g.roots[i]
	excluded := func(s *source) bool { return s.Constraint != "" && !slices.Contains(loaded.GoFiles, s.output) }
	sources := slices.DeleteFunc(slices.Clone(f.sources), excluded)
	if len(sources) > 0 && len(loaded.Syntax) == 0 {
		return nil, nil, g.notLoaded(f.dir)
	}
	return loaded, sources, nil
}

func (g *goProgram) notLoaded(dir string) error {
	for _, p := range g.roots {
		if len(p.Errors) > 0 && len(p.Syntax) == 0 {
			return fmt.Errorf("cannot load the Go package in %s: %s", dir, p.Errors[0].Msg)
		}
	}
	return fmt.Errorf(`%s is not in a Go module; run "go mod init" there`, dir)
}

// imports reports whether one package is or leads to another. It goes by the
// source, because the loader cuts each cycle.
func (g *goProgram) imports(from, to string, seen map[string]bool) bool {
	p := g.byPath[from]
	if from == to || p == nil || seen[from] {
		return from == to
	}
	seen[from] = true
	for _, file := range p.Syntax {
		for _, spec := range file.Imports {
			if path, err := strconv.Unquote(spec.Path.Value); err == nil && g.imports(path, to, seen) {
				return true
			}
		}
	}
	return false
}

// parseDeclarations spares the type checker function bodies, which no argument can see.
func parseDeclarations(fset *token.FileSet, path string, text []byte) (*ast.File, error) {
	file, err := parser.ParseFile(fset, path, text, parser.SkipObjectResolution)
	for _, decl := range file.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Body != nil {
			at := f.Body.Lbrace
			f.Body.List = []ast.Stmt{&ast.ForStmt{For: at, Body: &ast.BlockStmt{Lbrace: at, Rbrace: at}}}
		}
	}
	return file, err
}
